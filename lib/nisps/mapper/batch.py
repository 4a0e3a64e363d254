# Chooses the examples of each learning step, and judges whether the lesson is over.
#
# A batch is one goal (a recent like or dislike), then likes in turn, then anchors: random
# positions, far from the goals, where the mapping should stay as it was before the gesture.

import micropython
from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import object, ptr32

LESSON = const(1800)  # steps at most: 9 s
WARM_UP = const(32)
LAST_PACE = const(36)  # the rate falls from LESSON + LAST_PACE to this
WEIGHT_OF_LIKE = const(1024)
ERROR_SCALE = const(100_000_000)  # a row's mean squared error is an int in these units
LEARNT = const(1225)  # 0.0035 an output, which is under half a MIDI step
_FADE = const(1024)  # steps over which the anchors let go, so that the likes can be met exactly
_LAST_GRIP = const(32)
_FREE = const(819 * 819)  # no anchor holds within 0.2 of a goal, as points.gap measures
_RAMP_BITS = const(13)  # and it holds fully from 0.4: _FREE + (256 << 13) is 1664 squared

# The first words of the learner's work.
STEP = const(0)
CALM = const(1)  # how many likes in a row were found learnt
GRIP = const(2)  # the weight of an anchor at the start
LOSS = const(3)
PACE = const(4)  # warm-up times annealing
KNOB = const(5)
RANDOM = const(6)
_NEXT_LIKE = const(7)
GOAL = const(8)  # the one in this batch
_LIKES = const(9)  # how many are in this batch
# Sizes, then offsets within the work.
INPUTS = const(10)
ROWS = const(11)
ANCHORS = const(12)
SPOTS = const(13)
PICKS = const(14)
WEIGHTS = const(15)
ERRORS = const(16)
GOAL_SPOTS = const(17)
GOAL_TARGETS = const(18)
# A word for each goal.
GOALS = const(4)
GOAL_WEIGHT = const(20)  # 0 if there is none
GOAL_TOLERANCE = const(24)
GOAL_ERROR = const(28)
GOAL_AGE = const(32)  # in steps, when this lesson began
HEADER = const(36)


@micropython.viper
def choose(w: ptr32, pages: ptr32, first: int, count: int) -> int:
    # The table rows of the `count` likes are listed from pages[first].
    goal = w[GOAL]
    for _ in range(GOALS):
        goal = goal + 1 & GOALS - 1
        if w[GOAL_WEIGHT + goal]:
            break
    w[GOAL] = goal
    w[w[WEIGHTS]] = w[GOAL_WEIGHT + goal]
    w[_LIKES] = 0
    for row in range(1, w[ROWS] - w[ANCHORS]):
        w[w[WEIGHTS] + row] = 0
        if row <= count:
            index = w[_NEXT_LIKE] if w[_NEXT_LIKE] < count else 0
            w[_NEXT_LIKE] = index + 1
            w[_LIKES] = row
            w[w[PICKS] + row - 1] = pages[first + index]
            w[w[WEIGHTS] + row] = WEIGHT_OF_LIKE
    step = w[STEP]
    w[PACE] = (step + 1 if step < WARM_UP else WARM_UP) * (LESSON + LAST_PACE - step)
    return 0


@micropython.viper
def drop_anchors(work: object, gap: object) -> int:
    w = ptr32(work)
    inputs = w[INPUTS]
    left = _FADE - w[STEP]
    grip = w[GRIP] * (left if left > _LAST_GRIP else _LAST_GRIP) >> 10
    for row in range(w[ROWS] - w[ANCHORS], w[ROWS]):
        spot = w[SPOTS] + row * inputs
        for axis in range(inputs):
            w[RANDOM] = w[RANDOM] * 0x2C1B3C6D + 12345 & 0x3FFFFFFF
            w[spot + axis] = w[RANDOM] >> 14
        hold = 256
        for goal in range(GOALS):
            if w[GOAL_WEIGHT + goal]:
                away = int(gap(work, spot, work, w[GOAL_SPOTS] + goal * inputs, inputs))
                away = away - _FREE >> _RAMP_BITS
                if away < hold:
                    hold = away if away > 0 else 0
        w[w[WEIGHTS] + row] = grip * hold >> 8
    return 0


@micropython.viper
def judge(w: ptr32, count: int) -> int:
    # Counts the step, given the errors before its update. Nonzero if the lesson is over.
    errors = w[ERRORS]
    w[GOAL_ERROR + w[GOAL]] = w[errors]
    total = 0
    for row in range(1, w[_LIKES] + 1):
        total += w[errors + row] >> 3
        w[CALM] = w[CALM] + 1 if w[errors + row] < LEARNT else 0
    w[LOSS] = total // w[_LIKES] << 3 if total else 0
    if w[STEP] >= LESSON:
        return 1
    w[STEP] += 1
    for goal in range(GOALS):
        if w[GOAL_WEIGHT + goal] and w[GOAL_ERROR + goal] >= w[GOAL_TOLERANCE + goal]:
            return 0
    return 1 if w[CALM] >= count else 0
