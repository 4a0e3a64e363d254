# For tools/test_emulator.py: what a board would suffer from, and loops of known cost.

import micropython


@micropython.viper
def return_float_bits(p: ptr32, n: int) -> int:
    return p[0]


@micropython.viper
def pass_float_bits(p: ptr32, n: int) -> int:
    return int(pass_float_bits(p, p[0]))


@micropython.viper
def multiply_floats(p: ptr32, n: int) -> int:
    x = 1.5
    return int(x * x)


@micropython.viper
def write_after(p: ptr32, n: int):
    p[n] = 0


@micropython.viper
def write_before(p: ptr32, n: int):
    p[0 - n] = 0


@micropython.viper
def divide_by_one_less(p: ptr32, n: int) -> int:
    return n // (n - 1)


@micropython.viper
def pass_too_few(p: ptr32, n: int) -> int:
    return int(pass_too_few(p))


@micropython.viper
def low_bit(p: ptr32, n: int) -> int:
    return p[n] & 1


@micropython.viper
def divide_by_sevens(p: ptr32, n: int) -> int:
    p[0] = n // 7
    p[1] = n % 7
    p[2] = n // -7
    return n % -7


@micropython.viper
def recurse(n: int) -> int:
    return int(recurse(n - 1)) if n else 0


@micropython.viper
def quotient(n: int) -> int:
    return n // n


@micropython.viper
def square(n: int) -> int:
    return n * n
