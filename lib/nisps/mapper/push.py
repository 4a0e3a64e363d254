# Where a dislike sends the sound: away from the mean of the nearest likes.

from array import array

from micropython import const

from ..kernels.code import Code
from ..kernels.program import Program
from ..kernels.views import Buffer, View
from ..kernels.words import clear, copy, zeros
from .learner import ERROR_SCALE
from .memory import Memory
from .points import Point

_NEIGHBOURS = const(4)
_MARGIN = 0.015625  # a push stops this far from 0 and 1
_TINY = 1e-8  # a squared length that counts as none
_BLOCKED = 0.01  # squared: less than a tenth of the way is open
_CLOSE_ENOUGH = const(16)  # a push is learnt when its squared error is this much smaller
_STREAM = const(2000)


class Push:
    def __init__(self, outputs: int, key: array, sharing: Code) -> None:
        self.work = zeros("i", (_NEIGHBOURS + 2) * outputs + 3)
        layout = Buffer("push", self.work)
        near = layout.take(outputs, _NEIGHBOURS)  # first, where `clear` starts
        counts, tolerance, target = layout.take(2), layout.take(), layout.take(outputs)
        cold = layout.take(outputs)
        self._counts, self._tolerance = counts.offset, tolerance.offset
        self.target_at, self.cold_at = target.offset, cold.offset
        self._code = _lay_out(near, counts, cold, target, tolerance).compile(sharing)

        p = Program()
        p.uniform(cold, Buffer("key", key).whole(), _STREAM)
        p.sub(cold, cold, 0.5)
        p.compile().run()

    def aim(
        self, memory: Memory, at: Point, mapped: array, heard: array, mask: array, strength: int
    ) -> int:
        """Leaves the target at work[target_at], and gives the error that counts as reaching it.
        `strength` is in millionths."""
        work = self.work
        clear(work, self._counts)
        work[self._counts] = memory.copy_nearest(at, _NEIGHBOURS, work, 0)
        work[self._counts + 1] = strength
        self._code.run(mapped, heard, mask)
        return work[self._tolerance]

    def cold_direction(self) -> array:
        """The way that dislikes go while there are no likes."""
        direction = zeros("f", self.cold_at - self.target_at)
        copy(direction, 0, self.work, self.cold_at, len(direction))
        return direction


def _lay_out(near: View, counts: View, cold: View, target: View, tolerance: View) -> Program:
    outputs = near.cols
    mapped, heard, mask = (Buffer(name, outputs).whole() for name in ("mapped", "heard", "mask"))
    p = Program(mapped.buffer, heard.buffer, mask.buffer)
    away, back, low, high = (p.vector(outputs) for _ in range(4))
    likes, strength = counts.columns(0), counts.columns(1)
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

    p.from_int(counts, counts)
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
    p.sum_of_squares(tolerance, away)
    p.mul(tolerance, tolerance, ERROR_SCALE // _CLOSE_ENOUGH // outputs)
    p.to_int(tolerance, tolerance)
    return p
