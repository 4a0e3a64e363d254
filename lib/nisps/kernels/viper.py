# The viper back end. It runs on any port that has viper, and it is the reference.

import micropython
from micropython import const

from .rows import each_row
from .viper_floats import add, divide, multiply, square_root
from .viper_order import compare, convert, move
from .viper_product import product
from .words import bound, uniform

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import object, ptr32

__all__ = ("FUSED", "SCRATCH", "bound", "run")

FUSED = False
SCRATCH = 0

_NEXT = const(1)
_START = const(2)
_MUL = const(3)
_DIV = const(4)
_SQRT = const(5)
_ABOVE = const(8)
_POWER_OF_TWO = const(11)
_UNIFORM = const(14)
_STOP_UNLESS = const(15)
_FORWARD = const(17)


@micropython.viper
def run(code: object, a: object, b: object, c: object, d: object) -> int:
    words = ptr32(code)
    at = words[_START]
    while words[at]:
        words[_NEXT] = at
        op = words[at] & 255
        if op == _STOP_UNLESS:
            if not words[words[at + 1]]:
                break
        elif op >= _FORWARD:
            if int(product(0, 0, code, a, b, c, d)):
                return 1
        else:
            if op < _MUL:
                loop = add
            elif op <= _SQRT:
                loop = multiply if op == _MUL else divide if op == _DIV else square_root
            elif op <= _POWER_OF_TWO:
                loop = compare if op <= _ABOVE else convert
            else:
                loop = uniform if op == _UNIFORM else move
            if int(each_row(loop, code, a, b, c, d)):
                return 1
        at += words[at] >> 8
    return 0
