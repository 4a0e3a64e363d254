import numpy as np
import pytest
from programs import run, view

Z = np.float32([*np.linspace(-12, 12, 97), 1e-6, -1e-6, 1e-20, 50, -50, 1e30, -1e30])


def hard_sigmoid(z):
    return np.clip((z + 3) / 6, 0, 1)


ACTIVATIONS = {
    "linear": (lambda z: z, np.ones_like),
    "relu": (lambda z: np.maximum(z, 0), lambda z: z > 0),
    "leaky_relu": (lambda z: np.maximum(z, z / 100), lambda z: np.where(z > 0, 1, 0.01)),
    "sigmoid": (lambda z: (1 + np.tanh(z / 2)) / 2, lambda z: (1 - np.tanh(z / 2) ** 2) / 4),
    "tanh": (np.tanh, lambda z: 1 - np.tanh(z) ** 2),
    "hard_sigmoid": (hard_sigmoid, lambda z: (abs(z) < 3) / 6),
    "hard_swish": (
        lambda z: z * hard_sigmoid(z),
        lambda z: np.where(abs(z) < 3, (2 * z + 3) / 6, z > 0),
    ),
    "hard_tanh": (lambda z: np.clip(z, -1, 1), lambda z: abs(z) < 1),
}


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_activation_and_slope(bed, name):
    z, y, error = (view(buffer, 0, len(Z)) for buffer in range(3))
    records = [["activate", name, y, z], ["apply_slope", name, error, y, z]]
    fault, (_, y, slope) = run(bed, [Z, Z, np.ones_like(Z)], records)
    function, derivative = ACTIVATIONS[name]
    assert not fault
    np.testing.assert_allclose(y, function(Z.astype(float)), rtol=2e-6, atol=1e-15)
    np.testing.assert_allclose(slope, derivative(Z.astype(float)), atol=3e-7)


def test_cross_entropy_takes_extreme_logits_and_soft_targets(bed):
    cases = [([900, -900, 0], [0, 1, 0]), ([0.5] * 40, [0.025] * 40), ([1, 2], [0.25, 0.75])]
    for logits, target in cases:
        found = bed.call("back_ends.cross_entropy", logits, target)
        logs = logits - np.logaddexp.reduce(np.array(logits, float))
        assert found == pytest.approx([-logs @ target, *(np.exp(logs) - target)], 1e-6, 2e-7)
