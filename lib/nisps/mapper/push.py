# Where a dislike sends the sound: away from the mean of the nearest likes.

from array import array

from micropython import const

from ..kernels.code import Code
from ..kernels.on_demand import new_program
from ..kernels.views import Buffer, View
from ..kernels.words import clear, copy, zeros
from .pins import LIKES, Pins
from .playback import Playback

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..kernels.program import Program

_NEIGHBOURS = const(4)
_MARGIN = 0.015625  # a push stops this far from 0 and 1
_TINY = 1e-8  # a squared length that counts as none
_BLOCKED = 0.01  # squared: less than a tenth of the way is open
_STREAM = const(2000)


class Push:
    def __init__(self, outputs: int, key: array, sharing: Code) -> None:
        self.cold = zeros("f", outputs)  # the way that dislikes go while there are no likes
        self._target, self._near = zeros("f", outputs), zeros("f", _NEIGHBOURS * outputs)
        self._counts = zeros("i", 2)  # of the near likes, and the strength
        self.strength = 1_000_000  # in millionths
        self._sharing = sharing
        p, cold = new_program(), Buffer("cold", self.cold).whole()
        p.uniform(cold, Buffer("key", key).whole(), _STREAM)
        p.sub(cold, cold, 0.5)
        p.compile().run()

    def lay_out(self) -> None:
        near = View(Buffer("near", self._near), 0, len(self.cold), _NEIGHBOURS)
        counts, target = Buffer("counts", self._counts), Buffer("target", self._target)
        cold = Buffer("cold", self.cold).whole()
        self._code = _lay_out(near, counts.whole(), cold, target.whole()).compile(self._sharing)

    def aim(self, pins: Pins, playback: Playback) -> array:
        """The sound to pin at the position."""
        clear(self._near, _NEIGHBOURS * pins.outputs)
        pins.measure(playback.position)
        self._counts[0] = 0
        self._counts[1] = self.strength
        while self._counts[0] < _NEIGHBOURS and self._counts[0] < pins.page[LIKES]:
            self._add_nearest(pins)
        self._code.run(playback.mapped, playback.heard.values, playback.mask)
        return self._target

    def _add_nearest(self, pins: Pins) -> None:
        start = pins.take_nearest() * pins.width + pins.inputs
        copy(self._near, self._counts[0] * pins.outputs, pins.table, start, pins.outputs)
        self._counts[0] += 1


def _lay_out(near: View, counts: View, cold: View, target: View) -> Program:
    outputs = near.cols
    mapped, heard, mask = (Buffer(name, outputs).whole() for name in ("mapped", "heard", "mask"))
    p = new_program(mapped.buffer, heard.buffer, mask.buffer)
    away, back, low, high = (p.vector(outputs) for _ in range(4))
    factors = p.vector(2)
    likes, strength = factors.columns(0), factors.columns(1)
    is_cold, is_blocked, length, back_length = (p.vector() for _ in range(4))

    def choose(flag: View, kept: View, other: View) -> None:
        p.sub(target, other, kept)
        p.mul(target, target, flag)
        p.add(kept, kept, target)

    def stride(way: View, squared: View) -> None:
        """Turns a direction into a step of the strength's length, as far as there is room."""
        p.mul(way, way, mask)
        for _ in range(2):  # the second gives what the limits cut off to the other outputs
            p.sum_of_squares(squared, way)
            p.maximum(squared, squared, _TINY)
            p.sqrt(squared, squared)
            p.div(squared, strength, squared)
            p.mul(way, way, squared)
            p.clamp(way, way, low, high)
        p.sum_of_squares(squared, way)

    p.from_int(factors, counts)
    p.div(strength, strength, 1_000_000)
    for room, limit, bound in ((low, _MARGIN, p.minimum), (high, 1 - _MARGIN, p.maximum)):
        p.sub(room, limit, mapped)
        bound(room, room, 0)
    p.mul(away, heard, likes)
    p.sub(away, away, near)
    p.mul(away, away, mask)
    p.sum_of_squares(is_cold, away)
    p.above(is_cold, _TINY, is_cold)
    choose(is_cold, away, cold)
    stride(away, length)

    # Once every output is against its limit, the only way on is back across the range.
    p.above(back, 0.5, mapped)
    p.sub(back, back, 0.5)
    stride(back, back_length)
    p.mul(is_blocked, back_length, _BLOCKED)
    p.above(is_blocked, is_blocked, length)
    choose(is_blocked, away, back)
    p.mul(is_cold, is_cold, is_blocked)
    choose(is_cold, cold, back)

    p.add(target, mapped, away)
    p.clamp(target, target, 0, 1)
    return p
