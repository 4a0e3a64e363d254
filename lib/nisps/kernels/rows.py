# Feeds one instruction of a program to a viper loop, a row at a time.

import micropython
from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import object, ptr32

_ROWS = const(0)
_NEXT = const(1)
_GATHER = const(13)


@micropython.viper
def buffer_of(operand: int, code: object, a: object, b: object, c: object, d: object) -> object:
    if operand & 16:
        return code
    if operand & 8:
        return d if operand & 4 else c
    return b if operand & 4 else a


@micropython.viper
def each_row(loop: object, code: object, a: object, b: object, c: object, d: object) -> int:
    words = ptr32(code)
    at = words[_NEXT]
    op = words[at] & 255
    rows = (words[at + 1] >> 1) * (words[_ROWS] if words[at + 1] & 1 else 1)
    cols = (words[at + 2] >> 1) * (words[_ROWS] if words[at + 2] & 1 else 1)
    to = words[at + 3]
    i = words[at + 4]
    j = words[at + 5]
    out = buffer_of(to, code, a, b, c, d)
    x = out if not (i ^ to) & 28 else buffer_of(i, code, a, b, c, d)
    y = out if not (j ^ to) & 28 else buffer_of(j, code, a, b, c, d)
    fault = 0
    while True:
        if op == _GATHER:
            i = words[at + 4] + (ptr32(y)[j >> 5] * words[at + 7] << 5)
        fault |= int(loop(i, j, to, x, y, out, cols, op))
        rows -= 1
        if not rows:  # and an instruction of one row may have no pitches
            return fault
        to += words[at + 6] << 5
        i += words[at + 7] << 5
        j += words[at + 8] << 5
