# IEEE-754 single arithmetic on bit patterns, rounded to nearest even. Values under 2^-126 are 0.
#
# Viper cannot inline, so each operation is a loop: out[d] = x[a] (op) y[b], n times. The operands
# a, b and d are `offset << 5 | step`, where a step of 0 stays on one word. A loop returns nonzero
# if it stored an infinity, which also stands for NaN. Only the first two locals live in
# registers, so a and b go on to hold the values.
#
# Words are 32 bits wide on the board and 64 on unix: every value that is compared or shifted
# right stays under 2^31, and a product that may pass that is masked.

import micropython
from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import ptr32, uint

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
        a = x[i]
        b = y[j] ^ negate
        if a & magnitude < b & magnitude:
            larger = b
            b = a
        else:
            larger = a
        exponent = larger >> 23 & 255
        shift = exponent - (b >> 23 & 255)
        if not exponent + 1 & 254:
            if exponent:
                fault = 1
            else:
                larger = (larger & b) >> 31 << 31
        elif shift < 26 and shift - exponent:
            # Six guard bits, the last of which remembers whatever is shifted out.
            opposed = (larger ^ b) >> 31
            b = (b & fraction | _HIDDEN) << 6
            a = b >> shift
            b = a | 1 if b - (a << shift) else a
            a = (larger & fraction | _HIDDEN) << 6
            if opposed:
                a -= b
                if a:
                    while not a >> 29:
                        a += a
                        exponent -= 1
                else:
                    larger = exponent = 0
            else:
                a += b
                if a >> 30:
                    a = a >> 1 | a & 1
                    exponent += 1
            larger = larger >> 31 << 31
            a = a + 31 + (a >> 6 & 1) >> 6
            if uint(exponent - 1) < uint(253):
                larger |= (exponent - 1 << 23) + a
            elif exponent > 0:
                if exponent + (a >> 24) > 254:
                    fault = 1
                    larger |= magnitude - fraction
                else:
                    larger |= (exponent - 1 << 23) + a
        out[d] = larger
        i += i_step
        j += j_step
        d += d_step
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
        a = x[i]
        b = y[j]
        result = (a ^ b) >> 31 << 31
        first = a >> 23 & 255
        second = b >> 23 & 255
        if first + 1 & 254 and second + 1 & 254:
            exponent = first + second - 128
            first = a & fraction | _HIDDEN
            b = b & fraction | _HIDDEN
            # The top 31 bits of the 48-bit product, from three products that fit a word.
            a = first >> 7
            a = a * (b >> 10) + (a * (b & 1023) + ((first & 127) * b >> 7) >> 10)
            if a >> 30:
                a = a >> 1 | a & 1
                exponent += 1
            a += 32
            if not a & 63 and not first * b & 0x1FFFF:
                a = a >> 7 << 7
            if uint(exponent) < uint(253):
                result |= (exponent << 23) + (a >> 6)
            elif exponent > 0:
                if exponent + (a >> 30) > 253:
                    fault = 1
                    result |= infinity
                else:
                    result |= (exponent << 23) + (a >> 6)
        elif first == 255 or second == 255:
            fault = 1
            result |= infinity
        out[d] = result
        i += i_step
        j += j_step
        d += d_step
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
    infinity = 255
    infinity <<= 23
    fault = 0
    while n:
        a = x[i]
        b = y[j]
        result = (a ^ b) >> 31 << 31
        first = a >> 23 & 255
        second = b >> 23 & 255
        if first + 1 & 254 and second + 1 & 254:
            exponent = first - second + 126
            a = a & _FRACTION | _HIDDEN
            b = b & _FRACTION | _HIDDEN
            if a < b:
                a += a
                exponent -= 1
            # Long division, twelve bits at a time, by a reciprocal that errs on the low side.
            reciprocal = 0x20000000 // ((b >> 9) + 1)
            first = (a >> 9) * reciprocal >> 17
            a = (a << 12) - first * b & _LOW_30
            second = (a >> 10) * reciprocal >> 16
            a = (a << 12) - second * b & _LOW_30
            while a >= b:
                a -= b
                second += 1
            a = (first << 12) + second + 1 >> 1  # a quotient is never a tie
            if uint(exponent) < uint(254):
                result |= (exponent << 23) + a
            elif exponent > 0:
                fault = 1
                result |= infinity
        elif first == 255 or not second + 1 & 254:
            fault = 1
            result |= infinity
        out[d] = result
        i += i_step
        j += j_step
        d += d_step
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
        a = x[i]
        exponent = a >> 23 & 255
        if not exponent:
            a = a >> 31 << 31
        elif a >> 31 or exponent == 255:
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
        out[d] = a
        i += i_step
        d += d_step
        n -= 1
    return fault
