# Matrix products in viper. They round exactly as viper_floats.py's multiply and add do, but take
# under half the time, because the running sum stays unpacked and there is no call per row.

import micropython
from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import object, ptr32, uint

_ROWS = const(0)
_HIDDEN = const(0x800000)


@micropython.viper
def product(table: object, code: object, at: int) -> int:
    return int(_product(0, 0, table, code, at))


@micropython.viper
def _product(a: int, b: int, table: object, words: ptr32, at: int) -> int:
    # out[row][col] = start[row][col] + sum over k of x[row][k] * y[k][col].
    # a and b are parameters only so as to get the two registers. The sum is
    # total * 2^(exponent - 155), where total is 0 or signed with a size from 2^28 to 2^29.
    rows = (words[at + 2] >> 1) * (words[_ROWS] if words[at + 2] & 1 else 1)
    cols = (words[at + 3] >> 1) * (words[_ROWS] if words[at + 3] & 1 else 1)
    depth = (words[at + 8] >> 1) * (words[_ROWS] if words[at + 8] & 1 else 1)
    out = ptr32(table[words[at + 4] >> 1 & 127])
    x = ptr32(table[words[at + 5] >> 1 & 127])
    y = ptr32(table[words[at + 6] >> 1 & 127])
    start = ptr32(table[words[at + 7] >> 1 & 127])
    i_step = words[at + 11]
    j_step = words[at + 13]
    fraction = _HIDDEN - 1
    for row in range(rows):
        for col in range(cols):
            i = row * words[at + 10] + (words[at + 5] >> 8)
            j = col * words[at + 12] + (words[at + 6] >> 8)
            a = words[at + 7]
            a = start[(a & 1) * col + (a >> 8) + row * words[at + 14]]
            exponent = a >> 23 & 255
            b = (a & fraction | _HIDDEN) << 5 if exponent else 0
            total = 0 - b if a >> 31 else b
            left = depth
            while left:
                left -= 1
                b = i
                i = b + i_step
                b = x[b]
                a = j
                j = a + j_step
                a = y[a]
                power = b >> 23 & 255
                if not power or not a >> 23 & 255:
                    continue

                # The top 31 bits of the 48-bit product, rounded to 24.
                power = (a >> 23 & 255) + power - 127
                negative = (a ^ b) >> 31
                a = a & fraction | _HIDDEN
                b = b & fraction | _HIDDEN
                low = (a & 127) * b
                a >>= 7
                middle = (b & 1023) * a + (low >> 7)
                a = (b >> 10) * a + (middle >> 10)
                if a >> 30:
                    a = a & 1 | a >> 1
                    power += 1
                a += 32
                if not a & 63 and not middle & 1023 and not low & 127:
                    a &= -128
                if uint(power - 1) > uint(252):
                    if power < 1:
                        continue
                    if power + (a >> 30) > 254:
                        return 1
                a = a >> 6 << 5
                if negative:
                    a = 0 - a

                # Align the smaller with the larger. The last bit remembers what falls off.
                b = exponent
                b -= power
                if b >> 31:
                    low = total
                    total = a
                    a = low
                    exponent = power
                    b = 0 - b
                if b >> 5:
                    continue
                if a >> b << b ^ a:
                    a = (a >> b | 1) + total
                else:
                    a = (a >> b) + total
                b = (a >> 31 ^ a) >> 28
                if b - 1:
                    if b:
                        a = a & 1 | a >> 1
                        exponent += 1
                        if not exponent - 255:
                            return 1
                    else:
                        b = exponent if a else 0
                        while b and not (a >> 31 ^ a) >> 28:
                            a += a
                            b -= 1
                        exponent = b
                        if not b:
                            a = 0
                total = (a >> 5 & 1) + a + 15 >> 5 << 5

            a = total
            if a:
                b = a >> 31
                a = (a ^ b) - b >> 5
                if exponent + (a >> 24) > 254:
                    return 1
                a = (exponent - 1 << 23) + a | b << 31
            b = row * words[at + 9] + (words[at + 4] >> 8) + col
            out[b] = a
    return 0
