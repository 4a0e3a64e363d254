# A multilayer perceptron: its parameters, in one flat array, and its prediction.

import math
from array import array

from micropython import const

from . import checks
from .kernels.activations import ACTIVATIONS
from .kernels.passes import Passes, layer_views
from .kernels.program import Program
from .kernels.views import Buffer, View
from .kernels.words import single, zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Sequence

    from .storage import Reader

    Scaling = tuple[Sequence[float], Sequence[float]]

MOST_PARAMETERS = const(1_000_000)
_RECTIFIERS = ("relu", "leaky_relu", "hard_swish")


def parameter_count(shape: "Any") -> int:
    """Checks a shape, and gives its number of weights and biases."""
    if not isinstance(shape, (tuple, list)) or len(shape) < 2:
        raise ValueError(f"shape must list the inputs and at least one layer, not {shape!r}")
    for size in shape:
        checks.whole("each size in shape", size, 1, 0x3FFFFFFF)
    count = sum((fan_in + 1) * nodes for fan_in, nodes in zip(shape, shape[1:]))
    if count > MOST_PARAMETERS:
        raise ValueError(
            f"shape {shape} needs {4 * count} bytes for {count} parameters, "
            f"and the limit is {MOST_PARAMETERS} parameters"
        )
    return count


def _activations(names: "Any", layers: int) -> tuple[str, ...]:
    if names is None:
        return ("leaky_relu",) * (layers - 1) + ("sigmoid",)
    if not isinstance(names, (tuple, list)) or len(names) != layers:
        raise ValueError(f"activations must list a name for each of the {layers} layers")
    for name in names:
        if name not in ACTIVATIONS:
            raise ValueError(f"unknown activation {name!r}: use one of {', '.join(ACTIVATIONS)}")
    return tuple(names)


def _scaling(name: str, given: "Any", length: int) -> tuple[array, array] | None:
    if given is None:
        return None
    if not isinstance(given, (tuple, list)) or len(given) != 2:
        raise ValueError(f"{name} must be a pair: the offsets and the spans")
    offsets, spans = (checks.Intake(name, length).take_finite(part)[:] for part in given)
    for span in spans:
        checks.positive("each span of " + name, abs(span))
    return offsets, spans


def scale_in(p: Program, out: View, raw: View, scaling: "Scaling | None") -> View:
    """Adds the step from a user's units to a network's, if any. Gives where the result is."""
    if not scaling:
        return raw
    p.sub(out, raw, p.constant(scaling[0]))
    p.div(out, out, p.constant(scaling[1]))
    return out


class MLP:
    """A scaling is (offsets, spans): the network itself sees (value - offset) / span."""

    KIND = "network"

    def __init__(
        self,
        shape: "Sequence[int]",
        activations: "Sequence[str] | None" = None,
        seed: int = 1,
        input_scaling: "Scaling | None" = None,
        output_scaling: "Scaling | None" = None,
    ) -> None:
        count = parameter_count(shape)
        self._shape = shape = tuple(shape)
        self._activations = _activations(activations, len(shape) - 1)
        self._input_scaling = _scaling("input_scaling", input_scaling, shape[0])
        self._output_scaling = _scaling("output_scaling", output_scaling, shape[-1])
        self.metadata: dict[str, Any] = {}
        self._parameters = checks.reserve(f"a network of shape {shape}", count)
        self._count = count
        self._inputs = shape[0]
        self._input = checks.Intake("the input", shape[0])
        self._output = zeros("f", shape[-1])
        self.randomise(seed)
        self._prediction = code = self._predicting().compile()
        self._entry, self._handle = code.entry, code.handle

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def activations(self) -> tuple[str, ...]:
        return self._activations

    @property
    def input_scaling(self) -> tuple[array, array] | None:
        return self._input_scaling

    @property
    def output_scaling(self) -> tuple[array, array] | None:
        return self._output_scaling

    @property
    def parameters(self) -> array:
        """The live array that get_weights copies."""
        return self._parameters

    def predict(self, x: "Sequence[float]") -> array:
        """The result is the network's own array, which the next call reuses."""
        if x is not self._input.known or len(x) != self._inputs:
            x = self._input.take(x)
        if x is self._output:  # fed back: a layer cannot read and write one array
            x = self._input.detach()
        if self._entry(self._handle, self._parameters, x, self._output):
            self._input.take_finite(x)
            raise ValueError("the input is so large that the network overflows float32")
        return self._output

    def weight_count(self) -> int:
        # Whatever sizes a buffer by the parameters asks here, as the live array can be resized.
        if len(self._parameters) != self._count:
            raise ValueError(
                f"net.parameters has been resized from {self._count} values to "
                f"{len(self._parameters)}: set_weights puts that right"
            )
        return self._count

    def get_weights(self) -> array:
        """Each layer's [node][input] weights, then each layer's biases."""
        return self._parameters[:]

    def set_weights(self, values: "Sequence[float]") -> None:
        self._parameters[:] = checks.Intake("the weights", self._count).take_finite(values)

    def randomise(self, seed: int) -> None:
        """He-uniform weights before a rectifier and Glorot-uniform otherwise. Hidden biases are
        random too, so that the kinks do not all pass through the origin."""
        parameters = Buffer("parameters", self._count)
        p = Program(parameters)
        key = p.constant((checks.whole("seed", seed, 0, checks.LARGEST_SEED), 0), "i")
        layers = layer_views(self._shape, parameters)
        for index, (weights, biases) in enumerate(layers):
            rectified = self._activations[index] in _RECTIFIERS
            fan = weights.cols if rectified else weights.cols + weights.rows
            for stream, view, variance in ((0, weights, 6 / fan), (1, biases, 1 / weights.cols)):
                p.uniform(view, key, 2 * index + stream)
                p.sub(view, view, 0.5)
                p.mul(view, view, 2 * math.sqrt(single(variance)))
        p.copy(layers[-1][1], 0)
        p.compile().run(self._parameters)

    def _predicting(self) -> Program:
        # All three are arguments, as a caller can resize them, and so move them.
        parameters = Buffer("parameters", self._count)
        x, y = Buffer("input", self._inputs).whole(), Buffer("output", self._shape[-1]).whole()
        p = Program(parameters, x.buffer, y.buffer)
        p.limit(x)
        if self._input_scaling:
            x = scale_in(p, p.vector(x.cols), x, self._input_scaling)
        Passes(p, self._shape, self._activations, parameters, x, y)
        if self._output_scaling:
            p.mul(y, y, p.constant(self._output_scaling[1]))
            p.add(y, y, p.constant(self._output_scaling[0]))
        return p

    def _pack(self) -> "tuple[dict[str, Any], list[array]]":
        self.weight_count()
        checks.all_finite("the weights", self._parameters)
        scalings = (self._input_scaling, self._output_scaling)
        header = {
            "shape": self._shape,
            "activations": self._activations,
            "scaled": [bool(scaling) for scaling in scalings],
            "metadata": self.metadata,
        }
        parts = [part for scaling in scalings if scaling for part in scaling]
        return header, parts + [self._parameters]

    @staticmethod
    def _unpack(header: "dict[str, Any]", reader: "Reader") -> "MLP":
        shape = header["shape"]
        reader.expect(parameter_count(shape))
        scaled_in, scaled_out = header["scaled"]
        ins = (reader.floats(shape[0]), reader.floats(shape[0])) if scaled_in else None
        outs = (reader.floats(shape[-1]), reader.floats(shape[-1])) if scaled_out else None
        net = MLP(shape, header["activations"], 1, ins, outs)
        reader.fill(net._parameters)
        checks.all_finite("the weights", net._parameters)
        net.metadata.update(header["metadata"])
        return net
