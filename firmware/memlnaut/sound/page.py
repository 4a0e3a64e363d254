"""The words that the two cores share. The assembly takes its offsets from here, as does the
compiler of engines, even those whose underscore only keeps them off the heap."""

import micropython
from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import ptr8, ptr32

# Compiled engines rely on these, and on the numbers of the instructions. Only add to them, and
# raise this when you do.
MACHINE = const(1)

_GO_ON = const(255)  # the instruction that ends a piece of a program
FRAMES = const(32)  # in a block
_LAGS = const(160)  # at which a pitch is looked for

# Core 0 asks, and core 1 answers once the sound that was playing has faded.
WANTED = const(0)  # a program's address, 0 for silence, or STOP
PLAYING = const(1)
STOP = const(1)
VOLUME = const(2)  # to 65535. The gain is its square

UNDERRUNS = const(3)
FAULTS = const(4)  # blocks that were not numbers
LET_IN = const(5)  # interrupts that it fell silent for

REST = const(6)  # the word that the output ring is wiped with
# What the audio path sets before core 1 starts.
WIRING = const(7)
_POINTER = const(7)  # the DMA register that tells which block it is
_SHIFT = const(8)  # the bits of a block's size in bytes
_OUT_RING = const(9)
_IN_RING = const(10)  # or 0
_MIDDLE = const(11)  # of a PWM's range, or 0 for I2S
_SWAPPED = const(12)  # whether the left socket comes in as the right
_RISE = const(13)  # blocks that the next fade in takes
_OWN = const(14)  # five words of core 1's

FEATURES = const(19)  # a float from 0 to 1 for each of settings.FEATURES
BEND = const(24)  # 4,096 to a semitone

VOICES = const(25)
MOST_VOICES = const(8)
# The words of a voice. The first is its note, in semitones above the A of 440 Hz.
VELOCITY = const(1)
GATE = const(2)
STRIKES = const(3)  # changes with each note, and is written last
VOICE = const(4)
# A gate is 0 or one of:
DRONING = const(1)
HELD = const(2)

LEVELS = const(57)  # of the parameters
_MOST_LEVELS = const(64)
SIZE = const(121)

_HALF = const(32_768)


@micropython.viper
def address_of(buffer: ptr8) -> int:
    return int(buffer)


@micropython.viper
def gather(page: ptr32, levels: ptr32, count: int, outputs: ptr8, parameters: int) -> int:
    # A parameter that the mapping has no output for stays in the middle.
    for index in range(parameters):
        page[LEVELS + index] = levels[outputs[index]] if outputs[index] < count else _HALF
    return 0
