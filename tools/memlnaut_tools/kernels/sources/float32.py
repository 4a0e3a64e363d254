# IEEE-754 single arithmetic on ints, rounded to nearest even, for inlining into viper.
#
# An unpacked float is a sign (0 or 1), a size from 2^23 to under 2^24, and a power: the exponent
# field less one. A power far below 0 is zero, as is anything under 2^-126 before it is rounded.
# One far above 253 is infinity, which also stands for NaN.
#
# Viper keeps only a function's first two locals in registers. They are `a` and `b`, and each
# operation takes a size and a power in them and leaves its result there. Signs are worked out by
# the generator, which drops whatever an `if` on a sign that it knows rules out.
#
# Words are 32 bits wide on a board and 64 on unix: whatever is compared or shifted right stays
# under 2^31, and a product that may pass that is masked. `p - q >> 31` is cheaper than `p < q`.

from micropython import const

_HIDDEN = const(0x800000)
_LOW_30 = const(0x3FFFFFFF)
# Powers that pack as they are, modulo 2^32. Their sum is infinite, as 0 * infinity must be.
_ZERO = const(-1024 - 1)
_INFINITE = const(3072 + 254)


def limit(a: int, b: int, least_size: int) -> tuple[int, int]:
    if (253 - b | b) >> 31:
        a = least_size
        b = (b >> 31 & _ZERO - _INFINITE) + _INFINITE
    return a, b


def unpack(a: int, b: int) -> tuple[int, int]:
    b = (a >> 23 & 255) - 1
    a = a & _HIDDEN - 1 | _HIDDEN
    a, b = limit(a, b, _HIDDEN)
    return a, b


def pack(a: int, b: int, sign: int) -> tuple[int, int]:
    if sign:
        b += 256
    a += b << 23
    return a, b


def round_off(a: int, b: int, odd: int) -> tuple[int, int]:
    # Drops six guard bits. A half goes up if the last bit of `odd` is set.
    a = (odd & 1) + a + 31 >> 6
    return a, b


def multiply(a: int, b: int, y_size: int, y_power: int) -> tuple[int, int]:
    power = b + y_power
    b = y_size
    # The top 30 bits of the 48, from three products that fit a word, and whether more are set.
    inexact = -(a * b & 0x3FFFF) >> 31
    low = (a & 63) * b >> 6
    a >>= 6
    a = ((b & 4095) * a + low >> 12) + (b >> 12) * a
    if a >> 29:
        b = power - 125
    else:
        b = power - 126
        a <<= 1
    a, b = round_off(a, b, a >> 6 | inexact)
    if a >> 24:
        a >>= 1
        b += (b >> 31) + 1  # what was under 2^-126 stays so
    a, b = limit(a, b, _HIDDEN)
    return a, b


def add(a: int, b: int, y_size: int, y_power: int, sign: int, opposed: int) -> tuple[int, int]:
    # `sign` comes in as that of (a, b) and goes out as the sum's.
    shift = b - y_power
    if shift >> 31:
        shift = 0 - shift
        power = y_power
        b = a
        a = y_size
        if opposed:
            sign ^= 1
    else:
        power = b
        b = y_size
    if shift >> 5:
        b = power
    else:
        # Floor plus ceiling: the last of the six guard bits is set if any were shifted out.
        b <<= 5
        b = (b - 1 >> shift) + 1 + (b >> shift)
        # The size is brought into range as it will be when rounded, so rounding never carries.
        if opposed:
            a = (a << 6) - b
            b = power
            if (a + 16 >> 29) - 1:
                if a >> 31:
                    a = 0 - a
                    sign ^= 1
                elif not a:
                    a = _HIDDEN << 6
                    b -= 1024
                    sign = 0
                while not a + 16 >> 29:
                    a <<= 1
                    b -= 1
                a, b = limit(a, b, _HIDDEN << 6)
        else:
            a = (a << 6) + b
            b = power
            if a + 32 >> 30:
                a = a & 1 | a >> 1
                b += 1
                a, b = limit(a, b, _HIDDEN << 6)
        a, b = round_off(a, b, a >> 6)
    return a, b


def divide(a: int, b: int, y_size: int, y_power: int) -> tuple[int, int]:
    power = b - y_power + 126
    if y_power >> 8:  # by zero or infinity
        power = _INFINITE
    b = y_size
    if a - b >> 31:
        a <<= 1
        power -= 1
    # Long division, twelve bits at a time, by a reciprocal that errs on the low side.
    reciprocal = 0x20000000 // ((b >> 9) + 1)
    high = (a >> 9) * reciprocal >> 17
    a = (a << 12) - b * high & _LOW_30
    low = (a >> 10) * reciprocal >> 16
    a = ((a << 12) - b * low & _LOW_30) - b
    while not a >> 31:
        a -= b
        low += 1
    a = (high << 12) + low + 1 >> 1  # a quotient is never a tie, and never rounds up to 2^24
    b = power
    a, b = limit(a, b, _HIDDEN)
    return a, b


def sqrt(a: int, b: int, sign: int) -> tuple[int, int]:
    if sign:
        if not b >> 31:
            b = _INFINITE
    power = b + 126 >> 1
    a = a << (b & 1) << 5
    # A parabola, then Newton steps to 15 bits and to 24, then the remainder rounds.
    b = a >> 16
    b = ((34472 - (b * 647 >> 10)) * b >> 14) + 8497
    b = a // b + b >> 1
    a = a - b * b << 8
    low = a // b
    a = (a - b * low << 10) - low * low
    b = (b << 9) + low
    a = b - (b - a >> 31)
    b = power
    a, b = limit(a, b, _HIDDEN)
    return a, b


def cap(a: int, b: int, y_size: int, y_power: int, sign: int) -> tuple[int, int]:
    # The smaller of (a, b) and y, which is not negative.
    if not sign:
        if not (a - y_size >> 31) + b - y_power >> 31:
            a = y_size
            b = y_power
    return a, b


def clamp(a: int, b: int, y_size: int, y_power: int) -> tuple[int, int]:
    a, b = cap(a, b, y_size, y_power, 0)
    return a, b
