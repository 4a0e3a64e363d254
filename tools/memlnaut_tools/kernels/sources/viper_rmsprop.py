# RMSProp's per-weight update. update.py lays out the settings.

import micropython
from micropython import const
from nisps.kernels.update import CONSTANTS, COUNT, FIRST, RATE, SECOND

from .float32 import cap, clamp, pack, sqrt, unpack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import object, ptr32

_MAX_GRADIENT = const(CONSTANTS + 1)
_KEEP = const(CONSTANTS + 4)
_MIX = const(CONSTANTS + 5)
_EPSILON = const(CONSTANTS + 6)


@micropython.viper
def rmsprop(settings: object, weights: object, gradients: object, moments: object) -> int:
    return int(_update(0, 0, settings, weights, gradients, moments))


@micropython.viper
def _update(a: int, b: int, s: ptr32, weights: ptr32, gradients: ptr32, moments: ptr32) -> int:
    # a and b are parameters only so as to get viper's two registers.
    rate = unpack(s[RATE])
    max_rate = abs(unpack(s[SECOND]))
    max_gradient = abs(unpack(s[_MAX_GRADIENT]))  # 10
    keep = abs(unpack(s[_KEEP]))  # 0.9
    mix = abs(unpack(s[_MIX]))  # 0.1
    epsilon = abs(unpack(s[_EPSILON]))  # 1e-6
    for i in range(s[FIRST], s[FIRST] + s[COUNT]):
        g = clamp(unpack(gradients[i]), max_gradient)
        # v cannot pass its cap of 1e6: it moves towards g * g, which is at most 100.
        v = keep * abs(unpack(moments[i])) + mix * g * g
        moments[i] = pack(v)
        weights[i] = pack(unpack(weights[i]) - cap(rate / (sqrt(v) + epsilon), max_rate) * g)
    return 0
