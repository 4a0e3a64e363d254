# The viper back end. It runs on any port that has viper, and it is the reference.

import micropython
from micropython import const

from .rows import buffer_of, each_row
from .viper_floats import add, divide, multiply, square_root
from .viper_order import compare, convert, move
from .viper_updates import adam, rmsprop, sgd
from .words import bound, uniform

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import object, ptr32

__all__ = ("FUSED", "SCRATCH", "adam", "bound", "rmsprop", "run", "sgd")

FUSED = False
SCRATCH = const(32)

_ROWS = const(0)
_NEXT = const(1)
_START = const(2)
_TERMS = const(8 << 5 | 1)  # the scratch words, as an operand
_ADD = const(1)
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
            if int(product(code, a, b, c, d)):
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


@micropython.viper
def product(code: object, a: object, b: object, c: object, d: object) -> int:
    # out[i][j] = start[j] + sum over k of x[i][k] * y[k][j]. The loops run along whichever of
    # k and j has its words side by side, and either way each sum grows in ascending k.
    words = ptr32(code)
    at = words[_NEXT]
    rows = (words[at + 1] >> 1) * (words[_ROWS] if words[at + 1] & 1 else 1)
    cols = words[at + 2] >> 1
    depth = (words[at + 9] >> 1) * (words[_ROWS] if words[at + 9] & 1 else 1)
    to = words[at + 3]
    x_row = words[at + 5]
    start = words[at + 12]
    out = buffer_of(to, code, a, b, c, d)
    x = buffer_of(x_row, code, a, b, c, d)
    y = buffer_of(words[at + 7], code, a, b, c, d)
    starts = buffer_of(start, code, a, b, c, d)
    along_k = words[at] & 255 == _FORWARD
    runs = cols if along_k else depth
    length = depth if along_k else cols
    y_pitch = words[at + 8 if along_k else at + 11] << 5
    fault = 0
    while rows:
        move(start, 0, to, starts, 0, out, cols, 0)
        for which in range(runs):
            if along_k:
                i = x_row
                o = to + (which << 5) - 1
            else:
                i = x_row + (which * words[at + 10] << 5) - 1
                o = to
            j = words[at + 7] + which * y_pitch
            left = length
            while left:
                n = left if left < SCRATCH else SCRATCH
                fault |= int(multiply(i, j, _TERMS, x, y, code, n, 0))
                fault |= int(add(o, _TERMS, o, out, code, out, n, _ADD))
                i += (i & 1) * n << 5
                o += (o & 1) * n << 5
                j += n << 5
                left -= n
        to += words[at + 4] << 5
        x_row += words[at + 6] << 5
        rows -= 1
    return fault
