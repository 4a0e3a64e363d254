# Lessons: each gesture starts one, and it goes on a step at a time until nothing is left to learn.
#
# A step's batch is one goal (a recent like or dislike), then likes in turn, then anchors: random
# positions, far from the goals, where the mapping should stay as it was before the gesture.

from array import array

import micropython
from micropython import const

from ..kernels.code import PAUSED, WHOLE
from ..kernels.program import Program
from ..kernels.views import Buffer, View
from ..kernels.words import copy, mix, zeros
from ..optimisers import DOUBTFUL, Optimizer
from .field import Field
from .memory import COUNT, ROWS, STRAYED, UNLEARNT, Memory
from .points import FULL, NEAR, Point, gap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import object, ptr32

_OPERANDS = const(4)
_OVER = const(5)  # how a step ends when its lesson is learnt

# The weights of the rows of a batch.
_WEIGHT_OF_LIKE = const(1024)
_WEIGHT_OF_DISLIKE = const(384)
_GRIP_AROUND_LIKE = const(1024)
_GRIP_AROUND_DISLIKE = const(1536)
_LOOSE_GRIP = const(64)  # for when likes are unlearnt all over the field

_GOAL_LIFE = const(400)  # steps after which a goal gives way to the next gesture
_LESSON = const(1800)  # steps at most: 9 s
_WARM_UP = const(32)
_LAST_PACE = const(36)  # the rate falls from _LESSON + _LAST_PACE to this

ERROR_SCALE = const(100_000_000)  # a row's mean squared error is an int in these units
_LEARNT = const(1225)  # 0.0035 an output, which is under half a MIDI step
_FADE = const(1024)  # steps over which anchors and dislikes let go, so that the likes are exact
_LAST_FADE = const(32)
_FREE = const(819 * 819)  # no anchor holds within 0.2 of a goal, as points.gap measures
_RAMP_BITS = const(13)  # and it holds fully from 0.4: _FREE + (256 << 13) is 1664 squared

# The first words of the learner's work.
_STEP = const(0)
_CALM = const(1)  # how many likes in a row were found learnt
_GRIP = const(2)  # the weight of an anchor at the start
LOSS = const(3)
_PACE = const(4)  # warm-up times annealing
KNOB = const(5)
_RANDOM = const(6)
_NEXT_LIKE = const(7)
_GOAL = const(8)  # the one in this batch
_LIKES = const(9)  # how many are in this batch
_FADED = const(10)  # what is left of _FADE
# Sizes, then offsets within the work.
_INPUTS = const(11)
_BATCH = const(12)
_ANCHORS = const(13)
_SPOTS = const(14)
_PICKS = const(15)
_ROW_WEIGHTS = const(16)
_ERRORS = const(17)
_GOAL_SPOTS = const(18)
_GOAL_TARGETS = const(19)
# A word for each goal.
_GOALS = const(4)
_GOAL_WEIGHT = const(20)  # 0 if there is none
_GOAL_TOLERANCE = const(24)
_GOAL_ERROR = const(28)
_GOAL_AGE = const(32)  # in steps, when this lesson began
_HEADER = const(36)


class Learner:
    def __init__(
        self, field: Field, memory: Memory, optimizer: Optimizer, batch_size: int
    ) -> None:
        self.optimizer = optimizer
        self.batch_size = batch_size
        self._field = field
        self._memory = memory
        self.cycles = WHOLE  # the most that a tick may spend on learning
        number = 0
        while f"mapper {number}" in optimizer._histories:
            number += 1
        self._key = f"mapper {number}"
        decayed = field.size - sum(field.shape[1:])
        self._history = optimizer._register(self._key, field.size, decayed)
        self.code = self._build(batch_size, decayed).compile()
        self.work[_RANDOM] = mix(field.key[0], 1)

    def learn_like(self, position: Point, output: Point) -> None:
        crowded = self._aim(position, output.values, 0, _WEIGHT_OF_LIKE, _LEARNT)
        self._begin(_LOOSE_GRIP if crowded else _GRIP_AROUND_LIKE)

    def learn_dislike(self, position: Point, source: array, at: int, tolerance: int) -> None:
        """The target is at source[at]."""
        self._aim(position, source, at, _WEIGHT_OF_DISLIKE, max(tolerance, _LEARNT))
        self._begin(_GRIP_AROUND_DISLIKE)

    def drop_goals(self) -> None:
        for goal in range(_GOALS):
            self.work[_GOAL_WEIGHT + goal] = 0

    def resume(self) -> None:
        """Starts an unfinished lesson again, from the likes alone."""
        if self._memory.pages[UNLEARNT]:
            self._begin(_LOOSE_GRIP, False)

    def interrupt(self) -> None:
        """Gives up a step that is half done, whose weights or scratch are about to change."""
        self.code.seek()

    def advance(self) -> bool:
        """One step, or as much of one as `cycles` allows. Whether the weights changed."""
        code, pages = self.code, self._memory.pages
        if not code.paused():
            _choose(self.work, pages, ROWS, pages[COUNT])
            _drop_anchors(self.work, gap)
        status = code.advance(self.cycles, self._memory.before)
        if status == DOUBTFUL:
            self._vet()
        elif status and status != PAUSED:  # it is learnt, or the network overflows
            pages[UNLEARNT] = 0
        return not status or code.paused("commit")

    def _vet(self) -> None:
        self.optimizer.vet(self.code, self._history, self._field.weights, self._field.scratch)

    def _aim(self, position: Point, source: array, at: int, weight: int, tolerance: int) -> bool:
        """Adds a goal. True if gestures came so fast that a recent one had to make room."""
        work, inputs, outputs = self.work, position.size, self._field.outputs
        under_way = self._memory.pages[UNLEARNT]
        slot = 0
        for goal in range(_GOALS):
            age = work[_GOAL_AGE + goal] + work[_STEP]
            spot = work[_GOAL_SPOTS] + goal * inputs
            alive = under_way and work[_GOAL_WEIGHT + goal] and age < _GOAL_LIFE
            if not alive or gap(work, spot, position.levels, 0, inputs) < NEAR:
                work[_GOAL_WEIGHT + goal] = 0
                age = _GOAL_LIFE
            work[_GOAL_AGE + goal] = age
            if age > work[_GOAL_AGE + slot]:
                slot = goal
        crowded = work[_GOAL_WEIGHT + slot] > 0
        work[_GOAL_WEIGHT + slot] = 0
        copy(work, work[_GOAL_SPOTS] + slot * inputs, position.levels, 0, inputs)
        copy(work, work[_GOAL_TARGETS] + slot * outputs, source, at, outputs)
        work[_GOAL_AGE + slot] = -1  # so that it is the youngest, even with no step between
        work[_GOAL_TOLERANCE + slot] = work[_GOAL_ERROR + slot] = tolerance
        work[_GOAL_WEIGHT + slot] = weight
        return crowded

    def _begin(self, grip: int, snapshot_taken: bool = True) -> None:
        work, pages = self.work, self._memory.pages
        still_loose = pages[UNLEARNT] and work[_GRIP] == _LOOSE_GRIP and work[_STEP] < _GOAL_LIFE
        self.code.seek()
        if not self._history.listed:  # the optimiser has been reset
            self._key = self.optimizer._relist(self._key, self._history)
        self._memory.mark_before(snapshot_taken)
        work[_GRIP] = _LOOSE_GRIP if still_loose or pages[STRAYED] and pages[COUNT] > 1 else grip
        work[_STEP] = work[_CALM] = 0
        pages[UNLEARNT] = 1
        pages[STRAYED] = 0

    def _build(self, rows: int, decayed: int) -> Program:
        field, memory, layout = self._field, self._memory, Buffer("lesson")
        inputs, outputs, anchors = field.inputs, field.outputs, (rows + 1) // 3
        header = layout.take(_HEADER)
        spots, targets = layout.take(inputs, rows), layout.take(outputs, rows)
        weights, errors = layout.take(1, rows), layout.take(1, rows)
        goal_spots, goal_targets = layout.take(inputs, _GOALS), layout.take(outputs, _GOALS)
        taught = rows - anchors
        picks = layout.take(1, taught - 1)
        self.work = layout.array = zeros("i", layout.size)
        views = spots, picks, weights, errors, goal_spots, goal_targets
        sizes = array("i", [inputs, rows, anchors] + [view.offset for view in views])
        copy(self.work, _INPUTS, sizes, 0, len(sizes))

        before = Buffer("before", field.size)
        live, gradients = Buffer("weights", field.weights), Buffer("gradients", field.scratch)
        p = Program(before)
        listed = len(memory.spots) // inputs
        liked_spots = View(Buffer("spots", memory.spots), 0, inputs, listed)
        liked = View(Buffer("likes", memory.table), inputs, outputs, listed, memory.width)
        for out, goals, likes in (
            (spots, goal_spots, liked_spots),
            (targets, goal_targets, liked),
        ):
            p.gather(out.some_rows(0), goals, View(layout, _GOAL))
            p.gather(out.some_rows(1, taught - 1), likes, picks)
        p.from_int(spots, spots)
        p.div(spots, spots, FULL)
        p.from_int(weights, weights)
        p.div(weights, weights, _WEIGHT_OF_LIKE * rows)
        field.forward(
            p, before, spots.some_rows(taught, anchors), targets.some_rows(taught, anchors)
        )
        passes = field.forward(p, live, spots)
        p.sub(targets, passes.outputs, targets)
        squares, sums = passes.outputs.some_rows(0, taught), errors.some_rows(0, taught)
        p.mul(squares, targets.some_rows(0, taught), targets.some_rows(0, taught))
        p.copy(sums, 0)
        p.add(sums, sums, squares)
        p.mul(sums, sums, ERROR_SCALE // outputs)
        p.to_int(sums, sums)
        p.mul(targets, targets, weights)
        # Without the last slope, an output stuck at 0 or 1 still learns.
        passes.backward(targets, gradients, False)
        rate, factors = p.vector(), p.vector(2)
        p.from_int(factors, View(layout, _PACE, 2))  # and KNOB
        p.div(factors, factors, p.constant((_WARM_UP * (_LESSON + _LAST_PACE), 1_000_000)))
        p.copy(rate, self.optimizer.rate_view())
        p.mul(rate, rate, factors)
        p.call("judge", _judge, 30, (header, View(Buffer("pages", memory.pages), COUNT)))
        state = self._history.buffers()
        self.optimizer.add_update(p, live.whole(), gradients.whole(), state, decayed, rate)
        return p


@micropython.viper
def _choose(w: ptr32, pages: ptr32, first: int, count: int) -> int:
    # The table rows of the `count` likes are listed from pages[first].
    goal = w[_GOAL]
    for _ in range(_GOALS):
        goal = goal + 1 & _GOALS - 1
        if w[_GOAL_WEIGHT + goal]:
            break
    w[_GOAL] = goal
    step = w[_STEP]
    w[_FADED] = _FADE - step if _FADE - step > _LAST_FADE else _LAST_FADE
    weight = w[_GOAL_WEIGHT + goal]
    w[w[_ROW_WEIGHTS]] = weight * w[_FADED] >> 10 if weight == _WEIGHT_OF_DISLIKE else weight
    w[_LIKES] = 0
    for row in range(1, w[_BATCH] - w[_ANCHORS]):
        w[w[_ROW_WEIGHTS] + row] = 0
        if row <= count:
            index = w[_NEXT_LIKE] if w[_NEXT_LIKE] < count else 0
            w[_NEXT_LIKE] = index + 1
            w[_LIKES] = row
            w[w[_PICKS] + row - 1] = pages[first + index]
            w[w[_ROW_WEIGHTS] + row] = _WEIGHT_OF_LIKE
    pace = (step + 1 if step < _WARM_UP else _WARM_UP) * (_LESSON + _LAST_PACE - step)
    # A dislike has less far to go, and at the full rate it shakes the likes on its way.
    w[_PACE] = pace * 5 >> 3 if w[_GRIP] == _GRIP_AROUND_DISLIKE else pace
    return 0


@micropython.viper
def _drop_anchors(work: object, gap: object) -> int:
    w = ptr32(work)
    inputs = w[_INPUTS]
    grip = w[_GRIP] * w[_FADED] >> 10
    for row in range(w[_BATCH] - w[_ANCHORS], w[_BATCH]):
        spot = w[_SPOTS] + row * inputs
        for axis in range(inputs):
            w[_RANDOM] = w[_RANDOM] * 0x2C1B3C6D + 12345 & 0x3FFFFFFF
            w[spot + axis] = w[_RANDOM] >> 14
        hold = 256
        for goal in range(_GOALS):
            if w[_GOAL_WEIGHT + goal]:
                away = int(gap(work, spot, work, w[_GOAL_SPOTS] + goal * inputs, inputs))
                away = away - _FREE >> _RAMP_BITS
                if away < hold:
                    hold = away if away > 0 else 0
        w[w[_ROW_WEIGHTS] + row] = grip * hold >> 8
    return 0


@micropython.viper
def _judge(table: object, code: ptr32, at: int) -> int:
    # A kernel that counts the step, given the errors before its update.
    w = ptr32(table[code[at + _OPERANDS] >> 1 & 127])
    count = ptr32(table[code[at + _OPERANDS + 1] >> 1 & 127])[code[at + _OPERANDS + 1] >> 8]
    errors = w[_ERRORS]
    w[_GOAL_ERROR + w[_GOAL]] = w[errors]
    total = 0
    for row in range(1, w[_LIKES] + 1):
        total += w[errors + row] >> 3
        w[_CALM] = w[_CALM] + 1 if w[errors + row] < _LEARNT else 0
    w[LOSS] = total // w[_LIKES] << 3 if total else 0
    if w[_STEP] >= _LESSON:
        return _OVER
    w[_STEP] += 1
    for goal in range(_GOALS):
        if w[_GOAL_WEIGHT + goal] and w[_GOAL_ERROR + goal] >= w[_GOAL_TOLERANCE + goal]:
            return 0
    return _OVER if w[_CALM] >= count else 0
