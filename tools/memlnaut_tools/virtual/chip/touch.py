"""A resistive touch panel, and the XPT2046 that reads it."""

from .spi import SpiDevice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .gpio import Gpio
    from .spi import SpiBus

FASTEST = 2_500_000
FULL_SCALE = 4095
ACROSS, DOWN, FIRST_PRESSURE, SECOND_PRESSURE = 1, 5, 3, 4
WIDTH, HEIGHT = 320, 240
NOISE = 5
UNSETTLED = 150  # how far out the first reading after another channel's is


class TouchPanel(SpiDevice):
    """`ends` has the counts at the right and the left edge, and at the bottom and the top. Units
    differ: these are those of the C++ firmware's."""

    def __init__(self, gpio: "Gpio", bus: "SpiBus", wiring: "dict[str, int]") -> None:
        super().__init__(gpio, bus, wiring, wiring["touch_cs"])
        self.ends = (421, 3891, 270, 3762)
        self.works = True
        self.refused = 0  # readings asked for too fast, or with the screen selected too
        self._screen = wiring["cs"]
        self._across = self._down = self._channel = self._reply = self._count = 0
        self.is_pressed = False

    def press(self, x: int, y: int) -> None:
        if not (0 <= x < WIDTH and 0 <= y < HEIGHT):
            raise ValueError(f"the screen is {WIDTH} by {HEIGHT}")
        right, left, bottom, top = self.ends
        self._across = left + (right - left) * (2 * x + 1) // (2 * WIDTH)
        self._down = top + (bottom - top) * (2 * y + 1) // (2 * HEIGHT)
        self.is_pressed = True

    def lift(self) -> None:
        self.is_pressed = False

    def select_changed(self, level: int) -> None:
        self._reply = 0

    def exchange(self, byte: int) -> int:
        sent, self._reply = self._reply >> 8, self._reply << 8 & 0xFFFF
        if byte & 0x80:
            self._reply = self._convert(byte >> 4 & 7) << 3
        return sent if self.works else -1

    def _convert(self, channel: int) -> int:
        self._count = self._count * 75 % 65537 + 1
        is_settled, self._channel = channel == self._channel, channel
        if self.bus.baudrate > FASTEST or self.bus.mode or not self.gpio.level(self._screen):
            self.refused += 1
            return self._count % FULL_SCALE
        if channel == FIRST_PRESSURE:
            return 500 if self.is_pressed else self._count % NOISE
        if channel == SECOND_PRESSURE:
            return 3400 if self.is_pressed else FULL_SCALE - self._count % NOISE
        if not self.is_pressed or ACROSS != channel != DOWN:
            return self._count % FULL_SCALE
        counts = self._across if channel == ACROSS else self._down
        counts += self._count % NOISE - NOISE // 2 + (0 if is_settled else UNSETTLED)
        return min(max(counts, 0), FULL_SCALE)
