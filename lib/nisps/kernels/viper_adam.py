# Generated from tools/memlnaut_tools/kernels/sources/viper_adam.py.
# Do not edit: change that file, and run `make kernels`.
# A line that starts `# ---` is a formula from there. The lines after it work it out on ints, as
# float32.py in the same folder explains: `a` is a float's size, and `b` its power.
#
# Adam's per-weight update. update.py lays out the settings.

import micropython
from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import object, ptr32

_CONSTANTS = const(2)
_COUNT = const(0)
_FIRST = const(14)
_LENGTH = const(15)
_RATE = const(4)
_SECOND = const(5)
_HIDDEN = const(0x800000)
_LOW_30 = const(0x3FFFFFFF)
_ZERO = const(-1024 - 1)
_INFINITE = const(3072 + 254)

_KEEP_SQUARE = const(_CONSTANTS)
_MIX_SQUARE = const(_CONSTANTS + 1)
_KEEP = const(_CONSTANTS + 4)
_MIX = const(_CONSTANTS + 5)
_EPSILON = const(_CONSTANTS + 6)


@micropython.viper
def adam(settings: object, weights: object, gradients: object, moments: object) -> int:
    return int(_update(0, 0, settings, weights, gradients, moments))


@micropython.viper
def _update(a: int, b: int, s: ptr32, weights: ptr32, gradients: ptr32, moments: ptr32) -> int:
    # a and b are parameters only so as to get viper's two registers.
    # --- rate = unpack(s[_RATE])  # already divided by 1 - 0.9^t
    a = s[_RATE]
    sign1 = a >> 31 & 1
    b = (a >> 23 & 255) - 1
    a = a & _HIDDEN - 1 | _HIDDEN
    if (253 - b | b) >> 31:
        a = _HIDDEN
        b = (b >> 31 & _ZERO - _INFINITE) + _INFINITE
    rate_sign = sign1
    rate_size = a
    rate_power = b
    # --- correction = abs(unpack(s[_SECOND]))  # 1 / sqrt(1 - 0.999^t)
    a = s[_SECOND]
    b = (a >> 23 & 255) - 1
    a = a & _HIDDEN - 1 | _HIDDEN
    if (253 - b | b) >> 31:
        a = _HIDDEN
        b = (b >> 31 & _ZERO - _INFINITE) + _INFINITE
    correction_size = a
    correction_power = b
    # --- keep = abs(unpack(s[_KEEP]))  # 0.9
    a = s[_KEEP]
    b = (a >> 23 & 255) - 1
    a = a & _HIDDEN - 1 | _HIDDEN
    if (253 - b | b) >> 31:
        a = _HIDDEN
        b = (b >> 31 & _ZERO - _INFINITE) + _INFINITE
    keep_size = a
    keep_power = b
    # --- mix = abs(unpack(s[_MIX]))  # 0.1
    a = s[_MIX]
    b = (a >> 23 & 255) - 1
    a = a & _HIDDEN - 1 | _HIDDEN
    if (253 - b | b) >> 31:
        a = _HIDDEN
        b = (b >> 31 & _ZERO - _INFINITE) + _INFINITE
    mix_size = a
    mix_power = b
    # --- keep_square = abs(unpack(s[_KEEP_SQUARE]))  # 0.999
    a = s[_KEEP_SQUARE]
    b = (a >> 23 & 255) - 1
    a = a & _HIDDEN - 1 | _HIDDEN
    if (253 - b | b) >> 31:
        a = _HIDDEN
        b = (b >> 31 & _ZERO - _INFINITE) + _INFINITE
    keep_square_size = a
    keep_square_power = b
    # --- mix_square = abs(unpack(s[_MIX_SQUARE]))  # 0.001
    a = s[_MIX_SQUARE]
    b = (a >> 23 & 255) - 1
    a = a & _HIDDEN - 1 | _HIDDEN
    if (253 - b | b) >> 31:
        a = _HIDDEN
        b = (b >> 31 & _ZERO - _INFINITE) + _INFINITE
    mix_square_size = a
    mix_square_power = b
    # --- epsilon = abs(unpack(s[_EPSILON]))  # 1e-8
    a = s[_EPSILON]
    b = (a >> 23 & 255) - 1
    a = a & _HIDDEN - 1 | _HIDDEN
    if (253 - b | b) >> 31:
        a = _HIDDEN
        b = (b >> 31 & _ZERO - _INFINITE) + _INFINITE
    epsilon_size = a
    epsilon_power = b
    length = s[_LENGTH]  # the moments are all of m, then all of v
    for i in range(s[_FIRST], s[_FIRST] + s[_COUNT]):
        # --- g = unpack(gradients[i])
        a = gradients[i]
        sign1 = a >> 31 & 1
        b = (a >> 23 & 255) - 1
        a = a & _HIDDEN - 1 | _HIDDEN
        if (253 - b | b) >> 31:
            a = _HIDDEN
            b = (b >> 31 & _ZERO - _INFINITE) + _INFINITE
        g_sign = sign1
        g_size = a
        g_power = b
        # --- m = keep * unpack(moments[i]) + mix * g
        a = g_size
        b = g_power
        # mix * g
        power = b + mix_power
        b = mix_size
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
        aside1_size = a
        aside1_power = b
        a = moments[i]
        sign2 = a >> 31 & 1
        b = (a >> 23 & 255) - 1
        a = a & _HIDDEN - 1 | _HIDDEN
        if (253 - b | b) >> 31:
            a = _HIDDEN
            b = (b >> 31 & _ZERO - _INFINITE) + _INFINITE
        # keep * unpack(moments[i])
        power = b + keep_power
        b = keep_size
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
        opposed = sign2 ^ g_sign
        sign3 = sign2
        # keep * unpack(moments[i]) + mix * g
        shift = b - aside1_power
        if shift >> 31:
            shift = 0 - shift
            power = aside1_power
            b = a
            a = aside1_size
            if opposed:
                sign3 ^= 1
        else:
            power = b
            b = aside1_size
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
                        sign3 ^= 1
                    elif not a:
                        a = _HIDDEN << 6
                        b -= 1024
                        sign3 = 0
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
        m_sign = sign3
        m_size = a
        m_power = b
        # --- moments[i] = pack(m)
        a = m_size
        b = m_power
        if m_sign:
            b += 256
        a += b << 23
        moments[i] = a
        # --- v = keep_square * abs(unpack(moments[length + i])) + mix_square * g * g
        a = g_size
        b = g_power
        # mix_square * g
        power = b + mix_square_power
        b = mix_square_size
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
        # mix_square * g * g
        power = b + g_power
        b = g_size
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
        aside1_size = a
        aside1_power = b
        a = moments[length + i]
        b = (a >> 23 & 255) - 1
        a = a & _HIDDEN - 1 | _HIDDEN
        if (253 - b | b) >> 31:
            a = _HIDDEN
            b = (b >> 31 & _ZERO - _INFINITE) + _INFINITE
        # keep_square * abs(unpack(moments[length + i]))
        power = b + keep_square_power
        b = keep_square_size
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
        # keep_square * abs(unpack(moments[length + i])) + mix_square * g * g
        shift = b - aside1_power
        if shift >> 31:
            shift = 0 - shift
            power = aside1_power
            b = a
            a = aside1_size
        else:
            power = b
            b = aside1_size
        if shift >> 5:
            b = power
        else:
            b <<= 5
            b = (b - 1 >> shift) + 1 + (b >> shift)
            a = (a << 6) + b
            b = power
            if a + 32 >> 30:
                a = a & 1 | a >> 1
                b += 1
                if (253 - b | b) >> 31:
                    a = _HIDDEN << 6
                    b = (b >> 31 & _ZERO - _INFINITE) + _INFINITE
            a = (a >> 6 & 1) + a + 31 >> 6
        v_size = a
        v_power = b
        # --- moments[length + i] = pack(v)
        a = v_size
        b = v_power
        a += b << 23
        moments[length + i] = a
        # --- weights[i] = pack(unpack(weights[i]) - rate * m / (sqrt(v) * correction + epsilon))
        a = v_size
        b = v_power
        # sqrt(v)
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
        # sqrt(v) * correction
        power = b + correction_power
        b = correction_size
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
        # sqrt(v) * correction + epsilon
        shift = b - epsilon_power
        if shift >> 31:
            shift = 0 - shift
            power = epsilon_power
            b = a
            a = epsilon_size
        else:
            power = b
            b = epsilon_size
        if shift >> 5:
            b = power
        else:
            b <<= 5
            b = (b - 1 >> shift) + 1 + (b >> shift)
            a = (a << 6) + b
            b = power
            if a + 32 >> 30:
                a = a & 1 | a >> 1
                b += 1
                if (253 - b | b) >> 31:
                    a = _HIDDEN << 6
                    b = (b >> 31 & _ZERO - _INFINITE) + _INFINITE
            a = (a >> 6 & 1) + a + 31 >> 6
        aside1_size = a
        aside1_power = b
        a = m_size
        b = m_power
        # rate * m
        power = b + rate_power
        b = rate_size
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
        # rate * m / (sqrt(v) * correction + epsilon)
        power = b - aside1_power + 126
        if aside1_power >> 8:
            power = _INFINITE
        b = aside1_size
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
        aside2_size = a
        aside2_power = b
        a = weights[i]
        sign3 = a >> 31 & 1
        b = (a >> 23 & 255) - 1
        a = a & _HIDDEN - 1 | _HIDDEN
        if (253 - b | b) >> 31:
            a = _HIDDEN
            b = (b >> 31 & _ZERO - _INFINITE) + _INFINITE
        opposed = sign3 ^ rate_sign ^ m_sign ^ 1
        sign4 = sign3
        # unpack(weights[i]) - rate * m / (sqrt(v) * correction + epsilon)
        shift = b - aside2_power
        if shift >> 31:
            shift = 0 - shift
            power = aside2_power
            b = a
            a = aside2_size
            if opposed:
                sign4 ^= 1
        else:
            power = b
            b = aside2_size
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
                        sign4 ^= 1
                    elif not a:
                        a = _HIDDEN << 6
                        b -= 1024
                        sign4 = 0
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
        if sign4:
            b += 256
        a += b << 23
        weights[i] = a
    return 0
