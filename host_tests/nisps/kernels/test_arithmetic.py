"""Every back end's float32 operations against numpy's, bit for bit."""

import numpy as np
import pytest
from beds import Bed, runtime
from memlnaut_tools.arm.cpu import Cpu
from programs import run, view

TINY = np.float32(2.0**-126)


def patterns(rng, count, exponents, kept_bits=23):
    fraction = rng.integers(0, 1 << kept_bits, count) << (23 - kept_bits)
    sign = rng.integers(0, 2, count) << 31
    return (sign | np.clip(exponents, 1, 254) << 23 | fraction).astype("u4")


def operand_pairs(count):
    """The whole range; close exponents; short fractions, which tie; neighbours, which cancel."""
    rng = np.random.default_rng(20)
    anywhere = rng.integers(1, 255, count)
    middling = rng.integers(70, 185, count)
    near = middling + rng.integers(-27, 28, count)
    neighbour = patterns(rng, count, anywhere)
    edges = np.array([0, 0x800001, 0x3F7FFFFF, 0x3F800000, 0x3F800001, 0x3FFFFFFF, 0x7F7FFFFF])
    edges = np.concatenate([edges, edges | 1 << 31]).astype("u4")
    pairs = [
        (patterns(rng, count, anywhere), patterns(rng, count, rng.permutation(anywhere))),
        (patterns(rng, count, middling), patterns(rng, count, near)),
        (patterns(rng, count, middling, 12), patterns(rng, count, near, 12)),
        (patterns(rng, count, middling), patterns(rng, count, near, 1)),
        (neighbour, neighbour ^ rng.integers(0, 4, count).astype("u4") ^ np.uint32(1 << 31)),
        (np.repeat(edges, len(edges)), np.tile(edges, len(edges))),
    ]
    return [np.concatenate(side).view("f4") for side in zip(*pairs, strict=True)]


def apply(bed, name, x, y=None):
    contents = [np.asarray(side).view("u4") for side in (x, x, y) if side is not None]
    views = [view(buffer, 0, len(x)) for buffer in range(len(contents))]
    fault, after = run(bed, contents, [[name, *views]])
    return fault, after[0].view("u4")


@pytest.mark.parametrize(
    ("name", "reference"),
    [("add", np.add), ("sub", np.subtract), ("mul", np.multiply), ("div", np.divide)],
)
def test_binary_operations_round_as_ieee_does(bed, name, reference):
    x, y = operand_pairs(2000)
    with np.errstate(all="ignore"):
        expected = reference(x, y)
    normal = np.isfinite(expected) & ((abs(expected) > TINY) | (expected == 0))
    fault, out = apply(bed, name, x[normal], y[normal])
    assert not fault
    np.testing.assert_array_equal(out, expected[normal].view("u4"))


def test_square_root_rounds_as_ieee_does(bed):
    squares = np.arange(2048, 4096, dtype="f4") ** 2
    beside = [np.nextafter(squares, np.float32(way)) for way in (0, np.inf)]
    x = np.concatenate([abs(operand_pairs(1000)[0]), squares, *beside])
    assert apply(bed, "sqrt", x)[1].tolist() == np.sqrt(x).view("u4").tolist()


def test_comparisons(bed):
    x, y = operand_pairs(200)
    for name, reference in (
        ("minimum", np.minimum),
        ("maximum", np.maximum),
        ("above", np.greater),
    ):
        np.testing.assert_array_equal(apply(bed, name, x, y)[1].view("f4"), reference(x, y))


def test_conversions(bed):
    rng = np.random.default_rng(3)
    ints = (rng.integers(-(2**31), 2**31, 900) >> rng.integers(0, 32, 900)).astype("i4")
    ints[:3] = -(2**31), 2**31 - 1, 2**24 + 1
    np.testing.assert_array_equal(apply(bed, "from_int", ints)[1].view("f4"), ints.astype("f4"))
    halves = np.concatenate([ints[3:] / 2, rng.normal(0, 2, 200)]).astype("f4")
    np.testing.assert_array_equal(apply(bed, "to_int", halves)[1].view("i4"), np.rint(halves))
    powers = np.arange(-126, 128, dtype="i4")
    np.testing.assert_array_equal(apply(bed, "power_of_two", powers)[1].view("f4"), 2.0**powers)


def test_values_under_the_normal_range_are_zero(bed):
    x, y = np.float32([1e-30, 1e-40, 1.5e-38]), np.float32([1e-10, 1e20, 0.5])
    assert not apply(bed, "mul", x, y)[1].any()
    assert not apply(bed, "sub", np.float32([1.5e-38]), np.float32([1.4e-38]))[1].any()


@pytest.mark.parametrize(
    ("name", "operands"),
    [
        ("add", (3e38, 3e38)),
        ("add", (3.4028235e38, 2.0**103)),
        ("sub", (-3e38, 3e38)),
        ("mul", (1e20, -1e20)),
        ("div", (1e30, 1e-30)),
        ("div", (1, 0)),
        ("div", (0, 0)),
        ("sqrt", (-1,)),
        ("to_int", (3e9,)),
    ],
)
def test_a_result_that_is_not_finite_is_a_fault(bed, name, operands):
    assert apply(bed, name, *(np.float32([1, value, 1]) for value in operands))[0]


def test_rom_in_rp2040py_gives_the_same_bits():
    from memlnaut_tools.arm.rp2040 import Rp2040Cpu

    x, y = (side[400:600] for side in operand_pairs(200))
    x, y = (np.ldexp(np.frexp(side)[0], np.frexp(side)[1] // 2) for side in (x, y))
    beds = [Bed("rom", runtime("rom", cpu)) for cpu in (Rp2040Cpu(), Cpu("rp2040"))]
    for name, reference in (("add", x + y), ("mul", x * y), ("div", x / y)):
        for bed in beds:
            assert apply(bed, name, x, y)[1].tolist() == reference.view("u4").tolist()


def test_uniform_numbers_are_even_and_independent(bed):
    def draw(bed, seed, counter, stream):
        record = ["uniform", view(0, 0, 2000), view(1, 0, 2), stream]
        after = run(bed, [[0] * 2000, np.array([seed, counter], "i4")], [record])[1]
        return after[0].view("u4").tolist()

    keys = (1, 0, 0), (2, 0, 0), (1, 1, 0), (1, 0, 1), (1, 0, 0)
    drawn = [draw(bed, *key) for key in keys]
    assert drawn == [draw(Bed("fpu"), *key) for key in keys]
    assert drawn[0] == drawn[4]
    values = np.array(drawn[:4], "u4").view("f4")
    assert values.min() >= 0 and values.max() < 1
    counts = np.histogram(values, 20, (0, 1))[0]
    assert ((counts - 400) ** 2 / 400).sum() < 44  # chi-squared, 19 degrees, p = 0.001
    lagged = np.vstack([values, np.roll(values[0], 1)])
    assert abs(np.corrcoef(lagged) - np.eye(5)).max() < 0.08
