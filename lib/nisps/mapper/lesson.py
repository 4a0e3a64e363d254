# A lesson: the network learns the likes, a step at a time, on a draft of its weights.
#
# A step's batch is one goal (a recent like), then likes in turn, then anchors: random positions,
# far from the goals, where the network should stay as it was before the gesture.

from array import array

import micropython
from micropython import const

from .. import checks
from ..kernels.code import PAUSED, WHOLE
from ..kernels.views import Buffer, View
from ..kernels.words import clear, mix, zeros
from ..optimisers import Optimizer
from ..state import State
from ..step import Objective, Source, Step
from .corrections import Corrections, add_mean_squares
from .mapping import Mapping
from .pins import LEARNING, LESSON, LIKES, ROWS, STRAYED, Pins
from .points import FULL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import ptr32

    from ..kernels.program import Program

LEARNT = const(1225)  # 0.0035 an output, which is under half a MIDI step
MILLION = const(1_000_000)
BETTER = const(1)
FINISHED = const(2)

# The weight of a like in a batch, and the grips: that of an anchor at the start.
_WEIGHT_OF_LIKE = const(1024)
_FIRM = const(1024)
_LOOSE = const(64)  # for when likes are unlearnt all over the field

_MOST_GOALS = const(4)
_GOAL_LIFE = const(400)  # steps after which a goal gives way to the next gesture
_LONGEST = const(1800)  # steps: 9 s
# Steps between drafts. With more likes than that it is one for each, as pins take time to follow.
_EARLY_DRAFTS = const(16)
_LATE_DRAFTS = const(48)  # one fade
_WARM_UP = const(32)
_LAST_PACE = const(36)  # the rate falls from _LONGEST + _LAST_PACE to this
_FADE = const(1024)  # steps over which anchors let go, so that the likes are met
_LAST_FADE = const(32)
_FREE = const(819 * 819)  # no anchor holds within 0.2 of a goal, where a length of 1 is 4096
_RAMP_BITS = const(13)  # and it holds fully from 0.4: _FREE + (256 << 13) is 1664 squared
_DEAD_ZONE = 0.0009765625  # Adam would blow a smaller error up, and stir an output that is right

# The words of `progress`, which viper reads.
_STEP = const(0)
_CALM = const(1)  # how many likes in a row were found learnt
_GOALS = const(2)  # how many of the newest likes
_GRIP = const(3)
_PACE = const(4)  # warm-up times annealing
KNOB = const(5)  # the learning rate, in millionths
_RANDOM = const(6)
_NEXT_LIKE = const(7)
_INPUTS = const(8)
_TAUGHT = const(9)  # the rows of a batch before its anchors
_ANCHORS = const(10)


class Batches(Source, Objective):
    last_slope = False  # so that an output stuck at 0 or 1 still learns

    def __init__(self, mapping: Mapping, pins: Pins, rows: int, seed: int) -> None:
        self._mapping, self._pins, self._rows = mapping, pins, rows
        self.argument = Buffer("before", mapping.stack.size)
        self.progress = progress = zeros("i", _ANCHORS + 1)
        progress[KNOB], progress[_RANDOM], progress[_INPUTS] = MILLION, mix(seed, 1), pins.inputs
        progress[_ANCHORS] = (rows + 1) // 3
        progress[_TAUGHT] = taught = rows - progress[_ANCHORS]
        self._picks, self._errors = zeros("i", taught), zeros("i", taught)
        self._weights, self._anchors = zeros("i", rows), zeros("i", (rows - taught) * pins.inputs)

    def choose(self) -> None:
        page = self._pins.page
        _pick_likes(self.progress, page, self._picks, self._weights)
        _drop_anchors(self.progress, page, self._pins.spots, self._anchors, self._weights)

    def judge(self, errors: array) -> int:
        """Counts a step, and notes the errors that it found at its likes."""
        return _judge(self.progress, self._picks, self._errors, errors, self._pins.page[LIKES])

    def add_batch(self, p: Program) -> tuple[View, View]:
        pins, taught, anchors = self._pins, self.progress[_TAUGHT], self.progress[_ANCHORS]
        table = View(Buffer("pins", pins.table), 0, pins.width, pins.size)
        picks = View(Buffer("picks", self._picks), 0, 1, taught)
        x, targets = p.matrix(self._rows, pins.inputs), p.matrix(self._rows, pins.outputs)
        p.gather(x.some_rows(0, taught), table.columns(0, pins.inputs), picks)
        p.gather(targets.some_rows(0, taught), table.columns(pins.inputs, pins.outputs), picks)
        spots = x.some_rows(taught, anchors)
        p.from_int(spots, View(Buffer("anchors", self._anchors), 0, pins.inputs, anchors))
        p.div(spots, spots, FULL)
        x = self._mapping.add_centring(p, x)
        held = targets.some_rows(taught, anchors)
        self._mapping.add_forward(p, self.argument, x.some_rows(taught, anchors), held)
        return x, targets

    def add_error(self, p: Program, outputs: View, targets: View) -> View:
        taught, weights = self.progress[_TAUGHT], p.matrix(self._rows, 1)
        self._mapping.add_limits(p, outputs)
        p.sub(targets, outputs, targets)
        errors = View(Buffer("errors", self._errors), 0, 1, taught)
        add_mean_squares(p, errors, targets.some_rows(0, taught), outputs.some_rows(0, taught))
        p.clamp(outputs, targets, -_DEAD_ZONE, _DEAD_ZONE)
        p.sub(targets, targets, outputs)
        p.from_int(weights, View(Buffer("row weights", self._weights), 0, 1, self._rows))
        p.div(weights, weights, _WEIGHT_OF_LIKE * self._rows)
        p.mul(targets, targets, weights)
        return targets

    def add_rate(self, p: Program, optimizer: Optimizer) -> View:
        rate, factors = p.vector(), p.vector(2)
        p.from_int(factors, View(Buffer("progress", self.progress), _PACE, 2))  # and KNOB
        p.div(factors, factors, p.constant((_WARM_UP * (_LONGEST + _LAST_PACE), MILLION)))
        p.copy(rate, optimizer.rate_view())
        p.mul(rate, rate, factors)
        return rate


class Lesson:
    def __init__(
        self,
        mapping: Mapping,
        pins: Pins,
        corrections: Corrections,
        optimizer: Optimizer,
        batch_size: int,
        seed: int,
    ) -> None:
        self.optimizer, self.batch_size = optimizer, batch_size
        self.cycles = WHOLE  # the most that a tick may spend on learning
        self._mapping, self._page, self._errors = mapping, pins.page, corrections.errors
        stack = mapping.stack
        self._before = checks.reserve("a lesson", stack.size)
        self._ages = zeros("i", _MOST_GOALS)  # newest first, in steps, when this lesson began
        self.ready = 0  # BETTER or FINISHED once the draft is to be played
        self._drafted = False  # whether the draft is this lesson's
        self._batches = batches = Batches(mapping, pins, batch_size, seed)
        self.progress = batches.progress
        moments = optimizer.moments_for("mapper", stack.size, stack.weights)
        self.state = State(mapping.draft, moments, self.progress)

    def lay_out(self) -> None:
        stack, batches, gradients = self._mapping.stack, self._batches, self._mapping.scratch
        self._step = Step(stack, batches, batches, self.optimizer, self.state, gradients)
        self._price = self._step.code.price()

    def buffers(self) -> list[array]:
        """Those that playing has no use for."""
        return [self._before, self.state.moments.values, self._step.code.array("work")]

    def start_over(self, seed: int) -> None:
        clear(self.progress, KNOB)
        self.progress[_RANDOM], self.progress[_NEXT_LIKE] = mix(seed, 1), 0
        self.state.moments.forget()

    def begin_with_newest(self) -> None:
        """Makes the newest like a goal."""
        progress, goals = self.progress, self._age_goals()
        loose = goals == _MOST_GOALS or self._page[STRAYED] and self._page[LIKES] > 1
        if self._page[LESSON] == LEARNING and progress[_STEP] < _GOAL_LIFE:
            loose = loose or progress[_GRIP] < _FIRM
        self._begin(_LOOSE if loose else _FIRM, goals + (goals < _MOST_GOALS))

    def begin_with_all(self, anchored: bool = True) -> None:
        self._begin(_LOOSE if anchored else 0, 0)

    def interrupt(self, spoils_draft: bool) -> None:
        """Gives up a step that is half done, as what it reads is about to change."""
        self._step.code.seek()
        if spoils_draft:
            self.ready = 0
            self._drafted = False

    def allowance(self) -> int:
        """The cycles that a tick spends on a step, or on what it does in a step's place."""
        return self.cycles if self.cycles < self._price else self._price

    def advance(self) -> None:
        """One step, or as much of one as a tick allows."""
        if not self._drafted:
            self._mapping.copying.run(self._mapping.draft, self._mapping.weights)
            self._drafted = True
        if not self._step.code.paused():
            self._batches.choose()
        status = self._step.advance(self.cycles, self._before)
        if not status:
            self.ready = self._batches.judge(self._errors)
        elif status != PAUSED:  # the network overflows
            self.ready = FINISHED

    def _age_goals(self) -> int:
        """Makes room for a new one, and gives how many of the others are alive."""
        ages, alive = self._ages, 0
        while self._page[LESSON] == LEARNING and alive < self.progress[_GOALS]:
            ages[alive] += self.progress[_STEP]
            if ages[alive] >= _GOAL_LIFE:
                break
            alive += 1
        ages[3] = ages[2]
        ages[2] = ages[1]
        ages[1] = ages[0]
        ages[0] = 0
        return alive

    def _begin(self, grip: int, goals: int) -> None:
        progress = self.progress
        self._mapping.copying.run(self._before, self._mapping.weights)
        progress[_GRIP], progress[_GOALS] = grip, goals
        progress[_STEP] = progress[_CALM] = self.ready = 0
        self._page[LESSON] = LEARNING
        self._page[STRAYED] = 0


@micropython.viper
def _pick_likes(progress: ptr32, page: ptr32, picks: ptr32, weights: ptr32) -> int:
    first = int(ROWS)
    count = page[int(LIKES)]
    step = progress[_STEP]
    if progress[_GOALS] > count:
        progress[_GOALS] = count
    weights[0] = 0
    if progress[_GOALS]:
        picks[0] = page[first + count - 1 - step % progress[_GOALS]]
        weights[0] = _WEIGHT_OF_LIKE
    for row in range(1, progress[_TAUGHT]):
        weights[row] = 0
        if row <= count:
            index = progress[_NEXT_LIKE] if progress[_NEXT_LIKE] < count else 0
            progress[_NEXT_LIKE] = index + 1
            picks[row] = page[first + index]
            weights[row] = _WEIGHT_OF_LIKE
    progress[_PACE] = (step + 1 if step < _WARM_UP else _WARM_UP) * (_LONGEST + _LAST_PACE - step)
    return 0


@micropython.viper
def _drop_anchors(
    progress: ptr32, page: ptr32, spots: ptr32, anchors: ptr32, weights: ptr32
) -> int:
    inputs = progress[_INPUTS]
    newest = int(ROWS) + page[int(LIKES)] - 1
    left = _FADE - progress[_STEP]
    grip = progress[_GRIP] * (left if left > _LAST_FADE else _LAST_FADE) >> 10
    for anchor in range(progress[_ANCHORS]):
        at = anchor * inputs
        for axis in range(inputs):
            progress[_RANDOM] = progress[_RANDOM] * 0x2C1B3C6D + 12345 & 0x3FFFFFFF
            anchors[at + axis] = progress[_RANDOM] >> 14
        hold = 256
        for goal in range(progress[_GOALS]):
            spot = page[newest - goal] * inputs
            gap = 0 - _FREE
            for axis in range(inputs):
                step = anchors[at + axis] - spots[spot + axis] >> 4
                gap += step * step
            if gap >> _RAMP_BITS < hold:
                hold = gap >> _RAMP_BITS if gap > 0 else 0
        weights[progress[_TAUGHT] + anchor] = grip * hold >> 8
    return 0


@micropython.viper
def _judge(progress: ptr32, picks: ptr32, found: ptr32, errors: ptr32, count: int) -> int:
    for row in range(1, progress[_TAUGHT]):
        if row <= count:
            errors[picks[row]] = found[row]
            progress[_CALM] = progress[_CALM] + 1 if found[row] < LEARNT else 0
    progress[_STEP] += 1
    if progress[_CALM] >= count or progress[_STEP] >= _LONGEST:
        return FINISHED
    between = _EARLY_DRAFTS if progress[_STEP] < _LATE_DRAFTS else _LATE_DRAFTS
    if count > between:
        between = count
    return 0 if progress[_STEP] % between else BETTER
