# Clipping several arrays of gradients by their joint norm.

import math
from array import array

from micropython import const

from . import checks, kernels
from .kernels.program import Program
from .kernels.views import BATCH, Buffer, View
from .kernels.words import INFINITE, bound, single

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Sequence

_SMALLEST_SAFE_SUM = math.ldexp(1, -60)  # below it, squares may have been flushed to zero
_BLOCK = const(64)
_LONGEST = const(1 << 28)


class _Arithmetic:
    def __init__(self) -> None:
        self._number = array("f", (0,))
        values = View(Buffer("values", _LONGEST), 0, BATCH)
        number = View(Buffer("number", self._number))
        squares, scaling = (Program(values.buffer, most=_LONGEST) for _ in range(2))
        squares.sum_of_squares(number, values)
        scaling.mul(values, values, number)
        self._squares, self._scaling = squares.compile(), scaling.compile()

    def squares(self, values: array) -> float:
        self._squares.set_rows(len(values))
        return math.inf if self._squares.run(values) else self._number[0]

    def scale(self, values: array, factor: float) -> None:
        self._scaling.set_rows(len(values))
        self._number[0] = factor
        self._scaling.run(values)


_by_backend: dict[str, _Arithmetic] = {}


def clip_grad_norm(gradients: "Sequence[array]", max_norm: float) -> float:
    """Scales the arrays together to an L2 norm of at most `max_norm`; gives the norm they had."""
    max_norm = checks.positive("max_norm", max_norm)
    if not isinstance(gradients, (list, tuple)):
        raise ValueError("gradients must be a list of array('f')")
    arrays: list[array] = []
    for values in gradients:
        checks.floats("each of the gradients", values)
        if values and not any(values is other for other in arrays):
            arrays.append(values)
    if kernels.active() not in _by_backend:
        _by_backend[kernels.active()] = _Arithmetic()
    arithmetic = _by_backend[kernels.active()]

    total, unit = 0.0, 1.0
    for values in arrays:
        total = single(total + arithmetic.squares(values))
    if not _SMALLEST_SAFE_SUM < total < math.inf:
        total, unit = _rescaled_squares(arithmetic, arrays)
    root = single(math.sqrt(total))
    norm = single(root * unit)
    if norm > max_norm:
        for values in arrays:
            if unit != 1:
                arithmetic.scale(values, 1 / unit)
            arithmetic.scale(values, max_norm / root)
    return norm


def _rescaled_squares(arithmetic: _Arithmetic, arrays: list[array]) -> tuple[float, float]:
    """The sum of squares in a unit near the largest value, where float32 can hold it."""
    exponent = max([bound(values, len(values)) for values in arrays] + [1])
    if exponent >= INFINITE:
        raise ValueError("the gradients hold a NaN or an infinity")
    total, unit = 0.0, math.ldexp(1, min(exponent - 127, 126))
    for values in arrays:
        for start in range(0, len(values), _BLOCK):
            block = values[start : start + _BLOCK]
            arithmetic.scale(block, 1 / unit)
            total = single(total + arithmetic.squares(block))
    return total, unit
