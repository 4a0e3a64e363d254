# What an optimiser remembers of one key, and the exact check of a doubtful update.

from array import array

from micropython import const

from . import checks
from .kernels import update as u
from .kernels.words import INFINITE, NAN, bound, copy, float_at, zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .optimisers import Optimizer

_BLOCK = const(16)
_LARGEST_MOMENTUM = const(196)  # under 2^70: a larger gradient would have overflowed its square
_LARGEST_MEAN_SQUARE = const(1_000_000)

_weights = zeros("f", _BLOCK)
_gradients = zeros("f", _BLOCK)
_moments = zeros("f", 2 * _BLOCK)
_count = zeros("i", 1)


class History:
    def __init__(self, length: int, decayed: int, moments: int) -> None:
        self.length = length
        self.moments = checks.reserve("the optimiser's state", length * moments)
        self.record = zeros("i", u.RECORD)
        self.record[u.LENGTH] = length
        self.record[u.DECAYED] = decayed
        # The arrays last found to be array('f'). No caller can pass this one.
        self._weights = self._gradients = self.record

    def check(self, key: str, weights: array, gradients: array) -> None:
        if weights is not self._weights:
            checks.floats("weights", weights)
            self._weights = weights
        if gradients is not self._gradients:
            checks.floats("gradients", gradients)
            self._gradients = gradients
        if len(weights) != self.length:
            raise ValueError(f"key {key!r} has length {self.length}, not {len(weights)}")
        if len(gradients) != self.length:
            raise ValueError(
                f"weights and gradients differ in length: {self.length} and {len(gradients)}"
            )
        if weights is gradients:
            raise ValueError("weights and gradients must be different arrays")


def validate(length: int, record: array, moments: array) -> None:
    """Refuses loaded state that no run of updates leads to, as the kernels rely on that."""
    checks.all_finite("the moments", moments)
    is_adam = len(moments) == 2 * length
    squares = memoryview(moments)[-length:]
    if (
        record[u.LENGTH] != length
        or not 0 <= record[u.DECAYED] <= length
        or not all(0 <= record[u.STEPS + half] <= 0x3FFFFFFF for half in (0, 1))
        or not all(0 <= float_at(record, at) < 2 for at in (u.RECORD - 2, u.RECORD - 1))
        or (moments and min(squares) < 0)
        or (is_adam and bound(moments, length) > _LARGEST_MOMENTUM)
        or (moments and not is_adam and max(squares) > _LARGEST_MEAN_SQUARE)
    ):
        raise ValueError("the optimiser's state is impossible")


def rehearse(optimizer: "Optimizer", history: History, weights: array, gradients: array) -> str:
    """Runs the update on copies, a block at a time. Gives what would go wrong, or ""."""
    settings, rule, _, run, _, decay = optimizer._kit
    length = history.length
    if bound(gradients, length) == NAN:
        return "the gradients hold a NaN"
    if bound(weights, length) >= INFINITE:
        return "the weights hold a NaN or an infinity"
    start = 0
    while start < length:
        count = _count[0] = min(_BLOCK, length - start)
        copy(_weights, 0, weights, start, count)
        copy(_gradients, 0, gradients, start, count)
        for moment in range(optimizer.MOMENTS):
            copy(_moments, moment * count, history.moments, moment * length + start, count)
        decayed = min(count, history.record[u.DECAYED] - start)
        if decay[0] and decayed > 0:
            decay[0] = decayed
            run(decay, settings, _weights, 0, 0)
        copy(settings, u.COUNT, _count, 0, 1)
        rule(settings, _weights, _gradients, _moments)
        if max(bound(_weights, count), bound(_moments, optimizer.MOMENTS * count)) >= INFINITE:
            return "the update would overflow: a weight or a moment would not be finite"
        start += count
    return ""
