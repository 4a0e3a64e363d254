# What is heard: the mapping at the position, then noise, smoothing, focus and hold.

from array import array

from micropython import const

from ..kernels.program import Program
from ..kernels.views import Buffer, View
from ..kernels.words import copy, zeros
from .field import Field
from .points import Point

# Words of `_controls`.
_SEED = const(0)
_TICKS = const(1)
_NOISE = const(2)
_LAG = const(3)

_STREAM = const(3000)
_MILLIONTHS_A_TICK = const(10_000)  # full smoothing lags by 100 ticks
_LAGS_TO_SETTLE = const(12)


class Voice:
    def __init__(self, field: Field) -> None:
        outputs = field.outputs
        self.position = Point(field.inputs, "the input")
        self.heard = Point(outputs)
        self.mapped = zeros("f", outputs)
        self.mask = array("f", [1] * outputs)
        self.masked = False
        self.holding = False
        self.noise = self.smoothing = 0  # in millionths
        self.stale = True  # `mapped` is not yet the mapping at the position
        self._field = field
        self._shaped = zeros("f", outputs)
        self._controls = array("i", (field.key[0], 0, 0, 0))
        self._unsettled = 0
        sound, controls = Buffer("sound", self._shaped).whole(), Buffer("controls", self._controls)
        self._wander = _wandering(sound, controls).compile()
        self._follow = _following(sound, controls).compile(field.evaluation)

    def price(self) -> int:
        """The cycles that a tick's programs take, with everything switched on."""
        return self._field.evaluation.price() + self._wander.price() + self._follow.price()

    def play(self) -> bool:
        """One tick. Whether what is heard changed."""
        if self.stale or self.noise:
            self._unsettled = 1 + _LAGS_TO_SETTLE * self.smoothing // _MILLIONTHS_A_TICK
        if self.stale:
            if not self._field.evaluate(self.position.values, self.mapped):
                copy(self.mapped, 0, self.heard.values, 0, self.heard.size)
            self.stale = False
        if self.holding or not self._unsettled:
            return False
        controls, sound = self._controls, self.mapped
        if self.noise:
            controls[_TICKS] = controls[_TICKS] + 1 & 0x3FFFFFFF
            controls[_NOISE] = self.noise
            self._wander.run(sound)
            sound = self._shaped
        # The last tick has no lag, so that the output comes to rest on the mapping exactly.
        lag = self.smoothing if self._unsettled > 1 else 0
        if lag or self.masked:
            controls[_LAG] = lag
            if sound is self.mapped:
                copy(self._shaped, 0, sound, 0, len(sound))
                sound = self._shaped
            self._follow.run(self.heard.values, self.mask)
        changed = self.heard.take(sound)
        self._unsettled -= 1
        return changed > 0


def _wandering(sound: View, controls: Buffer) -> Program:
    outputs = sound.cols
    mapped = Buffer("mapped", outputs).whole()
    p = Program(mapped.buffer)
    walk, smooth, step = p.vector(outputs), p.vector(outputs), p.vector(outputs)
    amount = p.vector()
    # An Ornstein-Uhlenbeck walk with a deviation of 1 and a memory of 256 ticks, then rounded off.
    p.uniform(step, View(controls, _SEED, 2), _STREAM)
    p.sub(step, step, 0.5)
    p.mul(step, step, 5 / 16)
    p.mul(walk, walk, 0.996)
    p.add(walk, walk, step)
    p.sub(step, walk, smooth)
    p.mul(step, step, 1 / 16)
    p.add(smooth, smooth, step)
    p.from_int(amount, View(controls, _NOISE))
    p.div(amount, amount, 4_000_000)
    p.mul(step, smooth, amount)
    p.add(sound, mapped, step)
    # Reflected at 0 and 1, where clamping would make it stick.
    p.sub(step, 0, sound)
    p.maximum(sound, sound, step)
    p.sub(step, 2, sound)
    p.minimum(sound, sound, step)
    return p


def _following(sound: View, controls: Buffer) -> Program:
    heard, mask = Buffer("heard", sound.cols).whole(), Buffer("mask", sound.cols).whole()
    p = Program(heard.buffer, mask.buffer)
    ticks, share = p.vector(), p.vector(sound.cols)
    p.from_int(ticks, View(controls, _LAG))
    p.div(ticks, ticks, _MILLIONTHS_A_TICK)
    p.add(ticks, ticks, 1)
    p.div(share, mask, ticks)
    # In this form a share of 0 or 1 gives one side exactly.
    p.mul(sound, sound, share)
    p.sub(share, 1, share)
    p.mul(share, share, heard)
    p.add(sound, sound, share)
    return p
