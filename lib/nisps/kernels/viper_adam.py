# Adam's per-weight update in viper, which calls the float loops a block at a time.
# `s` is the settings, laid out as update.py says; its tail is room for the blocks.

import micropython
from micropython import const

from .viper_floats import add, divide, multiply, square_root

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import object, ptr32

_ADD = const(1)
_SUB = const(2)

_COUNT = const(0)
_BLOCK = const(48)
# Operands of the loops.
_KEEP_SQUARE = const(2 << 5)
_MIX_SQUARE = const(3 << 5)
_RATE = const(4 << 5)
_ROOT_CORRECTION = const(5 << 5)
_KEEP = const(6 << 5)
_MIX = const(7 << 5)
_EPSILON = const(8 << 5)
_T = const(16 << 5 | 1)
_U = const(16 + _BLOCK << 5 | 1)


@micropython.viper
def adam(s: object, w: object, g: object, moments: object) -> int:
    left = ptr32(s)[_COUNT]
    at = 1
    v_at = left << 5 | 1  # all of m, then all of v
    while left:
        n = left if left < _BLOCK else _BLOCK
        multiply(_KEEP, at, at, s, moments, moments, n, 0)  # m = 0.9 * m + 0.1 * g
        multiply(_MIX, at, _T, s, g, s, n, 0)
        add(at, _T, at, moments, s, moments, n, _ADD)
        multiply(_KEEP_SQUARE, v_at, v_at, s, moments, moments, n, 0)  # v = 0.999 * v + ...
        multiply(_MIX_SQUARE, at, _T, s, g, s, n, 0)  # ... (0.001 * g) * g
        multiply(_T, at, _T, s, g, s, n, 0)
        add(v_at, _T, v_at, moments, s, moments, n, _ADD)
        square_root(v_at, 0, _U, moments, moments, s, n, 0)  # u = sqrt(v) * correction + 1e-8
        multiply(_U, _ROOT_CORRECTION, _U, s, s, s, n, 0)
        add(_U, _EPSILON, _U, s, s, s, n, _ADD)
        multiply(_RATE, at, _T, s, moments, s, n, 0)  # w = w - corrected rate * m / u
        divide(_T, _U, _T, s, s, s, n, 0)
        add(at, _T, at, w, s, w, n, _SUB)
        at += n << 5
        v_at += n << 5
        left -= n
    return 0
