# A take of any length, as FRAMES frames that are evenly spread in time and start from zero.

from array import array

import micropython
from micropython import const

from .. import checks
from ..kernels.on_demand import new_program
from ..kernels.views import Buffer, View
from ..kernels.words import INFINITE, bound, clear, zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from viper_types import ptr32

FRAMES = const(40)
LONGEST = const(100_000)  # frames
MOST_CHANNELS = const(64)
_MOST_PASSES = const(16)


class Resampler:
    """`take` holds the result. Each frame of it is the mean of several places in a long take."""

    def __init__(self, channels: int) -> None:
        self._channels = channels
        self.take = zeros("f", FRAMES * channels + 1)  # and then a word for its class
        self._plan = zeros("i", 2 * FRAMES + 2)
        plan, values = Buffer("plan", self._plan), Buffer("values", LONGEST * channels)
        picks, parts, whole, passes = (
            plan.take(1, FRAMES),
            plan.take(1, FRAMES),
            plan.take(),
            plan.take(),
        )
        take = View(Buffer("take", self.take), 0, channels, FRAMES)
        p = new_program(values)
        before, after = p.matrix(FRAMES, channels), p.matrix(FRAMES, channels)
        p.gather(before, View(values, 0, channels, LONGEST - 1), picks)
        p.gather(after, View(values, channels, channels, LONGEST - 1), picks)
        numbers = View(plan, FRAMES, FRAMES + 2)
        p.from_int(numbers, numbers)
        p.div(parts, parts, whole)
        p.sub(after, after, before)
        p.mul(after, after, parts)
        p.sub(before, before, View(values, 0, channels))
        p.add(after, after, before)
        p.div(after, after, passes)
        p.add(take, take, after)
        self._code = p.compile()

    def from_rows(self, frames: "Any") -> None:
        channels = self._channels
        try:
            count = len(frames)
            self._check_count(count)
            values, at = checks.reserve("the take", count * channels), 0
            for frame in frames:
                if channels == 1 and isinstance(frame, (int, float)):
                    frame = (frame,)
                if len(frame) != channels:
                    raise ValueError(
                        f"frame {at // channels + 1} must have {channels} values, not {len(frame)}"
                    )
                for value in frame:
                    values[at] = value
                    at += 1
        except checks.NOT_NUMBERS:
            raise ValueError(f"a take must be a sequence of frames, each of {channels} numbers")
        self.from_values(values, count)

    def from_values(self, values: array, count: int) -> None:
        """The first `count` frames of a flat array('f'). It allocates nothing."""
        self._check_count(count)
        if (
            len(values) < count * self._channels
            or bound(values, count * self._channels) >= INFINITE
        ):
            raise ValueError("a take must be finite as float32s: there is a NaN or an infinity")
        clear(self.take, FRAMES * self._channels)
        passes = min(_MOST_PASSES, (count + FRAMES - 1) // FRAMES)
        for which in range(passes):
            _plan(self._plan, count - 1, which, passes)
            if self._code.run(values):
                raise ValueError("the take is so large that it overflows float32")

    def _check_count(self, count: int) -> None:
        if not count:
            raise ValueError("the take is empty")
        if not 2 <= count <= LONGEST:
            raise ValueError(f"a take must have from 2 to {LONGEST} frames, not {count}")


@micropython.viper
def _plan(plan: ptr32, last: int, which: int, passes: int) -> int:
    # For each frame, the one before its place and how many parts of the way it is to the next.
    whole = 2 * passes * (FRAMES - 1)
    for frame in range(FRAMES):
        place = (2 * (passes * frame + which) + 1 - passes) * last
        if place < 0:
            place = 0
        pick = place // whole
        plan[frame] = pick if pick < last else last - 1
        plan[FRAMES + frame] = place - pick * whole if pick < last else whole
    plan[2 * FRAMES] = whole
    plan[2 * FRAMES + 1] = passes
    return 0
