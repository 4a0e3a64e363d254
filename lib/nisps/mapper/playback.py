# What is heard: the mapping at the position, then a fade, noise, smoothing, focus and hold.
# Over all of those lie the outputs that have been set by hand.

from array import array

from micropython import const

from ..kernels.on_demand import new_program
from ..kernels.views import Buffer, View
from ..kernels.words import clear, copy, zeros
from .corrections import Corrections
from .points import FREE, Point

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..kernels.program import Program

# Words of `_controls`.
_SEED = const(0)
_TICKS = const(1)
_NOISE = const(2)
_LAG = const(3)
_NEW_FADE = const(4)

_STREAM = const(3000)
_MILLIONTHS_A_TICK = const(10_000)  # full smoothing lags by 100 ticks
_LAGS_TO_SETTLE = const(12)
_FADE_TICKS = const(56)
_FADE_KEEPS = 0.875  # at each tick


class Playback:
    def __init__(self, corrections: Corrections, inputs: int, outputs: int, seed: int) -> None:
        self.position = Point(inputs, "the input")
        self.stale = self.position.changed  # `mapped` is not yet the mapping at the position
        self.heard = Point(outputs)
        self.mapped = zeros("f", outputs)
        self.mask = array("f", [1] * outputs)
        self.design = array("i", [FREE] * outputs)  # the levels that were set by hand
        self.masked = self.holding = self.designing = False
        self.noise = self.smoothing = 0  # in millionths
        self.fading = 0  # ticks to go
        self._corrections, self._outputs = corrections, outputs
        self._sums, self._shaped = zeros("f", outputs + 1), zeros("f", outputs)
        self._offset, self._walk = zeros("f", outputs), zeros("f", 2 * outputs)
        self._controls = array("i", (seed, 0, 0, 0, 0))
        self._unsettled = 0
        self._can_shape = False

    def lay_out(self) -> None:
        """The bare mapping plays without these."""
        if not self._can_shape:
            sound = Buffer("sound", self._shaped).whole()
            controls = Buffer("controls", self._controls)
            self._fade = self._lay_out_fade(sound, controls).compile()
            self._wander = _wandering(sound, controls, Buffer("walk", self._walk)).compile()
            self._follow = _following(sound, controls).compile(self._wander)
            self._can_shape = True

    def start_over(self, seed: int) -> None:
        self._controls[:] = array("i", (seed, 0, 0, 0, 0))
        self.noise = self.smoothing = 0
        self.masked = False
        self.centre_noise()

    def price(self) -> int:
        """The cycles that a tick's programs take, with everything switched on."""
        shaping = self._fade.price() + self._wander.price() + self._follow.price()
        return self._corrections.price() + shaping

    def tick(self) -> bool:
        """Whether what is heard has changed since the last."""
        if self.stale[0] or self._unsettled or self.fading:
            self.play()
        changed = self.heard.changed
        if not changed[0]:
            return False
        changed[0] = 0
        return True

    def catch_up(self) -> None:
        """A gesture is about the sound here and now, even if no tick has played it yet."""
        if self.stale[0]:
            self.play()

    def map(self) -> None:
        """Brings `mapped` up to date."""
        if self.stale[0]:
            self._unsettle()
            if self._corrections.play(self.position, self.mapped, self._sums):
                copy(self.mapped, 0, self.heard.values, 0, self._outputs)
            self.stale[0] = 0

    def glide(self) -> None:
        """Fades from `mapped` into the mapping, which has just changed."""
        if not self.fading:
            clear(self._offset, self._outputs)
        copy(self._shaped, 0, self.mapped, 0, self._outputs)
        self.stale[0] = 1
        self.map()
        self._controls[_NEW_FADE] = 1
        self.fading = _FADE_TICKS

    def centre_noise(self) -> None:
        """For when the mapping has taken on what was heard, noise and all."""
        clear(self._walk, 2 * self._outputs)

    def play(self) -> None:
        self.map()
        sound = self._faded() if self.fading else self.mapped
        if self.holding or not self._unsettled:
            return
        if self.noise:
            sound = self._wandered(sound)
        # The last tick has no lag, so that the output comes to rest on the mapping exactly.
        self._controls[_LAG] = self.smoothing if self._unsettled > 1 else 0
        if self._controls[_LAG] or self.masked:
            sound = self._own(sound)
            self._follow.run(self.heard.values, self.mask)
        self.heard.take(sound)
        if self.designing:
            self.heard.overlay(self.design)
        if not self.noise:
            self._unsettled -= 1

    def let_go(self) -> None:
        """Of a sound that is held, and of the outputs that were set."""
        self.stale[0] = 1
        index = self._outputs if self.designing else 0
        while index:
            index -= 1
            self.design[index] = FREE
        self.holding = self.designing = False

    def _unsettle(self) -> None:
        self._unsettled = 1 + _LAGS_TO_SETTLE * self.smoothing // _MILLIONTHS_A_TICK

    def _faded(self) -> array:
        self._unsettle()
        self.fading -= 1
        if not self.fading:
            return self.mapped
        self._fade.run()
        return self._shaped

    def _wandered(self, sound: array) -> array:
        self._controls[_TICKS] = self._controls[_TICKS] + 1 & 0x3FFFFFFF
        self._controls[_NOISE] = self.noise
        sound = self._own(sound)
        self._wander.run()
        return sound

    def _own(self, sound: array) -> array:
        if not self._can_shape:
            self.lay_out()
        if sound is self.mapped:
            copy(self._shaped, 0, sound, 0, self._outputs)
        return self._shaped

    def _lay_out_fade(self, sound: View, controls: Buffer) -> Program:
        p, is_new = new_program(), View(controls, _NEW_FADE)
        mapped, offset = (
            Buffer("mapped", self.mapped).whole(),
            Buffer("offset", self._offset).whole(),
        )
        grip, last_grip = View(Buffer("sums", self._sums), sound.cols), p.vector()
        p.skip_unless(is_new, "going")
        p.sub(sound, sound, mapped)
        p.add(offset, offset, sound)
        p.copy(last_grip, grip)
        p.copy(is_new, 0)
        p.mark("going")
        # As the pins' grip tightens, the fade shrinks, so that it never reaches a like.
        p.div(last_grip, last_grip, grip)
        p.minimum(last_grip, last_grip, 1)
        p.mul(last_grip, last_grip, _FADE_KEEPS)
        p.mul(offset, offset, last_grip)
        p.copy(last_grip, grip)
        p.add(sound, mapped, offset)
        return p


def _wandering(sound: View, controls: Buffer, state: Buffer) -> Program:
    p, walk, smooth = new_program(), state.take(sound.cols), state.take(sound.cols)
    step, amount = p.vector(sound.cols), p.vector()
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
    p.add(sound, sound, step)
    # Reflected at 0 and 1, where clamping would make it stick.
    p.sub(step, 0, sound)
    p.maximum(sound, sound, step)
    p.sub(step, 2, sound)
    p.minimum(sound, sound, step)
    return p


def _following(sound: View, controls: Buffer) -> Program:
    heard, mask = Buffer("heard", sound.cols).whole(), Buffer("mask", sound.cols).whole()
    p = new_program(heard.buffer, mask.buffer)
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
