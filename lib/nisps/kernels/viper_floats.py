# IEEE-754 single arithmetic on bit patterns, rounded to nearest even. Values under 2^-126 are 0.
#
# Viper cannot inline, so each operation is a loop: out[d] = x[a] (op) y[b], n times. The operands
# a, b and d are `offset << 5 | step`, where a step of 0 stays on one word. A loop returns nonzero
# if it stored an infinity, which also stands for NaN. Only the first two locals live in
# registers, so a and b go on to hold the values, and indices pass through them. A test such as
# `p - q >> 31` is half the price of `p < q`.
#
# Words are 32 bits wide on the board and 64 on unix: every value that is compared or shifted
# right stays under 2^31, and a product that may pass that is masked.

import micropython
from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import ptr32

_SUB = const(2)
_HIDDEN = const(0x800000)
_FRACTION = const(0x7FFFFF)
_LOW_30 = const(0x3FFFFFFF)


@micropython.viper
def add(a: int, b: int, d: int, x: ptr32, y: ptr32, out: ptr32, n: int, op: int) -> int:
    i = a >> 5
    j = b >> 5
    i_step = a & 1
    j_step = b & 1
    d_step = d & 1
    d >>= 5
    negate = (1 if op == _SUB else 0) << 31
    magnitude = _LOW_30
    magnitude += magnitude + 1
    fraction = _FRACTION
    fault = 0
    while n:
        a = i
        i = a + i_step
        a = x[a]
        b = j
        j = b + j_step
        b = y[b] ^ negate
        if (a & magnitude) - (b & magnitude) >> 31:
            larger = b
            b = a
            a = larger
        exponent = a >> 23 & 255
        if exponent + 1 & 254:
            shift = 0 - (b >> 23 & 255) + exponent
            if b >> 23 & 255 and shift - 26 >> 31:
                # Six guard bits, the last of which remembers whatever is shifted out.
                sign = a >> 31 << 31
                opposed = (a ^ b) >> 31
                a = (a & fraction | _HIDDEN) << 6
                b = (b & fraction | _HIDDEN) << 6
                b = b >> shift | 1 if b >> shift << shift ^ b else b >> shift
                if opposed:
                    a -= b
                    b = exponent - 1
                    if a:
                        while not a >> 29:
                            a += a
                            b -= 1
                    else:
                        sign = 0
                        b = -1
                else:
                    a += b
                    b = exponent - 1
                    if a >> 30:
                        a = a & 1 | a >> 1
                        b += 1
                a = (a >> 6 & 1) + a + 31 >> 6
                if not (252 - b | b) >> 31:
                    a = (b << 23) + a | sign
                elif b < 0:
                    a = sign
                elif b + (a >> 24) > 253:
                    fault = 1
                    a = magnitude - fraction | sign
                else:
                    a = (b << 23) + a | sign
        elif exponent:
            fault = 1
        else:
            a = (a & b) >> 31 << 31
        b = d
        d = b + d_step
        out[b] = a
        n -= 1
    return fault


@micropython.viper
def multiply(a: int, b: int, d: int, x: ptr32, y: ptr32, out: ptr32, n: int, op: int) -> int:
    i = a >> 5
    j = b >> 5
    i_step = a & 1
    j_step = b & 1
    d_step = d & 1
    d >>= 5
    fraction = _FRACTION
    infinity = 255
    infinity <<= 23
    fault = 0
    while n:
        a = i
        i = a + i_step
        a = x[a]
        b = j
        j = b + j_step
        b = y[b]
        sign = (a ^ b) >> 31 << 31
        if (a >> 23) + 1 & 254 and (b >> 23) + 1 & 254:
            exponent = (a >> 23 & 255) + (b >> 23 & 255) - 128
            a = a & fraction | _HIDDEN
            b = b & fraction | _HIDDEN
            # The top 31 bits of the 48-bit product, from three products that fit a word.
            low = (a & 127) * b
            a >>= 7
            middle = (b & 1023) * a + (low >> 7)
            a = (b >> 10) * a + (middle >> 10)
            b = exponent
            if a >> 30:
                a = a & 1 | a >> 1
                b += 1
            a += 32
            if not a & 63 and not middle & 1023 and not low & 127:
                a &= -128
            a >>= 6
            if not (252 - b | b) >> 31:
                a = (b << 23) + a | sign
            elif b < 0:
                a = sign
            elif b + (a >> 24) > 253:
                fault = 1
                a = infinity | sign
            else:
                a = (b << 23) + a | sign
        elif a & infinity == infinity or b & infinity == infinity:
            fault = 1
            a = infinity | sign
        else:
            a = sign
        b = d
        d = b + d_step
        out[b] = a
        n -= 1
    return fault


@micropython.viper
def divide(a: int, b: int, d: int, x: ptr32, y: ptr32, out: ptr32, n: int, op: int) -> int:
    i = a >> 5
    j = b >> 5
    i_step = a & 1
    j_step = b & 1
    d_step = d & 1
    d >>= 5
    fraction = _FRACTION
    infinity = 255
    infinity <<= 23
    fault = 0
    while n:
        a = i
        i = a + i_step
        a = x[a]
        b = j
        j = b + j_step
        b = y[b]
        sign = (a ^ b) >> 31 << 31
        if (a >> 23) + 1 & 254 and (b >> 23) + 1 & 254:
            exponent = (a >> 23 & 255) - (b >> 23 & 255) + 126
            a = a & fraction | _HIDDEN
            b = b & fraction | _HIDDEN
            if a - b >> 31:
                a += a
                exponent -= 1
            # Long division, twelve bits at a time, by a reciprocal that errs on the low side.
            reciprocal = 0x20000000 // ((b >> 9) + 1)
            high = (a >> 9) * reciprocal >> 17
            a = (a << 12) - b * high & _LOW_30
            low = (a >> 10) * reciprocal >> 16
            a = ((a << 12) - b * low & _LOW_30) - b
            while not a >> 31:
                a -= b
                low += 1
            a = (high << 12) + low + 1 >> 1  # a quotient is never a tie
            b = exponent
            if not (253 - b | b) >> 31:
                a = (b << 23) + a | sign
            elif b < 0:
                a = sign
            else:
                fault = 1
                a = infinity | sign
        elif a & infinity == infinity or not (b >> 23) + 1 & 254:
            fault = 1
            a = infinity | sign
        else:
            a = sign
        b = d
        d = b + d_step
        out[b] = a
        n -= 1
    return fault


@micropython.viper
def square_root(a: int, b: int, d: int, x: ptr32, y: ptr32, out: ptr32, n: int, op: int) -> int:
    i = a >> 5
    i_step = a & 1
    d_step = d & 1
    d >>= 5
    fault = 0
    while n:
        a = i
        i = a + i_step
        a = x[a]
        exponent = a >> 23 & 255
        if not exponent:
            a = a >> 31 << 31
        elif a >> 31 or not exponent - 255:
            fault = 1
            a = (exponent | 255) << 23
        else:
            # A parabola, then Newton steps to 15 bits and to 24, then the remainder rounds.
            a = (a & _FRACTION | _HIDDEN) << 6 - (exponent & 1)
            b = a >> 16
            b = 8497 + (b * (34472 - (b * 647 >> 10)) >> 14)
            b = b + a // b >> 1
            a = (a - b * b) << 8
            low = a // b
            a = (a - low * b << 10) - low * low
            b = (b << 9) + low
            a = ((exponent + 125 >> 1) << 23) + b + ((b - a) >> 31 & 1)
        b = d
        d = b + d_step
        out[b] = a
        n -= 1
    return fault
