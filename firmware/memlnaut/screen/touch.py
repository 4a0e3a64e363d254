"""The touch panel: an XPT2046, which shares the screen's bus and is too slow for its pace."""

import micropython
from machine import Pin
from micropython import const

from .ili9341 import BAUD, HEIGHT, WIDTH

TYPE_CHECKING = False
if TYPE_CHECKING:
    from machine import SPI

    from ..settings import Settings

_BAUD = const(2_500_000)
_EVERY = const(4)  # ticks
_PRESSED = const(20)
_NO_ANSWER = const(4095)
_AGREEMENT = const(60)  # counts: five pixels
_MISSES = const(2)  # readings without a finger, after which it has gone

# A reading is a command and two bytes of reply. Only the second of two alike has settled.
_PRESSURE = b"\xb0\0\0\xc0\0\0"
_PLACE = b"\x90\0\0\x90\0\0\xd0\0\0\xd0\0\0" * 2 + _PRESSURE

# x = (a * across + b * down + c) >> 16, and y likewise, as the C++ firmware's unit has them.
USUAL = (-6044, 0, 23_515_900, 0, -4504, 16_944_770)


class Touch:
    """`across` and `down` are in counts, and `x` and `y` in pixels."""

    def __init__(self, spi: "SPI", select: int, settings: "Settings") -> None:
        self._spi, self._settings = spi, settings
        self._select = Pin(select, Pin.OUT, value=1)
        self._pressure, self._place = bytearray(len(_PRESSURE)), bytearray(len(_PLACE))
        self.x = self.y = self.across = self.down = self._turn = 0
        self._misses = _MISSES
        self.is_new = False  # whether the finger has just come down

    def answers(self) -> bool:
        """A missing chip leaves the line high or low throughout."""
        self._exchange(_PRESSURE, self._pressure)
        return 0 < _reading(self._pressure, 0) + _reading(self._pressure, 1) < 2 * _NO_ANSWER

    def poll(self) -> bool:
        """True if it has a new place for a finger."""
        self._turn = (self._turn + 1) % _EVERY
        if self._turn:
            return False
        self._exchange(_PRESSURE, self._pressure)
        if not _is_pressed(self._pressure, 0):
            self._misses += self._misses < _MISSES
            return False
        self._exchange(_PLACE, self._place)
        return _is_pressed(self._place, 8) and self._is_steady() and self._locate()

    def _is_steady(self) -> bool:
        """As a finger lands or lifts, the readings scatter."""
        self.across, self.down = _reading(self._place, 5), _reading(self._place, 7)
        if abs(self.across - _reading(self._place, 1)) > _AGREEMENT:
            return False
        return abs(self.down - _reading(self._place, 3)) <= _AGREEMENT

    def _locate(self) -> bool:
        self.x, self.y = min(WIDTH - 1, self._pixel(0)), min(HEIGHT - 1, self._pixel(3))
        self.is_new, self._misses = self._misses == _MISSES, 0
        return True

    def _pixel(self, at: int) -> int:
        factors = self._settings.touch or USUAL
        return max(
            0, factors[at] * self.across + factors[at + 1] * self.down + factors[at + 2] >> 16
        )

    @micropython.native  # so that Ctrl-C cannot leave the bus slow, or taken
    def _exchange(self, commands: bytes, reply: bytearray) -> None:
        self._spi.init(baudrate=_BAUD)
        self._select(0)
        self._spi.write_readinto(commands, reply)
        self._select(1)
        self._spi.init(baudrate=BAUD)


def _reading(reply: bytearray, index: int) -> int:
    return (reply[3 * index + 1] << 8 | reply[3 * index + 2]) >> 3 & 4095


def _is_pressed(reply: bytearray, index: int) -> bool:
    pressure = 4095 + _reading(reply, index) - _reading(reply, index + 1)
    return pressure > _PRESSED and pressure != _NO_ANSWER
