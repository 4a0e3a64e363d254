"""Awkward float32 values, and numpy's arithmetic as the kernels define it."""

import numpy as np

TINY = 2.0**-126


def flushed(values):
    """To float32, with anything under 2^-126 before rounding taken as a zero of its sign."""
    values = np.asarray(values, "f8")
    with np.errstate(all="ignore"):
        return np.where(abs(values) < TINY, np.copysign(0, values), values).astype("f4")


def _rounded(operation):
    # A double has over twice the bits, so rounding it again gives the correctly rounded single.
    def apply(*operands):
        with np.errstate(all="ignore"):
            return flushed(operation(*(flushed(x).astype("f8") for x in operands)))

    return apply


add, sub, mul, div, sqrt = map(_rounded, (np.add, np.subtract, np.multiply, np.divide, np.sqrt))


def patterns(rng, count, exponents, kept_bits=23):
    fraction = rng.integers(0, 1 << kept_bits, count) << (23 - kept_bits)
    sign = rng.integers(0, 2, count) << 31
    return (sign | np.clip(exponents, 1, 254) << 23 | fraction).astype("u4")


def awkward(rng, shape, low, high):
    """Exponent fields from low to high. Short fractions tie and cancel, and those of all ones
    carry. One value in eight is a zero or a subnormal, of either sign."""
    count = int(np.prod(shape))
    made = patterns(
        rng, count, rng.integers(low, high + 1, count), rng.choice([0, 2, 12, 23], count)
    )
    kind = rng.integers(0, 16, count)
    made[kind == 0] &= 0x80000000
    made[kind == 1] &= 0x807FFFFF
    made[kind == 2] |= 0x7FFFFE
    made[kind == 3] |= 1
    return made.view("f4").reshape(shape)
