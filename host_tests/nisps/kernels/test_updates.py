"""The per-weight updates against their formulas in numpy, bit for bit, over the whole range."""

import numpy as np
import pytest
from float_cases import add, awkward, div, mul, sqrt, sub
from programs import run, view, words

KEEP, MIX, KEEP_SQUARE, MIX_SQUARE = np.float32([0.9, 0.1, 0.999, 0.001])
COUNT = 300
SETTINGS, ANY_GRADIENT = 16, 255


def sgd(rate, w, g, m, v):
    return [0, 0, rate], [], [sub(w, mul(rate, g))]


def rmsprop(rate, w, g, m, v):
    epsilon, g = np.float32(1e-6), np.clip(g, -10, 10)
    after = add(mul(KEEP, v), mul(mul(MIX, g), g))
    step = np.minimum(div(rate, add(sqrt(after), epsilon)), 1.5)
    return [-10, 10, rate, 1.5, KEEP, MIX, epsilon], [v], [sub(w, mul(step, g)), after]


def adam(rate, w, g, m, v):
    epsilon, correction = np.float32([1e-8, 3.7])
    mean = add(mul(KEEP, m), mul(MIX, g))
    square = add(mul(KEEP_SQUARE, v), mul(mul(MIX_SQUARE, g), g))
    step = div(mul(rate, mean), add(mul(sqrt(square), correction), epsilon))
    constants = [KEEP_SQUARE, MIX_SQUARE, rate, correction, KEEP, MIX, epsilon]
    return constants, [m, v], [sub(w, step), mean, square]


@pytest.mark.parametrize("rule", [sgd, rmsprop, adam])
def test_an_update_gives_numpys_bits_or_shows_its_overflow(bed, rule):
    rng = np.random.default_rng(8)
    overflows = 0
    for rate, low, high in (
        (0.01, 105, 132),
        (0.5, 126, 128),
        (-0.25, 1, 6),
        (0.001, 55, 75),
        (0, 1, 254),
        (3e38, 1, 254),
        (-3e38, 120, 130),
        (1, 250, 254),
    ):
        w, g, m, v = awkward(rng, (4, COUNT), low, high)
        constants, moments, expected = rule(np.float32(rate), w, g, m, abs(v))
        settings = [0, ANY_GRADIENT, *words(constants)] + [0] * (SETTINGS - 2 - len(constants))
        contents = [w, g, np.ravel(moments or 0), np.uint32(settings)]
        views = [view(buffer, 0, len(values)) for buffer, values in enumerate(contents)]
        fault, after = run(bed, contents, [["update", rule.__name__, *views]])
        assert not fault
        found = np.append(after[0], after[2])[: np.size(expected)].reshape(-1, COUNT)
        expected = np.array(expected)
        finite = np.isfinite(expected).all(0)
        overflows += (~finite).sum()
        assert np.isfinite(found).all(0).tolist() == finite.tolist()
        assert words(found[:, finite]) == words(expected[:, finite])
    assert overflows > 20
