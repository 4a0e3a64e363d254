# SGD's per-weight update in viper, which calls the float loops a block at a time.
# `s` is the settings, laid out as update.py says; its tail is room for the blocks.

import micropython
from micropython import const

from .viper_floats import add, multiply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import object, ptr32

_SUB = const(2)

_COUNT = const(0)
_BLOCK = const(48)
# Operands of the loops.
_RATE = const(4 << 5)
_T = const(16 << 5 | 1)


@micropython.viper
def sgd(s: object, w: object, g: object, moments: object) -> int:
    left = ptr32(s)[_COUNT]
    at = 1
    while left:
        n = left if left < _BLOCK else _BLOCK
        multiply(_RATE, at, _T, s, g, s, n, 0)  # t = rate * g
        add(at, _T, at, w, s, w, n, _SUB)  # w = w - t
        at += n << 5
        left -= n
    return 0
