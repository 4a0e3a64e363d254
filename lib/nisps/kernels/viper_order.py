# The loops that need no rounding arithmetic: comparing, copying and converting.
# They take the same arguments as those of viper_floats.py.

import micropython
from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import ptr32

_MINIMUM = const(6)
_ABOVE = const(8)
_TO_INT = const(9)
_FROM_INT = const(10)
_ONE = const(0x3F800000)


@micropython.viper
def compare(a: int, b: int, d: int, x: ptr32, y: ptr32, out: ptr32, n: int, op: int) -> int:
    i = a >> 5
    j = b >> 5
    i_step = a & 1
    j_step = b & 1
    d_step = d & 1
    d >>= 5
    wants_smaller = 1 if op == _MINIMUM else 0
    wants_value = op - _ABOVE
    while n:
        a = i
        i = a + i_step
        a = x[a]
        b = j
        j = b + j_step
        b = y[b]
        if not a >> 23 & 255:
            a = a >> 31 << 31
        if not b >> 23 & 255:
            b = b >> 31 << 31
        # Among negatives the larger magnitude is the smaller. -0 is below 0, except to ABOVE.
        if (b if (a ^ b) >> 31 else b - a ^ a) >> 31 & 1 ^ wants_smaller:
            if not wants_value:
                a = _ONE if a ^ b and (a | b) >> 23 & 255 else 0
        else:
            a = b if wants_value else 0
        b = d
        d = b + d_step
        out[b] = a
        n -= 1
    return 0


@micropython.viper
def move(a: int, b: int, d: int, x: ptr32, y: ptr32, out: ptr32, n: int, op: int) -> int:
    a_step = a & 1
    d_step = d & 1
    a >>= 5
    b = d >> 5
    while n:
        out[b] = x[a]
        a += a_step
        b += d_step
        n -= 1
    return 0


@micropython.viper
def convert(a: int, b: int, d: int, x: ptr32, y: ptr32, out: ptr32, n: int, op: int) -> int:
    i = a >> 5
    i_step = a & 1
    d_step = d & 1
    d >>= 5
    magnitude = 0x3FFFFFFF
    magnitude += magnitude + 1
    fault = 0
    while n:
        a = x[i]
        negative = a >> 31 & 1
        if op == _TO_INT:
            b = 150 - (a >> 23 & 255)  # how many bits are below the point
            a = a & 0x7FFFFF | 0x800000
            if b > 24:
                a = 0
            elif b > 0:
                a = a + (1 << b - 1) - 1 + (a >> b & 1) >> b
            elif b > -8:
                a <<= 0 - b
            else:
                fault = 1
            a = 0 - a if negative else a
        elif op == _FROM_INT:
            if a:
                a = (0 - a if negative else a) & magnitude
                b = 156
                if not a:  # -2^31, whose magnitude does not fit
                    a = 1
                    b += 31
                while not a >> 24:
                    a <<= 7
                    b -= 7
                while not a >> 30:
                    a += a
                    b -= 1
                a = a >> 1 | a & 1
                a = negative << 31 | (b << 23) + (a + 31 + (a >> 6 & 1) >> 6)
        else:
            a = ((a & 255) + 127 & 255) << 23
        out[d] = a
        i += i_step
        d += d_step
        n -= 1
    return fault
