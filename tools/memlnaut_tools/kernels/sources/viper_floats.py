# The loops that round: out[d] = x[a] (op) y[b], n times. The operands a, b and d are
# `offset << 5 | step`, where a step of 0 stays on one word. A loop returns nonzero if it stored an
# infinity, which also stands for NaN.

import micropython
from nisps.kernels.instructions import DIV, MUL, SQRT, SUB

from .float32 import pack, sqrt, unpack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import ptr32


@micropython.viper
def arithmetic(a: int, b: int, d: int, x: ptr32, y: ptr32, out: ptr32, n: int, op: int) -> int:
    i = a >> 5
    j = b >> 5
    i_step = a & 1
    j_step = b & 1
    d_step = d & 1
    d >>= 5
    negate = (1 if op == SUB else 0) << 31
    fault = 0
    while n:
        p = unpack(x[i])
        if not op - SQRT:
            a = pack(sqrt(p))
        else:
            q = unpack(y[j] ^ negate)
            if not op - MUL:
                a = pack(p * q)
            elif not op - DIV:
                a = pack(p / q)
            else:
                a = pack(p + q)
        fault |= (a >> 23 & 255) + 1 >> 8
        b = d
        d = b + d_step
        out[b] = a
        a = i
        i = a + i_step
        a = j
        j = a + j_step
        n -= 1
    return fault
