# Generated from tools/memlnaut_tools/kernels/sources/viper_sgd.py.
# Do not edit: change that file, and run `make kernels`.
# A line that starts `# ---` is a formula from there. The lines after it work it out on ints, as
# float32.py in the same folder explains: `a` is a float's size, and `b` its power.
#
# SGD's per-weight update. update.py lays out the settings.

import micropython
from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import object, ptr32

_COUNT = const(0)
_FIRST = const(14)
_RATE = const(4)
_HIDDEN = const(0x800000)
_ZERO = const(-1024 - 1)
_INFINITE = const(3072 + 254)


@micropython.viper
def sgd(settings: object, weights: object, gradients: object, moments: object) -> int:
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
    for i in range(s[_FIRST], s[_FIRST] + s[_COUNT]):
        # --- weights[i] = pack(unpack(weights[i]) - rate * unpack(gradients[i]))
        a = gradients[i]
        sign1 = a >> 31 & 1
        b = (a >> 23 & 255) - 1
        a = a & _HIDDEN - 1 | _HIDDEN
        if (253 - b | b) >> 31:
            a = _HIDDEN
            b = (b >> 31 & _ZERO - _INFINITE) + _INFINITE
        # rate * unpack(gradients[i])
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
        aside2_size = a
        aside2_power = b
        a = weights[i]
        sign3 = a >> 31 & 1
        b = (a >> 23 & 255) - 1
        a = a & _HIDDEN - 1 | _HIDDEN
        if (253 - b | b) >> 31:
            a = _HIDDEN
            b = (b >> 31 & _ZERO - _INFINITE) + _INFINITE
        opposed = sign3 ^ sign1 ^ rate_sign ^ 1
        sign4 = sign3
        # unpack(weights[i]) - rate * unpack(gradients[i])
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
