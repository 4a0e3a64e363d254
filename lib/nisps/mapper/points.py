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
NEAR = const(409 * 409)  # 0.10, as gap() measures
_FAR = const(1 << 29)
_ONE = const(0x3F800000)
_NOT_A_NUMBER = const(-1)


class Point:
    """Only one with a name, for its errors, can be `set`."""

    def __init__(self, size: int, name: str = "") -> None:
        self.size = size
        self.values = zeros("f", size)
        self.levels = zeros("i", size)
        if name:
            self._name = name
            self._intake = checks.Intake(name, size)

    def set(self, values: "Sequence[float]") -> int:
        """Clamps the values to 0..1. Nonzero if that changed the point."""
        changed = _clamp(self.values, self.levels, self._intake.take(values), self.size)
        if changed == _NOT_A_NUMBER:
            raise ValueError(f"{self._name} has a NaN")
        return changed

    def take(self, floats: "Sequence[float]") -> int:
        """As set, for an array('f') of ours. A NaN leaves the point as it was."""
        return _clamp(self.values, self.levels, floats, self.size)


@micropython.viper
def _clamp(values: ptr32, levels: ptr32, source: ptr32, size: int) -> int:
    for at in range(size):
        if source[at] >> 23 & 255 == 255 and source[at] & 0x7FFFFF:
            return _NOT_A_NUMBER
    changed = 0
    for at in range(size):
        bits = source[at]
        if bits >> 31 or not bits >> 23:
            bits = 0
        elif bits > _ONE:
            bits = _ONE
        if values[at] != bits:
            changed = 1
        values[at] = bits
        shift = 127 - (bits >> 23)
        fixed = (bits & 0x7FFFFF | 0x800000) >> shift if shift < 24 else 0  # 1 is 2^23
        levels[at] = fixed - (fixed >> 16) + 64 >> 7
    return changed


@micropython.viper
def gap(a: ptr32, i: int, b: ptr32, j: int, size: int) -> int:
    # The squared distance between the levels at a[i] and b[j], where a length of 1 is 4096.
    total = 0
    while size and total < _FAR:
        size -= 1
        step = a[i + size] - b[j + size]
        step = (0 - step if step < 0 else step) >> 4
        total += step * step
    return total
