# Matrix products: out[row][col] = start[row][col] + the sum over k of x[row][k] * y[k][col].

import micropython
from micropython import const
from nisps.kernels.code import FAULT, HEIGHT, OPERANDS, ROWS, WIDTH

from .float32 import pack, unpack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import object, ptr32

# The instruction's words.
_OUT = const(OPERANDS)
_X = const(OPERANDS + 1)
_Y = const(OPERANDS + 2)
_START = const(OPERANDS + 3)
_DEPTH = const(OPERANDS + 4)
_OUT_DOWN = const(OPERANDS + 5)
_X_DOWN = const(OPERANDS + 6)
_X_ALONG = const(OPERANDS + 7)
_Y_ACROSS = const(OPERANDS + 8)
_Y_ALONG = const(OPERANDS + 9)
_START_DOWN = const(OPERANDS + 10)


@micropython.viper
def product(table: object, code: object, at: int) -> int:
    return int(_product(0, 0, table, code, at))


@micropython.viper
def _product(a: int, b: int, table: object, words: ptr32, at: int) -> int:
    # a and b are parameters only so as to get viper's two registers.
    rows = (words[at + HEIGHT] >> 1) * (words[ROWS] if words[at + HEIGHT] & 1 else 1)
    cols = (words[at + WIDTH] >> 1) * (words[ROWS] if words[at + WIDTH] & 1 else 1)
    depth = (words[at + _DEPTH] >> 1) * (words[ROWS] if words[at + _DEPTH] & 1 else 1)
    out = ptr32(table[words[at + _OUT] >> 1 & 127])
    x = ptr32(table[words[at + _X] >> 1 & 127])
    y = ptr32(table[words[at + _Y] >> 1 & 127])
    start = ptr32(table[words[at + _START] >> 1 & 127])
    i_step = words[at + _X_ALONG]
    j_step = words[at + _Y_ALONG]
    for row in range(rows):
        for col in range(cols):
            i = row * words[at + _X_DOWN] + (words[at + _X] >> 8)
            j = col * words[at + _Y_ACROSS] + (words[at + _Y] >> 8)
            b = words[at + _START]
            b = (b & 1) * col + (b >> 8) + row * words[at + _START_DOWN]
            total = unpack(start[b])
            left = depth
            while left:
                b = i
                i = b + i_step
                factor = unpack(x[b])
                b = j
                j = b + j_step
                total = total + factor * unpack(y[b])
                left -= 1
            a = pack(total)
            if a >> 23 & 255 == 255:
                return FAULT
            out[row * words[at + _OUT_DOWN] + (words[at + _OUT] >> 8) + col] = a
    return 0
