# RMSProp's per-weight update in viper, which calls the float loops a block at a time.
# `s` is the settings, laid out as update.py says; its tail is room for the blocks.

import micropython
from micropython import const

from .viper_floats import add, divide, multiply, square_root
from .viper_order import compare

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import object, ptr32

_ADD = const(1)
_SUB = const(2)
_MINIMUM = const(6)
_MAXIMUM = const(7)

_COUNT = const(0)
_GRADIENT_BOUND = const(1)
_UNDER_EIGHT = const(129)
_BLOCK = const(48)
# Operands of the loops.
_LOW = const(2 << 5)
_HIGH = const(3 << 5)
_RATE = const(4 << 5)
_MAX_RATE = const(5 << 5)
_KEEP = const(6 << 5)
_MIX = const(7 << 5)
_EPSILON = const(8 << 5)
_T = const(16 << 5 | 1)
_U = const(16 + _BLOCK << 5 | 1)


@micropython.viper
def rmsprop(s: object, w: object, gradients: object, v: object) -> int:
    left = ptr32(s)[_COUNT]
    at = 1
    while left:
        n = left if left < _BLOCK else _BLOCK
        g = gradients
        g_at = at
        if ptr32(s)[_GRADIENT_BOUND] > _UNDER_EIGHT:
            compare(at, _LOW, _U, g, s, s, n, _MAXIMUM)  # g = clamp(g, -10, 10)
            compare(_U, _HIGH, _U, s, s, s, n, _MINIMUM)
            g = s
            g_at = _U
        # v cannot pass its cap of 1e6: it moves towards g * g, which is at most 100.
        multiply(_KEEP, at, at, s, v, v, n, 0)  # v = 0.9 * v + (0.1 * g) * g
        multiply(_MIX, g_at, _T, s, g, s, n, 0)
        multiply(_T, g_at, _T, s, g, s, n, 0)
        add(at, _T, at, v, s, v, n, _ADD)
        square_root(at, 0, _T, v, v, s, n, 0)  # t = min(rate / (sqrt(v) + 1e-6), max_rate)
        add(_T, _EPSILON, _T, s, s, s, n, _ADD)
        divide(_RATE, _T, _T, s, s, s, n, 0)
        compare(_T, _MAX_RATE, _T, s, s, s, n, _MINIMUM)
        multiply(_T, g_at, _T, s, g, s, n, 0)  # w = w - t * g
        add(at, _T, at, w, s, w, n, _SUB)
        at += n << 5
        left -= n
    return 0
