# Lessons: each gesture starts one, and it goes on a step at a time until nothing is left to learn.
#
# A step's batch is one goal (a recent like or dislike), then likes in turn, then anchors: random
# positions, far from the goals, where the mapping should stay as it was before the gesture.

from array import array

import micropython
from micropython import const

from ..history import History
from ..kernels import update as u
from ..kernels.program import Layout, Program, View
from ..kernels.words import copy, mix, zeros
from ..optimisers import Optimizer
from . import pacing
from .field import Field
from .memory import COUNT, ROWS, STRAYED, UNLEARNT, Memory
from .points import FULL, NEAR, Point, gap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from viper_types import object, ptr32

    Share = tuple[str, History, Any, Any]  # a key, its history, and its weights and gradients

_WEIGHTS = const(0)
_GRADIENTS = const(1)
_WORK = const(2)
_BEFORE = const(3)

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
        self._build(batch_size)
        self.work[_RANDOM] = mix(field.key[0], 1)
        self._stage = 0
        self._shares: list[Share] = []
        self.spread(pacing.whole(self.code), 1, False)

    def spread(self, cuts: list[int], shares: int, apart: bool) -> None:
        """Runs the program in parts between `cuts`, and the update in so many `shares`: each in
        a tick of its own if `apart`."""
        old = self._shares
        new = old if len(old) == shares else self._enrol(shares)
        self._stage = 0
        self._cuts, self._shares, self._apart = cuts, new, apart
        if new is not old:
            for key, history, _, _ in old:
                self.optimizer._drop(key, history)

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
        self._stage = 0

    def advance(self) -> bool:
        """One step, or one part of it, which Ctrl-C abandons. Whether the weights changed."""
        stage, self._stage = self._stage, 0
        parts = len(self._cuts) - 1
        while stage < parts + len(self._shares):
            if stage >= parts:
                self._update(self._shares[stage - parts])
            elif self._measure(stage, parts):
                self._memory.pages[UNLEARNT] = 0
                return False
            stage += 1
            if self._apart:
                self._stage = stage % (parts + len(self._shares))
                break
        return stage > parts

    def _measure(self, stage: int, parts: int) -> int:
        """Nonzero if the lesson is over, or cannot go on because the network overflows."""
        field, memory, work = self._field, self._memory, self.work
        count = memory.pages[COUNT]
        if not stage:
            _choose(work, memory.pages, ROWS, count)
            self._run(self._fetch, memory.spots, memory.table, work, 0)
            _drop_anchors(work, gap)
        start, end = self._cuts[stage], self._cuts[stage + 1]
        if pacing.run_part(
            self._run, self.code, start, end, field.weights, field.scratch, work, memory.before
        ):
            return 1
        return stage == parts - 1 and _judge(work, count)

    def _update(self, share: "Share") -> None:
        optimizer, (_, history, weights, gradients) = self.optimizer, share
        optimizer._set_rate(None)
        self._run(self._scale_rate, optimizer._settings, 0, self.work, 0)
        optimizer._apply(history, weights, gradients, self.work, self.work, 0)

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
        self._stage = 0
        for key, history, _, _ in self._shares:  # in case the optimiser has been reset
            self.optimizer._histories.setdefault(key, history)
        self._memory.mark_before(snapshot_taken)
        work[_GRIP] = _LOOSE_GRIP if still_loose or pages[STRAYED] and pages[COUNT] > 1 else grip
        work[_STEP] = work[_CALM] = 0
        pages[UNLEARNT] = 1
        pages[STRAYED] = 0

    def _enrol(self, count: int) -> "list[Share]":
        field, optimizer = self._field, self.optimizer
        decayed = field.size - sum(field.shape[1:])
        shares, number = [], 0
        for index in range(count):
            start, end = field.size * index // count, field.size * (index + 1) // count
            while f"mapper {number}" in optimizer._histories:
                number += 1
            key = f"mapper {number}"
            history = optimizer._register(key, end - start, min(max(decayed, start), end) - start)
            weights, gradients = (
                memoryview(whole)[start:end] if count > 1 else whole
                for whole in (field.weights, field.scratch)
            )
            shares.append((key, history, weights, gradients))
        return shares

    def _build(self, rows: int) -> None:
        field, layout = self._field, Layout(_WORK, 1, _HEADER)
        inputs, outputs, anchors = field.inputs, field.outputs, (rows + 1) // 3
        spots, targets = layout.matrix(rows, inputs), layout.matrix(rows, outputs)
        weights, errors = layout.matrix(rows, 1), layout.matrix(rows, 1)
        goal_spots, goal_targets = layout.matrix(_GOALS, inputs), layout.matrix(_GOALS, outputs)

        taught = rows - anchors
        picks = layout.matrix(taught - 1, 1)

        p = Program()
        liked = View(0, 0, inputs, 2), View(1, 0, inputs + outputs, 2).columns(inputs, outputs)
        for out, goals, likes in zip((spots, targets), (goal_spots, goal_targets), liked):
            p.gather(_rows(out, 0, 1), goals, View(_WORK, _GOAL))
            p.gather(_rows(out, 1, taught - 1), likes, picks)
        self._fetch = p.finish()[0]

        p = Program(work=layout)
        if not p.fused:  # at full size from the start, as growing them leaves holes
            for slot in range(2):
                p.spare(slot, View(_WORK, 0, max(field.shape[1:]), rows))
        p.from_int(spots, spots)
        p.div(spots, spots, FULL)
        p.from_int(weights, weights)
        p.div(weights, weights, _WEIGHT_OF_LIKE * rows)
        field.forward(p, _BEFORE, _rows(spots, taught, anchors), _rows(targets, taught, anchors))
        passes = field.forward(p, _WEIGHTS, spots)
        p.sub(targets, passes.outputs, targets)
        squares, sums = _rows(passes.outputs, 0, taught), _rows(errors, 0, taught)
        p.mul(squares, _rows(targets, 0, taught), _rows(targets, 0, taught))
        p.copy(sums, 0)
        p.add(sums, sums, squares)
        p.mul(sums, sums, ERROR_SCALE // outputs)
        p.to_int(sums, sums)
        p.mul(targets, targets, weights)
        # Without the last slope, an output stuck at 0 or 1 still learns.
        passes.backward(targets, _GRADIENTS, False)
        self.code, self._run = p.finish()

        p = Program()
        rate, factors = View(0, u.RATE), p.work.vector(2)
        p.from_int(factors, View(_WORK, _PACE, 2))  # and KNOB
        p.div(factors, factors, p.constant((_WARM_UP * (_LESSON + _LAST_PACE), 1_000_000)))
        p.mul(rate, rate, factors)
        self._scale_rate = p.finish()[0]

        self.work = zeros("i", layout.size)
        views = spots, picks, weights, errors, goal_spots, goal_targets
        sizes = array("i", [inputs, rows, anchors] + [view.offset for view in views])
        copy(self.work, _INPUTS, sizes, 0, len(sizes))


def _rows(view: View, first: int, count: int) -> View:
    return View(view.bank, view.offset + first * view.cols, view.cols, count)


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
def _judge(w: ptr32, count: int) -> int:
    # Counts the step, given the errors before its update. Nonzero if the lesson is over.
    errors = w[_ERRORS]
    w[_GOAL_ERROR + w[_GOAL]] = w[errors]
    total = 0
    for row in range(1, w[_LIKES] + 1):
        total += w[errors + row] >> 3
        w[_CALM] = w[_CALM] + 1 if w[errors + row] < _LEARNT else 0
    w[LOSS] = total // w[_LIKES] << 3 if total else 0
    if w[_STEP] >= _LESSON:
        return 1
    w[_STEP] += 1
    for goal in range(_GOALS):
        if w[_GOAL_WEIGHT + goal] and w[_GOAL_ERROR + goal] >= w[_GOAL_TOLERANCE + goal]:
            return 0
    return 1 if w[_CALM] >= count else 0
