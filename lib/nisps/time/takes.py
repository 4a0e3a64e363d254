# From a take of any length to the frames that are kept of it.

from array import array

from micropython import const

from .. import checks
from ..kernels.on_demand import new_program
from ..kernels.views import Buffer, View
from .recogniser import FRAMES, LONGEST, Resampler, check_count

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MOST_CHANNELS = const(64)
_NUMBERS = int, float


def lay_out(made: Resampler) -> Resampler:
    channels = checks.whole("channels", made.channels, 1, MOST_CHANNELS)
    plan, values = Buffer("plan", made.plan), Buffer("values", LONGEST * channels)
    picks, parts = plan.take(1, FRAMES), plan.take(1, FRAMES)
    whole, passes = plan.take(), plan.take()
    take = View(Buffer("take", made.take), 0, channels, FRAMES)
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
    made.code = p.compile()
    return made


def flatten(frames: "Any", channels: int) -> array:
    """With one channel, a frame may be a bare number."""
    try:
        check_count(len(frames))
        values, at = checks.reserve("the take", len(frames) * channels), 0
        for frame in frames:
            if channels == 1 and isinstance(frame, _NUMBERS):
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
    return values
