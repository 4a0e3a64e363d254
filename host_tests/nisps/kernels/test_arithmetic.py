"""Every back end's float32 operations against numpy's, bit for bit."""

import float_cases
import numpy as np
import pytest
from beds import Bed, runtime
from float_cases import awkward, patterns
from memlnaut_tools.arm.cpu import Cpu
from programs import run, run_all, view


def operand_pairs(count):
    """The whole range; close exponents; short fractions, which tie; neighbours, which cancel;
    results on either side of 2^-126."""
    rng = np.random.default_rng(20)
    anywhere = rng.integers(1, 255, count)
    middling = rng.integers(70, 185, count)
    near = middling + rng.integers(-27, 28, count)
    neighbour = patterns(rng, count, anywhere)
    small = awkward(rng, (2, count), 1, 3).view("u4")
    edges = np.array([0, 1, 0x800000, 0x800001, 0xFFFFFF, 0x3F000000, 0x3F7FFFFE, 0x3F7FFFFF])
    edges = np.append(edges, [0x3F800000, 0x3F800001, 0x3FFFFFFF, 0x7F7FFFFE, 0x7F7FFFFF])
    edges = np.concatenate([edges, edges | 1 << 31]).astype("u4")
    pairs = [
        (patterns(rng, count, anywhere), patterns(rng, count, rng.permutation(anywhere))),
        (patterns(rng, count, middling), patterns(rng, count, near)),
        (patterns(rng, count, middling, 12), patterns(rng, count, near, 12)),
        (patterns(rng, count, middling), patterns(rng, count, near, 1)),
        (neighbour, neighbour ^ rng.integers(0, 4, count).astype("u4") ^ np.uint32(1 << 31)),
        (small[0], small[1]),
        (small[0], awkward(rng, count, 124, 129).view("u4")),
        (np.repeat(edges, len(edges)), np.tile(edges, len(edges))),
    ]
    return [np.concatenate(side).view("f4") for side in zip(*pairs, strict=True)]


def apply(bed, name, x, y=None):
    contents = [np.asarray(side).view("u4") for side in (x, x, y) if side is not None]
    views = [view(buffer, 0, len(x)) for buffer in range(len(contents))]
    fault, after = run(bed, contents, [[name, *views]])
    return fault, after[0].view("u4")


@pytest.mark.parametrize("name", ["add", "sub", "mul", "div"])
def test_binary_operations_round_as_ieee_does(bed, name):
    x, y = operand_pairs(1500)
    expected = getattr(float_cases, name)(x, y)
    finite = np.isfinite(expected)
    fault, out = apply(bed, name, x[finite], y[finite])
    assert not fault
    np.testing.assert_array_equal(out, expected[finite].view("u4"))


def test_square_root_rounds_as_ieee_does(bed):
    squares = np.arange(2048, 4096, dtype="f4") ** 2
    beside = [np.nextafter(squares, np.float32(way)) for way in (0, np.inf)]
    x = np.concatenate([abs(operand_pairs(1000)[0]), squares, *beside])
    assert apply(bed, "sqrt", x)[1].tolist() == float_cases.sqrt(x).view("u4").tolist()


def test_comparisons(bed):
    x, y = operand_pairs(200)
    for name, reference in (
        ("minimum", np.minimum),
        ("maximum", np.maximum),
        ("above", np.greater),
    ):
        expected = reference(float_cases.flushed(x), float_cases.flushed(y))
        np.testing.assert_array_equal(apply(bed, name, x, y)[1].view("f4"), expected)


def test_conversions(bed):
    rng = np.random.default_rng(3)
    ints = (rng.integers(-(2**31), 2**31, 900) >> rng.integers(0, 32, 900)).astype("i4")
    ints[:3] = -(2**31), 2**31 - 1, 2**24 + 1
    np.testing.assert_array_equal(apply(bed, "from_int", ints)[1].view("f4"), ints.astype("f4"))
    halves = np.concatenate(
        [ints[3:] / 2, awkward(rng, 300, 110, 157), rng.normal(0, 2, 200)]
    ).astype("f4")
    np.testing.assert_array_equal(apply(bed, "to_int", halves)[1].view("i4"), np.rint(halves))
    powers = np.arange(-126, 128, dtype="i4")
    np.testing.assert_array_equal(apply(bed, "power_of_two", powers)[1].view("f4"), 2.0**powers)


@pytest.mark.parametrize(
    ("name", "operands"),
    [
        ("add", (3e38, 3e38)),
        ("add", (3.4028235e38, 2.0**103)),
        ("sub", (-3e38, 3e38)),
        ("mul", (1e20, -1e20)),
        ("mul", (2.0**127 * (1 + 2**-23), 2 - 2**-22)),
        ("mul", (0, np.inf)),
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


@pytest.mark.parametrize("back_end", ["fpu", "rom"])
@pytest.mark.parametrize("name", "relu leaky_relu sigmoid tanh hard_sigmoid hard_tanh".split())
def test_an_activation_in_one_pass_gives_the_bits_of_its_definition(back_end, name):
    rng = np.random.default_rng(4)
    z = np.concatenate([awkward(rng, 250, *span) for span in ((1, 9), (100, 126), (124, 134))])
    error = rng.permutation(z)
    views = [view(buffer, 0, len(z)) for buffer in range(3)]
    records = [["activate", name, views[1], views[0]], ["apply_slope", name, *views[::-1]]]
    found, defined = (run_all(Bed(b), [([z, z, error], records)]) for b in (back_end, "m0"))
    assert found == defined and not found[0][0]
