# Adam's per-weight update. update.py lays out the settings.

import micropython
from micropython import const
from nisps.kernels.update import CONSTANTS, COUNT, FIRST, LENGTH, RATE, SECOND

from .float32 import pack, sqrt, unpack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import object, ptr32

_KEEP_SQUARE = const(CONSTANTS)
_MIX_SQUARE = const(CONSTANTS + 1)
_KEEP = const(CONSTANTS + 4)
_MIX = const(CONSTANTS + 5)
_EPSILON = const(CONSTANTS + 6)


@micropython.viper
def adam(settings: object, weights: object, gradients: object, moments: object) -> int:
    return int(_update(0, 0, settings, weights, gradients, moments))


@micropython.viper
def _update(a: int, b: int, s: ptr32, weights: ptr32, gradients: ptr32, moments: ptr32) -> int:
    # a and b are parameters only so as to get viper's two registers.
    rate = unpack(s[RATE])  # already divided by 1 - 0.9^t
    correction = abs(unpack(s[SECOND]))  # 1 / sqrt(1 - 0.999^t)
    keep = abs(unpack(s[_KEEP]))  # 0.9
    mix = abs(unpack(s[_MIX]))  # 0.1
    keep_square = abs(unpack(s[_KEEP_SQUARE]))  # 0.999
    mix_square = abs(unpack(s[_MIX_SQUARE]))  # 0.001
    epsilon = abs(unpack(s[_EPSILON]))  # 1e-8
    length = s[LENGTH]  # the moments are all of m, then all of v
    for i in range(s[FIRST], s[FIRST] + s[COUNT]):
        g = unpack(gradients[i])
        m = keep * unpack(moments[i]) + mix * g
        moments[i] = pack(m)
        v = keep_square * abs(unpack(moments[length + i])) + mix_square * g * g
        moments[length + i] = pack(v)
        weights[i] = pack(unpack(weights[i]) - rate * m / (sqrt(v) * correction + epsilon))
    return 0
