# Points in 0..1, held both as floats and as levels of 0..65535, which Python reads without
# allocating and viper measures without float arithmetic.

import micropython
from micropython import const

from .. import checks
from ..kernels.words import zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Sequence

    from viper_types import ptr32

FULL = const(65535)
FREE = const(65536)  # in place of a level, where `overlay` is to leave the point as it is
_ONE = const(0x3F800000)


class Point:
    """Only one with a name, for its errors, can be `set`."""

    def __init__(self, size: int, name: str = "") -> None:
        self.size = size
        self.values = zeros("f", size)
        self.levels = zeros("i", size)
        # Raised in the same call as the change, so that Ctrl-C cannot come between them.
        self.changed = bytearray(4)
        if name:
            self._name = name
            self._floats = checks.Floats(name, size)
            self._given = zeros("i", size)

    def set(self, values: "Sequence[float]") -> None:
        """Clamps the values to 0..1."""
        if self.take(self._floats.take(values)):
            raise ValueError(f"{self._name} has a NaN")

    def take(self, floats: "Sequence[float]") -> int:
        """As set, for an array('f') of ours. A NaN leaves the point as it was, and gives 1."""
        return _clamp(self.values, self.levels, floats, self.size, self.changed)

    def set_levels(self, levels: "Sequence[int]") -> None:
        axis = self.size
        while axis:
            axis -= 1
            level = levels[axis] | 0
            self._given[axis] = 0 if level < 0 else FULL if level > FULL else level
        _from_levels(self.values, self.levels, self._given, self.size, self.changed)

    def overlay(self, levels: "Sequence[int]") -> None:
        """As set_levels, for an array('i') of ours."""
        _from_levels(self.values, self.levels, levels, self.size, self.changed)


@micropython.viper
def is_outside(values: ptr32, size: int) -> int:
    for at in range(size):
        if values[at] >> 30 & 1 or values[at] & 0x3FFFFFFF > (0 if values[at] >> 31 else _ONE):
            return 1
    return 0


@micropython.viper
def _clamp(values: ptr32, levels: ptr32, source: ptr32, size: int, changed: ptr32) -> int:
    for at in range(size):
        if source[at] >> 23 & 255 == 255 and source[at] & 0x7FFFFF:
            return 1
    for at in range(size):
        bits = source[at]
        if bits >> 31 or not bits >> 23:
            bits = 0
        elif bits > _ONE:
            bits = _ONE
        if values[at] != bits:
            changed[0] = 1
            values[at] = bits
            shift = 127 - (bits >> 23)
            fixed = (bits & 0x7FFFFF | 0x800000) >> shift if shift < 24 else 0  # 1 is 2^23
            levels[at] = fixed - (fixed >> 16) + 64 >> 7
    return 0


@micropython.viper
def _from_levels(values: ptr32, levels: ptr32, given: ptr32, size: int, changed: ptr32) -> int:
    # In binary, level / 65535 is the level's 16 bits repeated for ever.
    for at in range(size):
        bits = given[at]
        if bits == FREE:
            continue
        levels[at] = bits
        if bits:
            exponent = 125
            while bits < 0x8000:
                bits <<= 1
                exponent -= 1
            bits = (exponent << 23) + (bits << 8 | bits >> 8) + (bits >> 7 & 1)
        if values[at] != bits:
            changed[0] = 1
            values[at] = bits
    return 0
