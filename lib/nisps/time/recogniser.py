# What a classifier of gestures answers with: its programs and arrays, and none of the code that
# built them. A board that is short of heap can keep this, and let the rest go.

from array import array

import micropython
from micropython import const

from .. import checks
from ..kernels.words import INFINITE, bound, clear, largest_at, zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import object, ptr32

    from ..kernels.code import Code

FRAMES = const(40)  # of a take, as it is kept
LONGEST = const(100_000)  # frames, as it is given
NONE = const(-1)
_STEPS = const(FRAMES - 1)
_MOST_PASSES = const(16)
_OPERANDS = const(4)


class Resampler:
    """Leaves in `take` FRAMES frames that are evenly spread in time, and start from zero. Each is
    the mean of several places in a long take. takes.py lays out its code."""

    code: "Code"

    def __init__(self, channels: int) -> None:
        self.channels = channels
        self.take = zeros("f", FRAMES * channels + 1)  # and then a word for its class
        self.plan = zeros("i", 2 * FRAMES + 2)
        self._values = self.take  # the last that was found to be an array('f')

    def resample(self, values: array, count: int) -> None:
        """The first `count` frames of a flat array('f')."""
        if values is not self._values or not 2 <= count <= LONGEST:
            check_count(count)
            checks.floats("values", values)
            self._values = values
        self._check(values, count * self.channels)
        clear(self.take, FRAMES * self.channels)
        left = passes = min(_MOST_PASSES, (count + FRAMES - 1) // FRAMES)
        while left:
            _plan(self.plan, count - 1, passes - left, passes)
            left -= 1
            if self.code.run(values):
                raise _too_large()

    def forget(self) -> None:
        """Lets go of the last values."""
        self._values = self.take

    def _check(self, values: array, size: int) -> None:
        if len(values) < size:
            raise ValueError("the values are too few for that many frames")
        if bound(values, size) >= INFINITE:
            raise ValueError("a take must be finite as float32s: there is a NaN or an infinity")


class Recogniser:
    """`outlining` makes the features of a take, and `judging` its chances and `is_none`."""

    outlining: "Code"
    judging: "Code"

    def __init__(self, resampler: Resampler, parameters: array, inputs: int, classes: int) -> None:
        self.resampler, self._parameters, self._weights = resampler, parameters, len(parameters)
        self.gains = zeros("f", resampler.channels)
        self.sizes = zeros("f", 2)  # of the last take, and the least that is a gesture
        self.features, self.chances = zeros("f", inputs), zeros("f", classes)
        self.is_none = zeros("i", 1)

    def recognise(self, values: array, count: int, or_none: bool = True) -> int:
        """The number of the class of the first `count` frames of a flat array('f'), or NONE.
        It allocates nothing, given the same array as last time."""
        self.resampler.resample(values, count)
        if not bound(self.gains, len(self.gains)):
            raise ValueError("the classifier has not been fitted")
        checks.unresized(self._parameters, self._weights)
        self.outline()
        if self.judging.run(self._parameters, self.features):
            raise ValueError("the network overflows float32")
        if or_none and self.is_none[0]:
            return NONE
        return largest_at(self.chances, len(self.chances))

    def outline(self) -> None:
        if self.outlining.run(self.resampler.take, self.features):
            raise _too_large()


def check_count(count: int) -> None:
    if not count:
        raise ValueError("the take is empty")
    if not 2 <= count <= LONGEST:
        raise ValueError(f"a take must have from 2 to {LONGEST} frames, not {count}")


def _too_large() -> ValueError:
    return ValueError("the take is so large that it overflows float32")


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


@micropython.viper
def locate(table: object, code: ptr32, at: int) -> int:
    # The second row of the first view has places, and the second view the length of each step.
    # For each place, the rows get its step, how far into that it is, and the step's length.
    work = ptr32(table[code[at + _OPERANDS] >> 1 & 127])  # which holds both
    points = code[at + _OPERANDS + 2]
    first = code[at + _OPERANDS + 1] >> 8
    at = code[at + _OPERANDS] >> 8
    step = passed = 0
    length = work[first]
    for point in range(at, at + points):
        into = work[point + points] - passed
        while into > length and step < _STEPS - 1:
            passed += length
            into -= length
            step += 1
            length = work[first + step]
        work[point] = step
        work[point + points] = into if into < length else length
        work[point + 2 * points] = length
    return 0
