# Generated from tools/memlnaut_tools/kernels/sources/viper_rmsprop.py.
# Do not edit: change that file, and run `make kernels`.
# A line that starts `# ---` is a formula from there. The lines after it work it out on ints, as
# float32.py in the same folder explains: `a` is a float's size, and `b` its power.
#
# RMSProp's per-weight update. update.py lays out the settings.

import micropython
from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import object, ptr32

_CONSTANTS = const(2)
_COUNT = const(0)
_FIRST = const(14)
_RATE = const(4)
_SECOND = const(5)
_HIDDEN = const(0x800000)
_LOW_30 = const(0x3FFFFFFF)
_ZERO = const(-1024 - 1)
_INFINITE = const(3072 + 254)

_MAX_GRADIENT = const(_CONSTANTS + 1)
_KEEP = const(_CONSTANTS + 4)
_MIX = const(_CONSTANTS + 5)
_EPSILON = const(_CONSTANTS + 6)


@micropython.viper
def rmsprop(settings: object, weights: object, gradients: object, moments: object) -> int:
    return int(_update(0, 0, settings, weights, gradients, moments))


@micropython.viper
def _update(a: int, b: int, s: ptr32, weights: ptr32, gradients: ptr32, moments: ptr32) -> int:
    # a and b are parameters only so as to get viper's two registers.
    # --- rate = unpack(s[_RATE])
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
    # --- max_rate = abs(unpack(s[_SECOND]))
    a = s[_SECOND]
    b = (a >> 23 & 255) - 1
    a = a & _HIDDEN - 1 | _HIDDEN
    if (253 - b | b) >> 31:
        a = _HIDDEN
        b = (b >> 31 & _ZERO - _INFINITE) + _INFINITE
    max_rate_size = a
    max_rate_power = b
    # --- max_gradient = abs(unpack(s[_MAX_GRADIENT]))  # 10
    a = s[_MAX_GRADIENT]
    b = (a >> 23 & 255) - 1
    a = a & _HIDDEN - 1 | _HIDDEN
    if (253 - b | b) >> 31:
        a = _HIDDEN
        b = (b >> 31 & _ZERO - _INFINITE) + _INFINITE
    max_gradient_size = a
    max_gradient_power = b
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
    # --- epsilon = abs(unpack(s[_EPSILON]))  # 1e-6
    a = s[_EPSILON]
    b = (a >> 23 & 255) - 1
    a = a & _HIDDEN - 1 | _HIDDEN
    if (253 - b | b) >> 31:
        a = _HIDDEN
        b = (b >> 31 & _ZERO - _INFINITE) + _INFINITE
    epsilon_size = a
    epsilon_power = b
    for i in range(s[_FIRST], s[_FIRST] + s[_COUNT]):
        # --- g = clamp(unpack(gradients[i]), max_gradient)
        a = gradients[i]
        sign1 = a >> 31 & 1
        b = (a >> 23 & 255) - 1
        a = a & _HIDDEN - 1 | _HIDDEN
        if (253 - b | b) >> 31:
            a = _HIDDEN
            b = (b >> 31 & _ZERO - _INFINITE) + _INFINITE
        # clamp(unpack(gradients[i]), max_gradient)
        if not (a - max_gradient_size >> 31) + b - max_gradient_power >> 31:
            a = max_gradient_size
            b = max_gradient_power
        g_sign = sign1
        g_size = a
        g_power = b
        # v cannot pass its cap of 1e6: it moves towards g * g, which is at most 100.
        # --- v = keep * abs(unpack(moments[i])) + mix * g * g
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
        # mix * g * g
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
        a = moments[i]
        b = (a >> 23 & 255) - 1
        a = a & _HIDDEN - 1 | _HIDDEN
        if (253 - b | b) >> 31:
            a = _HIDDEN
            b = (b >> 31 & _ZERO - _INFINITE) + _INFINITE
        # keep * abs(unpack(moments[i]))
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
        # keep * abs(unpack(moments[i])) + mix * g * g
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
        # --- moments[i] = pack(v)
        a = v_size
        b = v_power
        a += b << 23
        moments[i] = a
        # --- weights[i] = pack(unpack(weights[i]) - cap(rate / (sqrt(v) + epsilon), max_rate) * g)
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
        # sqrt(v) + epsilon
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
        a = rate_size
        b = rate_power
        # rate / (sqrt(v) + epsilon)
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
        # cap(rate / (sqrt(v) + epsilon), max_rate)
        if not rate_sign:
            if not (a - max_rate_size >> 31) + b - max_rate_power >> 31:
                a = max_rate_size
                b = max_rate_power
        # cap(rate / (sqrt(v) + epsilon), max_rate) * g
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
        aside2_size = a
        aside2_power = b
        a = weights[i]
        sign3 = a >> 31 & 1
        b = (a >> 23 & 255) - 1
        a = a & _HIDDEN - 1 | _HIDDEN
        if (253 - b | b) >> 31:
            a = _HIDDEN
            b = (b >> 31 & _ZERO - _INFINITE) + _INFINITE
        opposed = sign3 ^ rate_sign ^ g_sign ^ 1
        sign4 = sign3
        # unpack(weights[i]) - cap(rate / (sqrt(v) + epsilon), max_rate) * g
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
