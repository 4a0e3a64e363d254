# Makes an optimiser's update all or nothing. Everything that changes is changed inside one viper
# call, which Ctrl-C cannot split.

import micropython
from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import object, ptr32

# Words of `settings`, which every back end's sgd, rmsprop and adam read.
COUNT = const(0)  # int
GRADIENT_BOUND = const(1)  # int, as words.bound gives
CONSTANTS = const(2)  # seven floats of the rule's own, of which RATE and SECOND are two
RATE = const(4)
SECOND = const(5)  # RMSProp's largest rate, or Adam's correction of the root
DECAY = const(9)  # what the weights are multiplied by first
WARMUP = const(10)  # int
WARMED = const(11)  # int: the update's number, up to WARMUP
CORRECTIONS = const(12)  # Adam's 1 - 0.9^t and 1 - 0.999^t
SETTINGS = const(112)  # from word 16 on, viper's scratch

# Words of a key's `record`.
LENGTH = const(0)
DECAYED = const(1)  # how many weights, from the first, decay
STEPS = const(2)  # the low 30 bits, then the rest
_CORRECTIONS = const(4)
RECORD = const(6)

DONE = const(0)
DOUBTFUL = const(1)
BAD_RATE = const(2)

# With rates under 2^24, gradients under 2^30 and weights under 2^60, no rule can overflow.
_SAFE_RATE = const(150)
_SAFE_GRADIENT = const(156)
_SAFE_WEIGHT = const(186)


@micropython.viper
def update(
    settings: object,
    record: ptr32,
    weights: object,
    gradients: object,
    moments: object,
    rule: object,
    bound: object,
    run: object,
    prepare: object,
    decay: object,
    known_bound: int,
    rehearsed: int,
    ledger: ptr32,
    pending: ptr32,
    ledger_size: int,
) -> int:
    # `prepare` and `decay` are programs, empty where there is nothing for them to do. After
    # DOUBTFUL the caller may try the update on copies, and call again with `rehearsed`.
    # A caller that has clipped the gradients can give their `known_bound`, and save a scan.
    # `ledger` is the caller's own state, which takes the value of `pending` with the update.
    s = ptr32(settings)
    if not rehearsed:
        if s[RATE] >> 23 & 255 == 255:
            return BAD_RATE
        if ptr32(prepare)[0]:
            s[WARMED] = s[WARMUP]
            if not record[STEPS + 1] and record[STEPS] < s[WARMUP]:
                s[WARMED] = record[STEPS] + 1
            s[CORRECTIONS] = record[_CORRECTIONS]
            s[CORRECTIONS + 1] = record[_CORRECTIONS + 1]
            if int(run(prepare, settings, 0, 0, 0)):
                return BAD_RATE
        s[GRADIENT_BOUND] = known_bound if known_bound else int(bound(gradients, record[LENGTH]))
        if (
            s[GRADIENT_BOUND] > _SAFE_GRADIENT
            or s[RATE] >> 23 & 255 > _SAFE_RATE
            or s[DECAY] >> 23 & 255 > _SAFE_RATE
            or int(bound(weights, record[LENGTH])) > _SAFE_WEIGHT
        ):
            return DOUBTFUL
    if ptr32(decay)[0] and record[DECAYED]:  # no program can run over nothing
        ptr32(decay)[0] = record[DECAYED]
        run(decay, settings, weights, 0, 0)
    s[COUNT] = record[LENGTH]
    rule(settings, weights, gradients, moments)
    record[_CORRECTIONS] = s[CORRECTIONS]
    record[_CORRECTIONS + 1] = s[CORRECTIONS + 1]
    steps = record[STEPS] + 1
    record[STEPS] = steps & 0x3FFFFFFF
    record[STEPS + 1] += steps >> 30
    while ledger_size:
        ledger_size -= 1
        ledger[ledger_size] = pending[ledger_size]
    return DONE


@micropython.viper
def forget(record: ptr32, moments: ptr32, count: int) -> int:
    for at in range(STEPS, RECORD):
        record[at] = 0
    for at in range(count):
        moments[at] = 0
    return 0
