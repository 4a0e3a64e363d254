# Generated from tools/memlnaut_tools/kernels/sources/viper_product.py.
# Do not edit: change that file, and run `make kernels`.
# A line that starts `# ---` is a formula from there. The lines after it work it out on ints, as
# float32.py in the same folder explains: `a` is a float's size, and `b` its power.
#
# Matrix products: out[row][col] = start[row][col] + the sum over k of x[row][k] * y[k][col].

import micropython
from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import object, ptr32

_FAULT = const(1)
_HEIGHT = const(2)
_OPERANDS = const(4)
_ROWS = const(0)
_WIDTH = const(3)
_HIDDEN = const(0x800000)
_ZERO = const(-1024 - 1)
_INFINITE = const(3072 + 254)

# The instruction's words.
_OUT = const(_OPERANDS)
_X = const(_OPERANDS + 1)
_Y = const(_OPERANDS + 2)
_START = const(_OPERANDS + 3)
_DEPTH = const(_OPERANDS + 4)
_OUT_DOWN = const(_OPERANDS + 5)
_X_DOWN = const(_OPERANDS + 6)
_X_ALONG = const(_OPERANDS + 7)
_Y_ACROSS = const(_OPERANDS + 8)
_Y_ALONG = const(_OPERANDS + 9)
_START_DOWN = const(_OPERANDS + 10)


@micropython.viper
def product(table: object, code: object, at: int) -> int:
    return int(_product(0, 0, table, code, at))


@micropython.viper
def _product(a: int, b: int, table: object, words: ptr32, at: int) -> int:
    # a and b are parameters only so as to get viper's two registers.
    rows = (words[at + _HEIGHT] >> 1) * (words[_ROWS] if words[at + _HEIGHT] & 1 else 1)
    cols = (words[at + _WIDTH] >> 1) * (words[_ROWS] if words[at + _WIDTH] & 1 else 1)
    depth = (words[at + _DEPTH] >> 1) * (words[_ROWS] if words[at + _DEPTH] & 1 else 1)
    out = ptr32(table[words[at + _OUT] >> 1 & 127])
    x = ptr32(table[words[at + _X] >> 1 & 127])
    y = ptr32(table[words[at + _Y] >> 1 & 127])
    start = ptr32(table[words[at + _START] >> 1 & 127])
    i_step = words[at + _X_ALONG]
    j_step = words[at + _Y_ALONG]
    for row in range(rows):
        for col in range(cols):
            i = row * words[at + _X_DOWN] + (words[at + _X] >> 8)
            j = col * words[at + _Y_ACROSS] + (words[at + _Y] >> 8)
            b = words[at + _START]
            b = (b & 1) * col + (b >> 8) + row * words[at + _START_DOWN]
            # --- total = unpack(start[b])
            a = start[b]
            sign1 = a >> 31 & 1
            b = (a >> 23 & 255) - 1
            a = a & _HIDDEN - 1 | _HIDDEN
            if (253 - b | b) >> 31:
                a = _HIDDEN
                b = (b >> 31 & _ZERO - _INFINITE) + _INFINITE
            total_sign = sign1
            total_size = a
            total_power = b
            left = depth
            while left:
                b = i
                i = b + i_step
                # --- factor = unpack(x[b])
                a = x[b]
                sign1 = a >> 31 & 1
                b = (a >> 23 & 255) - 1
                a = a & _HIDDEN - 1 | _HIDDEN
                if (253 - b | b) >> 31:
                    a = _HIDDEN
                    b = (b >> 31 & _ZERO - _INFINITE) + _INFINITE
                factor_sign = sign1
                factor_size = a
                factor_power = b
                b = j
                j = b + j_step
                # --- total = total + factor * unpack(y[b])
                a = y[b]
                sign1 = a >> 31 & 1
                b = (a >> 23 & 255) - 1
                a = a & _HIDDEN - 1 | _HIDDEN
                if (253 - b | b) >> 31:
                    a = _HIDDEN
                    b = (b >> 31 & _ZERO - _INFINITE) + _INFINITE
                # factor * unpack(y[b])
                power = b + factor_power
                b = factor_size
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
                opposed = total_sign ^ sign1 ^ factor_sign
                sign2 = sign1 ^ factor_sign
                # total + factor * unpack(y[b])
                shift = b - total_power
                if shift >> 31:
                    shift = 0 - shift
                    power = total_power
                    b = a
                    a = total_size
                    if opposed:
                        sign2 ^= 1
                else:
                    power = b
                    b = total_size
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
                                sign2 ^= 1
                            elif not a:
                                a = _HIDDEN << 6
                                b -= 1024
                                sign2 = 0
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
                total_sign = sign2
                total_size = a
                total_power = b
                left -= 1
            # --- a = pack(total)
            a = total_size
            b = total_power
            if total_sign:
                b += 256
            a += b << 23
            if a >> 23 & 255 == 255:
                return _FAULT
            out[row * words[at + _OUT_DOWN] + (words[at + _OUT] >> 8) + col] = a
    return 0
