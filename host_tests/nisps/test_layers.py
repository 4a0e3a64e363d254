"""Sequential, and the layer that the manual adds in a file of its own."""

import re
import weakref
from pathlib import Path

import numpy as np
import pytest
from memlnaut_tools.shim import library

MANUAL = (Path(__file__).parents[2] / "docs" / "library.md").read_text("utf-8")
X, Y = [[0.3, -0.8], [0.9, 0.4], [-0.5, 0.1]], [[0.2], [0.7], [-0.4]]


@pytest.fixture
def gain():
    names = vars(library()) | {name: getattr(library(), name) for name in library().__all__}
    exec(re.search(r"^@register_layer.*?(?=^net =)", MANUAL, re.DOTALL | re.MULTILINE)[0], names)
    return names["Gain"]


def examples():
    data = library().Dataset(2, 1)
    for x, y in zip(X, Y, strict=True):
        data.add(x, y)
    return data


def test_an_mlp_is_a_sequential_of_dense_layers():
    nisps = library()
    layers = [nisps.Dense(5, "leaky_relu"), nisps.Dense(1, "sigmoid")]
    nets = nisps.MLP((2, 5, 1), seed=7), nisps.Sequential(2, layers, seed=7)
    for net in nets:
        nisps.Trainer(net, nisps.Adam(0.01)).step(examples())
    assert nets[0].get_weights() == nets[1].get_weights()


def test_the_manual_s_layer_has_the_right_gradients_wherever_it_stands(gain):
    nisps = library()
    net = nisps.Sequential(2, [gain(), nisps.Dense(3, "tanh"), gain(), nisps.Dense(1), gain()])
    trainer, data = nisps.Trainer(net, nisps.SGD(1e-9), clip_norm=0), examples()
    weights = np.array(net.get_weights())
    trainer.step(data)

    def loss(change):
        net.set_weights(weights + change)
        return trainer.evaluate(data)

    slopes = [(loss(step) - loss(-step)) / 0.02 for step in np.eye(len(weights)) / 100]
    assert list(trainer.gradients) == pytest.approx(slopes, abs=2e-4)
    assert min(np.abs(slopes)) > 0


def test_a_layer_whose_passes_do_not_fit_is_refused_when_the_network_is_built(gain):
    class Wrong(gain):
        def measure(self, shape):
            return shape, shape[0] + 1, 0

    with pytest.raises(ValueError):
        library().Sequential(2, [Wrong()])


def test_a_discarded_trainer_leaves_no_moments_in_a_shared_optimiser():
    nisps = library()
    shared, left = nisps.Adam(0.01), []
    for _ in range(30):
        trainer = nisps.Trainer(nisps.MLP((2, 4, 1)), shared)
        trainer.step(examples())
        left.append(weakref.ref(trainer.state.moments))
    assert [moments() is not None for moments in left] == [False] * 29 + [True]
