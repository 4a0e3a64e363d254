# SGD's per-weight update. update.py lays out the settings.

import micropython
from nisps.kernels.update import COUNT, FIRST, RATE

from .float32 import pack, unpack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import object, ptr32


@micropython.viper
def sgd(settings: object, weights: object, gradients: object, moments: object) -> int:
    return int(_update(0, 0, settings, weights, gradients, moments))


@micropython.viper
def _update(a: int, b: int, s: ptr32, weights: ptr32, gradients: ptr32, moments: ptr32) -> int:
    # a and b are parameters only so as to get viper's two registers.
    rate = unpack(s[RATE])
    for i in range(s[FIRST], s[FIRST] + s[COUNT]):
        weights[i] = pack(unpack(weights[i]) - rate * unpack(gradients[i]))
    return 0
