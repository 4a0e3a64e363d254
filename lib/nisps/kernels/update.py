# The words that an optimiser's update works from, on every back end.

import micropython
from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import ptr32

# Words of `settings`, which sgd, rmsprop and adam read.
COUNT = const(0)  # int: how many weights to update now
GRADIENT_BOUND = const(1)  # int, as words.bound gives, or higher
CONSTANTS = const(2)  # seven floats of the rule's own, of which RATE and SECOND are two
RATE = const(4)
SECOND = const(5)  # RMSProp's largest rate, or Adam's correction of the root
DECAY = const(9)  # what the weights are multiplied by first
CORRECTIONS = const(12)  # Adam's 1 - 0.9^t and 1 - 0.999^t
FIRST = const(14)  # int: the weight to start at
LENGTH = const(15)  # int: all the weights, and so the distance from Adam's m to its v
SETTINGS = const(16)

# Words of a key's `record`.
WEIGHTS = const(0)  # how many
DECAYED = const(1)  # how many of them, from the first, decay
STEPS = const(2)  # the low 30 bits, then the rest
LAST_CORRECTIONS = const(4)
RECORD = const(6)


@micropython.viper
def forget(record: ptr32, moments: ptr32, count: int) -> int:
    for at in range(STEPS, RECORD):
        record[at] = 0
    for at in range(count):
        moments[at] = 0
    return 0
