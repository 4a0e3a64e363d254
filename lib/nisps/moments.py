# What an optimiser remembers of one array of weights, and the exact check of a doubtful update.

from array import array

from micropython import const

from . import checks
from .kernels import update as u
from .kernels.code import WHOLE
from .kernels.on_demand import new_program
from .kernels.views import BATCH, Buffer, View
from .kernels.words import INFINITE, NAN, bound, copy, float_at, zeros

_BLOCK = const(16)
_LARGEST_MOMENTUM = const(196)  # under 2^70: a larger gradient would have overflowed its square
_LARGEST_MEAN_SQUARE = const(1_000_000)

_weights = zeros("f", _BLOCK)
_gradients = zeros("f", _BLOCK)
_moments = zeros("f", 2 * _BLOCK)


class Moments:
    def __init__(self, length: int, decayed: int, per_weight: int) -> None:
        self.length = length
        self.user = ""  # the name of a trainer or mapper, if they are its own
        self.era = 0  # how many times the optimiser had been reset when they were last used
        self.values = checks.reserve("the optimiser's state", length * per_weight)
        self.record = zeros("i", u.RECORD)
        self.record[u.WEIGHTS] = length
        self.record[u.DECAYED] = decayed
        # The arrays last found to be array('f'). No caller can pass this one.
        self.weights = self.gradients = self.record

    def buffers(self) -> tuple[Buffer, Buffer]:
        return Buffer("record", self.record), Buffer("moments", self.values)

    def forget(self) -> None:
        u.forget(self.record, self.values, len(self.values))

    def check(self, key: str, weights: array, gradients: array) -> None:
        if weights is not self.weights:
            checks.floats("weights", weights)
            self.weights = weights
        if gradients is not self.gradients:
            checks.floats("gradients", gradients)
            self.gradients = gradients
        if not len(weights) == len(gradients) == self.length or weights is gradients:
            self._refuse(key)

    def _refuse(self, key: str) -> None:
        length = self.length
        if len(self.weights) != length:
            raise ValueError(f"key {key!r} has length {length}, not {len(self.weights)}")
        if len(self.gradients) != length:
            raise ValueError(
                f"weights and gradients differ in length: {length} and {len(self.gradients)}"
            )
        raise ValueError("weights and gradients must be different arrays")

    def validate(self) -> None:
        """Refuses loaded state that no run of updates leads to, as the kernels rely on that."""
        length, record, moments = self.length, self.record, self.values
        checks.all_finite("the moments", moments)
        is_adam = len(moments) == 2 * length
        squares = memoryview(moments)[-length:]
        if (
            record[u.WEIGHTS] != length
            or not 0 <= record[u.DECAYED] <= length
            or not all(0 <= record[u.STEPS + half] <= 0x3FFFFFFF for half in (0, 1))
            or not all(0 <= float_at(record, at) < 2 for at in (u.RECORD - 2, u.RECORD - 1))
            or (moments and min(squares) < 0)
            or (is_adam and bound(moments, length) > _LARGEST_MOMENTUM)
            or (moments and not is_adam and max(squares) > _LARGEST_MEAN_SQUARE)
        ):
            raise ValueError("the optimiser's state is impossible")


class Rehearsal:
    """Runs an update on copies, a block at a time."""

    def __init__(self, rule: str, moments: int, decays: bool) -> None:
        settings = Buffer("settings", u.SETTINGS)
        p = new_program(settings, most=_BLOCK)
        weights = View(Buffer("weights", _weights), 0, BATCH)
        gradients = View(Buffer("gradients", _gradients), 0, BATCH)
        if decays:
            p.mul(weights, weights, View(settings, u.DECAY))
        p.mark("rule")
        state = View(Buffer("moments", _moments), 0, moments * BATCH or 1)
        p.update(rule, weights, gradients, state, settings.whole())
        self._code = p.compile()
        self._moments = moments
        self._start = self._count = 0
        self.refusal = ""  # what would have gone wrong

    def passes(self, moments: Moments, settings: array) -> bool:
        """Whether the moments's weights and gradients can be updated."""
        self.refusal = self._try(moments, settings)
        return not self.refusal

    def _try(self, moments: Moments, settings: array) -> str:
        if bound(moments.gradients, moments.length) == NAN:
            return "the gradients hold a NaN"
        if bound(moments.weights, moments.length) >= INFINITE:
            return "the weights hold a NaN or an infinity"
        self._start = 0
        while self._start < moments.length:
            self._fetch(moments)
            if (
                self._code.advance(WHOLE, settings)
                or bound(_weights, self._count) >= INFINITE
                or bound(_moments, self._moments * self._count) >= INFINITE
            ):
                return "the update would overflow: a weight or a moment would not be finite"
            self._start += self._count
        return ""

    def _fetch(self, moments: Moments) -> None:
        """The next block, which either all decays or does not."""
        count = moments.record[u.DECAYED] - self._start
        self._code.seek(None if count > 0 else "rule")
        self._count = count = min(_BLOCK, count if count > 0 else moments.length - self._start)
        self._code.set_rows(count)
        copy(_weights, 0, moments.weights, self._start, count)
        copy(_gradients, 0, moments.gradients, self._start, count)
        if self._moments:
            copy(_moments, 0, moments.values, self._start, count)
        if self._moments == 2:
            copy(_moments, count, moments.values, moments.length + self._start, count)
