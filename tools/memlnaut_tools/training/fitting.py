"""A network of another program's kind that plays as a mapping does, for `convert --fit`.

All values here are as they are played: from 0 to 1 over an input's or a controller's travel.
"""

from dataclasses import replace
from itertools import pairwise, product
from typing import Any

import numpy as np

from memlnaut_tools.formats import cpp
from memlnaut_tools.formats.models import to_mlp, to_network
from memlnaut_tools.formats.network import CannotHold, Layer, Network
from memlnaut_tools.training.predictor import Predictor
from memlnaut_tools.training.scaling import CONTROLLER_SPAN

SAME_SOUND = 0.5  # in MIDI steps

_SAMPLES = 4096
_STEPS, _BATCH, _LIKES_IN_A_BATCH = 12_000, 128, 32
_RATE = 0.02
_CARE, _CARE_FOR_A_LIKE = 0.01, 0.3
_FLUCOMA_HIDDEN = (64, 64)
_LEAK = 0.01
# Each is a constant, and a sum of gain * relu(slope * z + shift).
_AS_RELUS = {
    "leaky_relu": (0, ((1, 1, 0), (-_LEAK, -1, 0))),
    "hard_sigmoid": (0, ((1, 1 / 6, 0.5), (-1, 1 / 6, -0.5))),
    "hard_tanh": (-1, ((1, 1, 1), (-1, 1, -1))),
}


class Mapping:
    """A mapper or a network, to be copied."""

    def __init__(self, model: Any) -> None:
        self.network = to_network(model)
        self.is_mapper = model.KIND == "mapper"
        self.inputs = model.inputs if self.is_mapper else self.network.shape[0]
        liked = [list(position) for position, _ in model.likes()] if self.is_mapper else []
        self.likes = np.array(liked).reshape(-1, self.inputs)
        self._played = Predictor(model) if self.is_mapper else _unscaled(self.network)

    def outputs(self, positions: np.ndarray) -> np.ndarray:
        return self._played.predict(positions)[0]

    def positions(self, seed: int, count: int = _SAMPLES) -> np.ndarray:
        """The likes, any corners, and random places. A joystick is often against its edge."""
        scattered = np.random.default_rng(seed).uniform(-0.04, 1.04, (count, self.inputs))
        corners = list(product((0, 1), repeat=self.inputs)) if self.inputs <= 6 else []
        return np.vstack([self.likes, *corners, scattered.clip(0, 1)])

    def lesson(self) -> tuple[np.ndarray, np.ndarray]:
        """Positions to learn from, and their outputs. An input that has no effect is 0 there."""
        positions = self.positions(seed=1)
        wanted = self.outputs(positions)
        for column in np.flatnonzero(~self.live_network().layers[0].weights.any(axis=0)):
            without = positions * (np.arange(self.inputs) != column)
            if np.array_equal(self.outputs(without), wanted):
                positions = without
        return positions, wanted

    def errors(self, copy: Network, clamp: bool = True) -> np.ndarray:
        """In MIDI steps, by position and output, at the likes and then at fresh places."""
        positions = self.positions(seed=2, count=_SAMPLES // 2)
        wanted = self.outputs(positions)
        heard = _unscaled(copy).predict(positions)[0][:, : wanted.shape[1]]
        if clamp:
            wanted, heard = wanted.clip(0, 1), heard.clip(0, 1)
        return CONTROLLER_SPAN * abs(heard - wanted)

    def live_network(self) -> Network:
        """The network alone, with the padding of any inputs that are not played worked in."""
        first, *rest = self.network.layers
        unused = first.weights[:, self.inputs :]
        biases = first.biases + unused.sum(axis=1) * cpp.PADDING / max(1, unused.shape[1])
        layers = [Layer(first.weights[:, : self.inputs], biases, first.activation), *rest]
        scaling = self.network.input_scaling
        scaling = scaling and (scaling[0][: self.inputs], scaling[1][: self.inputs])
        return replace(self.network, layers=layers, input_scaling=scaling)

    def strays_by(self) -> float:
        """How far the likes and dislikes pull the mapping from its network, in MIDI steps."""
        return self.errors(self.live_network()).max() if self.is_mapper else 0.0


def _unscaled(network: Network) -> Predictor:
    return Predictor(to_mlp(Network(network.layers, {"padding": cpp.PADDING})))


def for_flucoma(mapping: Mapping) -> Network:
    """It keeps the mapping's scalings."""
    network = mapping.live_network()
    if "hard_swish" not in network.activations:
        exact = replace(network, layers=_in_relus(network.layers))
        # FluCoMa does not clamp, as a mapper does.
        if not mapping.is_mapper or mapping.errors(exact, clamp=False).max() <= SAME_SOUND:
            return exact
    positions, wanted = mapping.lesson()
    last = "sigmoid" if wanted.min() >= 0 and wanted.max() <= 1 else "linear"
    shape = (mapping.inputs, *_FLUCOMA_HIDDEN, wanted.shape[1])
    start = _random_layers(shape, ("relu", "relu", last), positions)
    return replace(network, layers=_trained(start, positions, wanted, len(mapping.likes)))


def for_cpp(mapping: Mapping, outputs: int) -> Network:
    """Inputs that the mapping lacks have no effect, and such outputs rest in the middle."""
    inputs, *hidden = cpp.MODE_SHAPE
    if mapping.inputs > inputs:
        raise CannotHold(f"the firmware has {inputs} inputs, and this model has {mapping.inputs}")
    positions, wanted = mapping.lesson()
    own, shape = mapping.live_network(), (mapping.inputs, *hidden, wanted.shape[1])
    if (own.shape, own.activations) == (shape, cpp.MODE_ACTIVATIONS):
        layers = own.layers
    else:
        layers = _random_layers(shape, cpp.MODE_ACTIVATIONS, positions)
    if layers is not own.layers or mapping.strays_by() > SAME_SOUND:
        layers = _trained(layers, positions, wanted.clip(0, 1), len(mapping.likes))
    first, middle, last = layers
    spare = outputs - shape[-1]
    first = replace(first, weights=np.pad(first.weights, ((0, 0), (0, inputs - mapping.inputs))))
    last = Layer(
        np.pad(last.weights, ((0, spare), (0, 0))),
        np.pad(last.biases, (0, spare)),
        last.activation,
    )
    return Network([first, middle, last], own.metadata)


def _in_relus(layers: list[Layer]) -> list[Layer]:
    """The same function: each straight-sided activation is two rectifiers."""
    if layers[-1].activation in _AS_RELUS:
        nodes = len(layers[-1].biases)
        layers = [*layers, Layer(np.eye(nodes), np.zeros(nodes), "linear")]
    layers = [Layer(a.weights.astype(float), a.biases.astype(float), a.activation) for a in layers]
    for index in range(len(layers) - 1):
        this, following = layers[index : index + 2]
        if this.activation in _AS_RELUS:
            constant, terms = _AS_RELUS[this.activation]
            layers[index] = Layer(
                np.vstack([slope * this.weights for _, slope, _ in terms]),
                np.hstack([slope * this.biases + shift for _, slope, shift in terms]),
                "relu",
            )
            layers[index + 1] = Layer(
                np.hstack([gain * following.weights for gain, _, _ in terms]),
                following.biases + constant * following.weights.sum(axis=1),
                following.activation,
            )
    return layers


def _random_layers(
    shape: tuple[int, ...], activations: tuple[str, ...], positions: np.ndarray
) -> list[Layer]:
    """Each node's kink passes through one of the positions, so that none starts dead."""
    rng, layers, values = np.random.default_rng(1), [], positions
    for (fan_in, nodes), activation in zip(pairwise(shape), activations, strict=True):
        weights = rng.normal(size=(nodes, fan_in)) * values.any(axis=0)
        weights /= (values @ weights.T).std(axis=0)[:, None] + 1e-3
        biases = -(weights * rng.choice(values, nodes)).sum(axis=1)
        layers.append(Layer(weights, biases, activation))
        values = np.maximum(values @ weights.T + biases, 0)
    last = layers.pop()
    return [*layers, Layer(0 * last.weights, 0 * last.biases, last.activation)]


def _trained(
    layers: list[Layer], positions: np.ndarray, wanted: np.ndarray, likes: int
) -> list[Layer]:
    """Adam, on the host: the emulated library would take minutes. The likes come first."""
    rng = np.random.default_rng(1)
    parameters = Network(layers).parameters().astype(np.float32)
    gradient, mean, square = (np.zeros_like(parameters) for _ in range(3))
    net, slopes = _views(layers, parameters), _views(layers, gradient)
    positions, wanted = positions.astype(np.float32), wanted.astype(np.float32)
    care = np.full((_BATCH, 1), _CARE, np.float32)
    care[:_LIKES_IN_A_BATCH] = _CARE_FOR_A_LIKE if likes else _CARE
    for step in range(1, _STEPS + 1):
        rows = rng.integers(len(positions), size=_BATCH)
        if likes:
            rows[:_LIKES_IN_A_BATCH] = rng.integers(likes, size=_LIKES_IN_A_BATCH)
        _find_gradient(net, slopes, positions[rows], wanted[rows], care)
        mean += 0.1 * (gradient - mean)
        square += max(0.01, 1 / step) * (gradient**2 - square)
        parameters -= _RATE * (1 - step / _STEPS) * mean / (np.sqrt(square) + 1e-12)
    return net


def _views(layers: list[Layer], flat: np.ndarray) -> list[Layer]:
    sizes = [layer.weights.size for layer in layers] + [layer.biases.size for layer in layers]
    parts = np.split(flat, np.cumsum(sizes)[:-1])
    return [
        Layer(parts[i].reshape(layer.weights.shape), parts[len(layers) + i], layer.activation)
        for i, layer in enumerate(layers)
    ]


def _find_gradient(
    net: list[Layer], slopes: list[Layer], x: np.ndarray, y: np.ndarray, care: np.ndarray
) -> None:
    leak = np.float32(_LEAK if net[0].activation == "leaky_relu" else 0)
    values = [x]
    for layer in net[:-1]:
        z = values[-1] @ layer.weights.T + layer.biases
        values.append(np.maximum(z, leak * z))
    z = values[-1] @ net[-1].weights.T + net[-1].biases
    if net[-1].activation == "sigmoid":
        z = 0.5 + 0.5 * np.tanh(z / 2)
    elif net[-1].activation == "hard_sigmoid":
        z = (z / 6 + 0.5).clip(0, 1)
    # With no slope for the last activation, a saturated output recovers. Large errors count for
    # more than their squares, as it is the worst that is heard. `care` weighs small ones.
    error = (z - y) * (abs(z - y) + care)
    for layer, slope, below in reversed(list(zip(net, slopes, values, strict=True))):
        slope.weights[:], slope.biases[:] = error.T @ below, error.sum(axis=0)
        error = (error @ layer.weights) * ((below > 0) * (1 - leak) + leak)
