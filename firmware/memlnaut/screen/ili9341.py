"""The ILI9341 display, 320 by 240, written one square tile at a time."""

from time import sleep_ms

from machine import SPI, Pin
from micropython import const

WIDTH = const(320)
HEIGHT = const(240)
TILE = const(16)

BAUD = const(24_000_000)  # the most that the default peripheral clock gives

_SET_UP = (
    (b"\xc0", b"\x23"),  # power
    (b"\xc1", b"\x10"),
    (b"\xc5", b"\x3e\x28"),  # VCOM
    (b"\xc7", b"\x86"),
    (b"\x36", b"\x28"),  # landscape, BGR
    (b"\x3a", b"\x55"),  # RGB565
    (b"\x11", b""),  # wake
)


def colour(rgb: int) -> int:
    """0xRRGGBB as the 16-bit word that has RGB565's high byte first in memory."""
    pixel = (rgb >> 8 & 0xF800) | (rgb >> 5 & 0x07E0) | (rgb >> 3 & 0x001F)
    return (pixel & 0xFF) << 8 | pixel >> 8


class ILI9341:
    def __init__(self, pins: dict[str, int]) -> None:
        if "touch_cs" in pins:
            Pin(pins["touch_cs"], Pin.OUT, value=1)  # it shares the bus, and must keep off it
        self._select = Pin(pins["cs"], Pin.OUT, value=1)
        self._data_mode = Pin(pins["dc"], Pin.OUT, value=1)
        self.spi = SPI(
            pins["spi"],
            baudrate=BAUD,
            polarity=0,
            phase=0,
            sck=Pin(pins["sck"]),
            mosi=Pin(pins["mosi"]),
            miso=Pin(pins["miso"]),
        )
        self._write = self.spi.write
        self._spans = [
            start.to_bytes(2, "big") + (start + TILE - 1).to_bytes(2, "big")
            for start in range(0, WIDTH, TILE)
        ]
        reset = Pin(pins["reset"], Pin.OUT, value=0)
        sleep_ms(20)
        reset.value(1)
        sleep_ms(150)
        for command, data in _SET_UP:
            self._send(command, data)
        sleep_ms(120)

    def switch_on(self) -> None:
        self._send(b"\x29", b"")

    def write_tile(self, column: int, row: int, pixels: bytearray) -> None:
        # Spelt out, as three calls of _send would take twice as long.
        data_mode, write = self._data_mode, self._write
        self._select(0)
        data_mode(0)
        write(b"\x2a")
        data_mode(1)
        write(self._spans[column])
        data_mode(0)
        write(b"\x2b")
        data_mode(1)
        write(self._spans[row])
        data_mode(0)
        write(b"\x2c")
        data_mode(1)
        write(pixels)
        self._select(1)

    def _send(self, command: bytes, data: bytes | bytearray) -> None:
        self._data_mode(0)
        self._select(0)
        self._write(command)
        if data:
            self._data_mode(1)
            self._write(data)
        self._select(1)
