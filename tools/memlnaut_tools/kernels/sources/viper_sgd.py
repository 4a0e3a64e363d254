# SGD's per-weight update. update.py lays out the settings.

import micropython
from micropython import const
from nisps.kernels.update import COUNT, RATE

from .float32 import pack, unpack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import object, ptr32

_FIRST = const(14)


@micropython.viper
def sgd(settings: object, weights: object, gradients: object, moments: object) -> int:
    return int(_update(0, 0, settings, weights, gradients, moments))


@micropython.viper
def _update(a: int, b: int, s: ptr32, weights: ptr32, gradients: ptr32, moments: ptr32) -> int:
    # a and b are parameters only so as to get viper's two registers.
    rate = unpack(s[RATE])
    for i in range(s[_FIRST], s[_FIRST] + s[COUNT]):
        weights[i] = pack(unpack(weights[i]) - rate * unpack(gradients[i]))
    return 0
