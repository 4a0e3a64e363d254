# Kernels check nothing, so every argument passes through here first.

import math
from array import array

from .kernels.words import INFINITE, bound, copy, large_zeros, single, zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Sequence

LARGEST_SEED = 0x3FFFFFFF
NOT_NUMBERS = TypeError, LookupError, OverflowError


def whole(name: str, value: "Any", low: int, high: int) -> int:
    if not isinstance(value, int) or isinstance(value, bool) or not low <= value <= high:
        raise ValueError(f"{name} must be a whole number from {low} to {high}, not {value!r}")
    return value


def finite(name: str, value: "Any") -> float:
    """The value as a float32."""
    try:
        rounded = single(value)
    except (TypeError, OverflowError):
        raise ValueError(f"{name} must be a number, not {value!r}")
    if not math.isfinite(rounded):
        raise ValueError(f"{name} must be finite as a float32, not {value!r}")
    return rounded


def positive(name: str, value: "Any", or_zero: bool = False) -> float:
    rounded = finite(name, value)
    if not (or_zero and value == 0) and (rounded <= 0 or not bound(array("f", (rounded,)), 1)):
        least = "0 or positive" if or_zero else "positive"
        raise ValueError(f"{name} must be {least} as a float32, not {value!r}")
    return rounded


def is_floats(value: "Any") -> bool:
    # MicroPython's arrays have no typecode. This allocates, so callers remember the answer.
    return type(value) is array and repr(value[:0]) == "array('f')"


def floats(name: str, value: "Any") -> None:
    if not is_floats(value):
        found = repr(value[:0]) if type(value) is array else type(value).__name__
        raise ValueError(f"{name} must be an array('f'), not {found}")


def all_finite(name: str, values: array) -> None:
    if bound(values, len(values)) >= INFINITE:
        raise ValueError(f"{name} must be finite as float32s: there is a NaN or an infinity")


def unresized(parameters: array, count: int) -> None:
    # Whatever sizes a buffer by the parameters asks here, as a caller can reach the live array.
    if len(parameters) != count:
        raise ValueError(
            f"net.parameters has been resized from {count} values to {len(parameters)}: "
            "set_weights puts that right"
        )


def reserve(what: str, count: int, typecode: str = "f") -> array:
    """`count` zero words, or a MemoryError that says how many bytes were wanted."""
    try:
        return large_zeros(typecode, count)
    except MemoryError:
        raise MemoryError(f"{what} needs {4 * count} bytes in one piece, and the heap has less")


class Floats:
    """Turns one argument, any sequence of numbers, into an array('f') of the right length.
    A list, a tuple or the same array('f') as last time costs no allocation."""

    def __init__(self, name: str, length: int) -> None:
        self._name = name
        self._length = length
        self.known = self._own = zeros("f", length)

    def take(self, values: "Any") -> array:
        try:
            if len(values) != self._length:
                self._refuse_length(len(values))
            if values is self.known or is_floats(values):
                self.known = values
                return values
            return self._convert(values)
        except NOT_NUMBERS:
            raise self._not_numbers()

    def place(self, values: "Sequence[float]", target: array, at: int) -> None:
        """Copies finite values into `target`, which must have room."""
        copy(target, at, self.take_finite(values), 0, self._length)

    def copy_of(self, values: array) -> array:
        """For an array('f') that must not be used itself."""
        if len(values) != self._length:
            self._refuse_length(len(values))
        copy(self._own, 0, values, 0, self._length)
        return self._own

    def take_finite(self, values: "Sequence[float]") -> array:
        taken = self.take(values)
        all_finite(self._name, taken)
        return taken

    def _convert(self, values: "Any") -> array:
        own = self._own
        for index in range(self._length):
            own[index] = values[index]
        return own

    def _not_numbers(self) -> ValueError:
        return ValueError(f"{self._name} must be a sequence of {self._length} numbers")

    def _refuse_length(self, length: int) -> None:
        raise ValueError(f"{self._name} must have {self._length} values, not {length}")
