# Generated from tools/memlnaut_tools/kernels/sources/viper_floats.py.
# Do not edit: change that file, and run `make kernels`.
# A line that starts `# ---` is a formula from there. The lines after it work it out on ints, as
# float32.py in the same folder explains: `a` is a float's size, and `b` its power.
#
# The loops that round: out[d] = x[a] (op) y[b], n times. The operands a, b and d are
# `offset << 5 | step`, where a step of 0 stays on one word. A loop returns nonzero if it stored an
# infinity, which also stands for NaN.

import micropython
from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import ptr32

_DIV = const(4)
_MUL = const(3)
_SQRT = const(5)
_SUB = const(2)
_HIDDEN = const(0x800000)
_LOW_30 = const(0x3FFFFFFF)
_ZERO = const(-1024 - 1)
_INFINITE = const(3072 + 254)


@micropython.viper
def arithmetic(a: int, b: int, d: int, x: ptr32, y: ptr32, out: ptr32, n: int, op: int) -> int:
    i = a >> 5
    j = b >> 5
    i_step = a & 1
    j_step = b & 1
    d_step = d & 1
    d >>= 5
    negate = (1 if op == _SUB else 0) << 31
    fault = 0
    while n:
        # --- p = unpack(x[i])
        a = x[i]
        sign1 = a >> 31 & 1
        b = (a >> 23 & 255) - 1
        a = a & _HIDDEN - 1 | _HIDDEN
        if (253 - b | b) >> 31:
            a = _HIDDEN
            b = (b >> 31 & _ZERO - _INFINITE) + _INFINITE
        p_sign = sign1
        p_size = a
        p_power = b
        if not op - _SQRT:
            # --- a = pack(sqrt(p))
            a = p_size
            b = p_power
            # sqrt(p)
            if p_sign:
                if not b >> 31:
                    b = _INFINITE
            power = b + 126 >> 1
            a = a << (b & 1) << 5
            b = a >> 16
            b = ((34472 - (b * 647 >> 10)) * b >> 14) + 8497
            b = a // b + b >> 1
            a = a - b * b << 8
            low = a // b
            a = (a - b * low << 10) - low * low
            b = (b << 9) + low
            a = b - (b - a >> 31)
            b = power
            if (253 - b | b) >> 31:
                a = _HIDDEN
                b = (b >> 31 & _ZERO - _INFINITE) + _INFINITE
            if p_sign:
                b += 256
            a += b << 23
        else:
            # --- q = unpack(y[j] ^ negate)
            a = y[j] ^ negate
            sign1 = a >> 31 & 1
            b = (a >> 23 & 255) - 1
            a = a & _HIDDEN - 1 | _HIDDEN
            if (253 - b | b) >> 31:
                a = _HIDDEN
                b = (b >> 31 & _ZERO - _INFINITE) + _INFINITE
            q_sign = sign1
            q_size = a
            q_power = b
            if not op - _MUL:
                # --- a = pack(p * q)
                a = q_size
                b = q_power
                # p * q
                power = b + p_power
                b = p_size
                inexact = -(a * b & 262143) >> 31
                low = (a & 63) * b >> 6
                a >>= 6
                a = ((b & 4095) * a + low >> 12) + (b >> 12) * a
                if a >> 29:
                    b = power - 125
                else:
                    b = power - 126
                    a <<= 1
                a = ((a >> 6 | inexact) & 1) + a + 31 >> 6
                if a >> 24:
                    a >>= 1
                    b += (b >> 31) + 1
                if (253 - b | b) >> 31:
                    a = _HIDDEN
                    b = (b >> 31 & _ZERO - _INFINITE) + _INFINITE
                if q_sign ^ p_sign:
                    b += 256
                a += b << 23
            elif not op - _DIV:
                # --- a = pack(p / q)
                a = p_size
                b = p_power
                # p / q
                power = b - q_power + 126
                if q_power >> 8:
                    power = _INFINITE
                b = q_size
                if a - b >> 31:
                    a <<= 1
                    power -= 1
                reciprocal = 536870912 // ((b >> 9) + 1)
                high = (a >> 9) * reciprocal >> 17
                a = (a << 12) - b * high & _LOW_30
                low = (a >> 10) * reciprocal >> 16
                a = ((a << 12) - b * low & _LOW_30) - b
                while not a >> 31:
                    a -= b
                    low += 1
                a = (high << 12) + low + 1 >> 1
                b = power
                if (253 - b | b) >> 31:
                    a = _HIDDEN
                    b = (b >> 31 & _ZERO - _INFINITE) + _INFINITE
                if q_sign ^ p_sign:
                    b += 256
                a += b << 23
            else:
                # --- a = pack(p + q)
                a = q_size
                b = q_power
                opposed = q_sign ^ p_sign
                sign1 = q_sign
                # p + q
                shift = b - p_power
                if shift >> 31:
                    shift = 0 - shift
                    power = p_power
                    b = a
                    a = p_size
                    if opposed:
                        sign1 ^= 1
                else:
                    power = b
                    b = p_size
                if shift >> 5:
                    b = power
                else:
                    b <<= 5
                    b = (b - 1 >> shift) + 1 + (b >> shift)
                    if opposed:
                        a = (a << 6) - b
                        b = power
                        if (a + 16 >> 29) - 1:
                            if a >> 31:
                                a = 0 - a
                                sign1 ^= 1
                            elif not a:
                                a = _HIDDEN << 6
                                b -= 1024
                                sign1 = 0
                            while not a + 16 >> 29:
                                a <<= 1
                                b -= 1
                            if (253 - b | b) >> 31:
                                a = _HIDDEN << 6
                                b = (b >> 31 & _ZERO - _INFINITE) + _INFINITE
                    else:
                        a = (a << 6) + b
                        b = power
                        if a + 32 >> 30:
                            a = a & 1 | a >> 1
                            b += 1
                            if (253 - b | b) >> 31:
                                a = _HIDDEN << 6
                                b = (b >> 31 & _ZERO - _INFINITE) + _INFINITE
                    a = (a >> 6 & 1) + a + 31 >> 6
                if sign1:
                    b += 256
                a += b << 23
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
