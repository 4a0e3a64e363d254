"""Odd sizes in every kernel: the right bits, and nothing touched outside a buffer."""

import itertools

import numpy as np
import pytest
from beds import Bed
from programs import run, run_all, strict, view, words

SIZES = (1, 3, 17, 33)
GUARD = 0x7FC5A5A5


def product_case(op, a, b, start):
    """a is [row][k] and b is [k][col]; gives a case, and its result with each sum in order."""
    total = np.tile(start if op == "FORWARD" else 0 * abs(start), (len(a), 1))
    for k in range(len(b)):
        total = total + np.outer(a[:, k], b[k])
    (rows, cols), depth = total.shape, len(b)
    record = [
        "product",
        view(0, 4, cols, rows),
        view(1, 0, depth, rows, 1, rows) if op == "GRADIENT" else view(1, 0, depth, rows),
        view(2, 0, cols, depth, 1, depth) if op == "FORWARD" else view(2, 0, cols, depth),
        view(3, 0, cols) if op == "FORWARD" else None,
    ]
    out = np.full(total.size + 8, GUARD, "u4")
    contents = out, a.T if op == "GRADIENT" else a, b.T if op == "FORWARD" else b, start
    return (contents, [record]), (0, [GUARD] * 4 + words(total) + [GUARD] * 4)


def products(bed, cases):
    return [(status, after[0]) for status, after in run_all(bed, cases)]


@pytest.mark.parametrize("op", ["FORWARD", "BACKWARD", "GRADIENT"])
def test_products_of_odd_sizes(bed, op):
    rng = np.random.default_rng(5)
    shapes = [s for s in itertools.product(SIZES, repeat=3) if np.prod(s) < 600]
    shapes += [(1, 5, depth) for depth in range(2, 17)] + [(4, 8, depth) for depth in range(5, 13)]
    made = [
        product_case(op, *(rng.normal(size=s).astype("f4") for s in ((m, k), (k, n), n)))
        for m, n, k in shapes + [(4, 4, 4), (5, 6, 7), (9, 17, 17)]
    ]
    cases, expected = zip(*made, strict=True)
    assert products(strict(bed), cases) == list(expected)


def test_products_that_tie_cancel_and_span_the_range(bed):
    rng = np.random.default_rng(6)

    def draw(shape, precision, spread):
        whole = rng.integers(-(1 << precision), 1 << precision, shape)
        return np.ldexp(whole, rng.integers(-spread, spread + 1, shape)).astype("f4")

    made = [
        product_case("FORWARD", *(draw(s, precision, spread) for s in ((12, 9), (9, 24), 24)))
        for precision, spread in ((1, 0), (1, 14), (3, 12), (13, 0), (13, 3), (24, 1), (24, 30))
    ]
    cases, expected = zip(*made, strict=True)
    assert products(bed, cases) == list(expected)


@pytest.mark.parametrize("terms", [(1e20, -1e20), (2e19, 2e19, -2e19, -2e19), (1e19, 1e19) * 2])
def test_a_product_that_overflows_half_way_is_a_fault(bed, terms):
    a, b = np.float32([terms]), np.full((len(terms), 1), 1e19, "f4")
    with np.errstate(all="ignore"):
        case, _ = product_case("FORWARD", a, b, np.float32([0]))
    assert products(bed, [case])[0][0] == 1


def test_training_odd_networks_gives_the_same_bits_everywhere(bed):
    cases = [
        ((1, 1), ["linear"], "mse", "sgd", 1),
        ((3, 17, 1), ["leaky_relu", "sigmoid"], "mse", "rmsprop", 3),
        ((3, 5, 3, 7, 5), ["leaky_relu"] * 4, "mse", "sgd", 6),
        ((1, 3, 33), ["tanh", "hard_sigmoid"], "mse", "adam", 3),
        ((33, 1, 3), ["hard_swish", "linear"], "cross_entropy", "rmsprop", 3),
        ((17, 3, 3, 17), ["relu", "hard_tanh", "linear"], "cross_entropy", "adam", 1),
        ((1, 3, 1), ["sigmoid", "hard_swish"], "mse", "sgd", 17),
        ((3, 1), ["tanh"], "mse", "adam", 33),
    ]
    checked = strict(bed)
    for case in cases:
        assert checked.call("back_ends.train", *case) == Bed("m33").call("back_ends.train", *case)


def test_broadcasting_gathering_and_accumulating(bed):
    picked, sums, tops = view(0, 0, 5, 3), view(0, 15, 1, 3), view(0, 18, 5)
    middle = view(0, 1, 2, 3, 5)
    records = [
        ["gather", picked, view(1, 1, 5, 4, 7), view(2, 0, 1, 3)],
        ["mul", picked, picked, view(3, 0, 5)],
        ["add", sums, sums, picked],
        ["maximum", tops, tops, picked],
        ["sub", middle, middle, sums],
    ]
    contents = [0] * 23, range(28), np.array([3, 0, 2], "i4"), range(1, 6)
    status, after = run(strict(bed), contents, records)
    picked = np.arange(28).reshape(4, 7)[[3, 0, 2], 1:6] * np.arange(1, 6)
    sums, tops = picked.sum(1), picked.max(0)
    picked[:, 1:3] -= sums[:, None]
    assert not status and after[0].tolist() == [*picked.ravel(), *sums, *tops]
