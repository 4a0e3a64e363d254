"""Products against a multiply and an add at a time in numpy, on awkward values."""

import numpy as np
import pytest
from float_cases import add, awkward, mul
from programs import run, run_all, view, words


def check(bed, products):
    """Gives how many overflowed."""
    cases, expected = [], []
    for a, b, total in products:
        out, left, right = (view(n, 0, *m.shape[::-1]) for n, m in enumerate((total, a, b)))
        cases.append(([total, a, b], [["product", out, left, right, out]]))
        for k in range(len(b)):
            total = add(total, mul(a[:, k, None], b[k]))
        expected.append(words(total) if np.isfinite(total).all() else None)
    assert [None if fault else after[0] for fault, after in run_all(bed, cases)] == expected
    return expected.count(None)


@pytest.mark.parametrize(
    ("left", "right", "start"),
    [
        ((127, 127), (127, 127), (127, 128)),  # sums cancel
        ((124, 130), (124, 130), (120, 134)),
        ((127, 128), (95, 135), (95, 135)),  # terms fall partly off the end of the sum
        ((1, 185), (1, 185), (1, 250)),
        ((62, 65), (62, 65), (1, 2)),  # terms and sums fall on either side of 2^-126
        ((1, 2), (126, 127), (1, 3)),
    ],
)
def test_sums_that_tie_cancel_and_vanish(bed, left, right, start):
    rng = np.random.default_rng(left + right)
    products = [
        (awkward(rng, (6, k), *left), awkward(rng, (k, 9), *right), awkward(rng, (6, 9), *start))
        for k in (1, 1, 2, 2, 3, 16, 17, 33)
    ]
    assert check(bed, products) == 0


def test_overflow_is_a_fault_even_if_later_terms_would_undo_it(bed):
    rng = np.random.default_rng(9)
    most, under_one, over_one = np.uint32([0x7F7FFFFF, 0x3F7FFFFE, 0x3F800001]).view("f4")
    singles = [
        ([[2.0**127 * over_one]], [[2 * under_one]], [[-most]]),  # only by rounding the term
        ([[2.0**103, -1]], [[1], [most]], [[most]]),  # only by rounding the sum
        ([[2.0**103 * under_one]], [[1]], [[most]]),
        ([[most]], [[1]], [[-most]]),
    ]
    products = [[np.float32(matrix) for matrix in single] for single in singles]
    assert check(bed, products) == 2
    products = [
        (
            awkward(rng, (1, 3), 189, 191),
            awkward(rng, (3, 1), 189, 190),
            awkward(rng, (1, 1), 253, 254),
        )
        for _ in range(120)
    ]
    assert 20 < check(bed, products) < 100


def test_a_sum_is_minus_zero_only_where_ieee_says_so(bed):
    zeros = np.float32([0.0, -0.0, 1e-30, -1e-30])
    a = np.array(np.meshgrid(zeros, zeros)).reshape(2, -1).T
    assert check(bed, [(a, a.T, np.full((16, 16), zero)) for zero in zeros[:2]]) == 0


def test_an_operand_that_is_not_finite_cannot_give_a_finite_sum(bed):
    small, infinite = np.float32([[1e-30]]), np.float32([[np.inf]])
    for place in range(3):
        contents = [infinite if buffer == place else small for buffer in range(3)]
        fault, after = run(bed, contents, [["product", view(0), view(1), view(2), view(0)]])
        assert fault or np.isinf(after[0]).all()
