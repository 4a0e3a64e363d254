# What a layer is, and the dense one. docs/library.md shows how to write another.

import math

from . import checks
from .kernels.on_demand import activations
from .kernels.views import View
from .kernels.words import single

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .kernels.program import Program

_RECTIFIERS = ("relu", "leaky_relu", "hard_swish")
_KINDS: "dict[str, Any]" = {}


class Wiring:
    """One layer's views in one program. A row of `x` or `y` is one example, flat."""

    shape: tuple[int, ...]  # of one example in `x`
    weights: View  # one row each. A layer that has none is given none
    biases: View
    x: View
    y: View
    first: "tuple[Layer, Wiring]"  # the network's first layer, whose parameters it may share
    learning = False  # whether a backward pass will follow
    carries = False  # whether it goes on from where the program's last run left off
    # For the backward pass.
    error: View  # the loss's gradient at `y`, which the layer may overwrite
    x_error: View | None  # for its gradient at `x`, unless nothing needs that
    weight_gradients: View
    bias_gradients: View
    sloped = True  # False if `error` is to pass the activation unchanged
    kept: "Any"  # whatever the forward pass leaves for the backward one


class Layer:
    """A layer holds only its options, so it may be used in several networks."""

    NAME = ""
    activation = "linear"

    def options(self) -> "dict[str, Any]":
        """The constructor's arguments, for a file."""
        return {}

    def measure(self, shape: tuple[int, ...]) -> tuple[tuple[int, ...], int, int]:
        """For inputs of this shape: that of its outputs, and how many weights and biases."""
        raise NotImplementedError

    def spreads(self, shape: tuple[int, ...]) -> tuple[float, float]:
        """The first weights, and the first biases, are uniform within these either side of 0."""
        return 1, 0

    def check_input(self, values: "Any") -> None:
        """A first layer that cannot take every finite value says here what is wrong."""

    def forward(self, p: Program, w: Wiring) -> None:
        raise NotImplementedError

    def backward(self, p: Program, w: Wiring) -> None:
        """Adds to the gradients of its parameters, and fills in `x_error`."""
        raise NotImplementedError


def register_layer(kind: "Any") -> "Any":
    """A class's decorator, which lets `load` build it by its NAME."""
    _KINDS[kind.NAME] = kind
    return kind


def layer_named(name: str, options: "dict[str, Any]") -> Layer:
    if name in _KINDS:
        return _KINDS[name](**options)
    from .time import LAYERS, class_named

    if name not in LAYERS:
        raise ValueError(f"it has a layer of the kind {name!r}: import its module first")
    return class_named(LAYERS[name])(**options)


def size_of(shape: tuple[int, ...]) -> int:
    size = 1
    for length in shape:
        size *= length
    return size


@register_layer
class Dense(Layer):
    NAME = "dense"

    def __init__(self, nodes: int, activation: str = "linear") -> None:
        self.nodes = checks.whole("each size in shape", nodes, 1, 0x3FFFFFFF)
        if activation not in activations().ACTIVATIONS:
            names = ", ".join(activations().ACTIVATIONS)
            raise ValueError(f"unknown activation {activation!r}: use one of {names}")
        self.activation = activation

    def options(self) -> "dict[str, Any]":
        return {"nodes": self.nodes, "activation": self.activation}

    def measure(self, shape: tuple[int, ...]) -> tuple[tuple[int, ...], int, int]:
        return (self.nodes,), self.nodes * size_of(shape), self.nodes

    def spreads(self, shape: tuple[int, ...]) -> tuple[float, float]:
        """He's before a rectifier and Glorot's otherwise. Random biases keep the kinks from all
        passing through the origin."""
        fan_in = size_of(shape)
        fan = fan_in if self.activation in _RECTIFIERS else fan_in + self.nodes
        return math.sqrt(single(6 / fan)), math.sqrt(single(1 / fan_in))

    def forward(self, p: Program, w: Wiring) -> None:
        z = w.kept = p.matrix(w.y.rows, self.nodes) if self.activation == "hard_swish" else w.y
        p.product(z, w.x, self.matrix(w.weights).transposed(), w.biases)
        activations().activate(p, self.activation, w.y, z)

    def backward(self, p: Program, w: Wiring) -> None:
        if w.sloped:
            activations().apply_slope(p, self.activation, w.error, w.y, w.kept)
        p.accumulate(self.matrix(w.weight_gradients), w.error.transposed(), w.x)
        p.accumulate(w.bias_gradients, p.ones(w.error.rows), w.error)
        if w.x_error:
            p.product(w.x_error, w.error, self.matrix(w.weights))

    def matrix(self, weights: View) -> View:
        """Its row of weights as [node][input]."""
        return View(weights.buffer, weights.offset, weights.cols // self.nodes, self.nodes)
