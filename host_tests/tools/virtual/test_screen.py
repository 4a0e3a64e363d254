import struct

import pytest
from memlnaut_tools.virtual.chip import Chip
from memlnaut_tools.virtual.screen import Screen

RED, BLUE, WHITE = (255, 0, 0), (0, 0, 255), (255, 255, 255)


class Driver:
    def __init__(self, access=0x28, wake=True, **pins):
        chip = Chip("WEACTSTUDIO_RP2350B_CORE")
        wiring = {"spi": 0, "sck": 2, "mosi": 3, "dc": 18, "cs": 20, "reset": 22}
        self.screen = Screen(chip, wiring)
        Pin = chip.machine.Pin
        self.spi = chip.machine.SPI(0, 24_000_000, **{"sck": 2, "mosi": 3, **pins})
        self.dc, self.cs = Pin(18, Pin.OUT), Pin(20, Pin.OUT, value=0)
        Pin(22, Pin.OUT, value=1)
        chip.time.sleep_ms(150)
        self.send(0x3A, b"\x55")
        self.send(0x36, bytes([access]))
        if wake:
            self.send(0x11)
            self.send(0x29)

    def send(self, command, *pieces):
        self.dc(0)
        self.spi.write(bytes([command]))
        self.dc(1)
        for piece in pieces:
            self.spi.write(piece)

    def paint(self):
        """Red, red, red, blue into a square of four, split in mid-pixel."""
        self.send(0x2A, struct.pack(">HH", 200, 201))
        self.send(0x2B, struct.pack(">HH", 10, 11))
        self.send(0x2C, b"\xf8\x00\xf8", b"\x00\xf8\x00\x00\x1f")
        return self.screen.image()


def test_pixels_fill_the_window_row_by_row():
    image = Driver().paint()
    assert image.size == (320, 240)
    square = [image.getpixel((x, y)) for y in (10, 11) for x in (200, 201)]
    assert square == [RED, RED, RED, BLUE]


@pytest.mark.parametrize(
    ("access", "place", "colour"),
    [(0x20, (201, 11), RED), (0xE8, (118, 228), BLUE), (0x48, (11, 38), BLUE)],
)
def test_another_rotation_or_colour_order_shows(access, place, colour):
    assert Driver(access).paint().getpixel(place) == colour


@pytest.mark.parametrize("mistake", [{"wake": False}, {"sck": None}])
def test_a_screen_that_is_asleep_or_on_other_pins_stays_white(mistake):
    assert Driver(**mistake).paint().getcolors() == [(320 * 240, WHITE)]


def test_nothing_is_heard_without_chip_select():
    driver = Driver()
    driver.cs(1)
    driver.paint()
    assert driver.screen.pixels_written == 0
