# A network: a stack of layers, its parameters in one flat array, and its prediction.

from array import array

from . import checks
from .kernels.on_demand import new_program
from .kernels.views import Buffer, View
from .kernels.words import zeros
from .layers import Dense, Layer, layer_named
from .stack import Passes, Stack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Sequence

    from .kernels.program import Program
    from .packing import Reader, Writer

    Scaling = tuple[Sequence[float], Sequence[float]]

_len = len  # a global is found much sooner than a built-in


class Sequential:
    """A scaling is (offsets, spans): the layers see (value - offset) / span. With a seed of None,
    the parameters start as zeros."""

    KIND = "network"

    def __init__(
        self,
        input_shape: "int | Sequence[int]",
        layers: "Sequence[Layer]",
        seed: int | None = 1,
        input_scaling: "Scaling | None" = None,
        output_scaling: "Scaling | None" = None,
    ) -> None:
        self.stack = stack = Stack(input_shape, layers)
        self._inputs, outputs = stack.sizes[0], stack.sizes[-1]
        self._input_scaling = _scaling("input_scaling", input_scaling, self._inputs)
        self._output_scaling = _scaling("output_scaling", output_scaling, outputs)
        self.metadata: dict[str, Any] = {}
        self._parameters = checks.reserve(f"a network of shape {stack.sizes}", stack.size)
        self._input = checks.Floats("the input", self._inputs)
        self._output = zeros("f", outputs)
        if seed is not None:
            self.randomise(seed)
        self._prediction = code = self._predicting().compile()
        # Unpacking is quicker than reading attributes. With a fifth part, predict's frame would
        # come from the heap.
        self._for_predict = code.entry, code.handle, self._parameters, self._output

    @property
    def shape(self) -> tuple[int, ...]:
        """How many values go in, and then how many come out of each layer."""
        return self.stack.sizes

    @property
    def layers(self) -> tuple[Layer, ...]:
        return self.stack.layers

    @property
    def activations(self) -> tuple[str, ...]:
        return tuple([layer.activation for layer in self.stack.layers])

    @property
    def is_plain(self) -> bool:
        """Whether an MLP could be the same network."""
        return len(self.stack.shapes[0]) == 1 and set(map(type, self.stack.layers)) == {Dense}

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
        entry, handle, parameters, output = self._for_predict
        if x is not self._input.known or _len(x) != self._inputs:
            x = self._take(x)
        if entry(handle, parameters, x, output):
            self._refuse(x)
        return output

    def weight_count(self) -> int:
        checks.unresized(self._parameters, self.stack.size)
        return self.stack.size

    def get_weights(self) -> array:
        """Each layer's weights, then each layer's biases."""
        return self._parameters[:]

    def set_weights(self, values: "Sequence[float]") -> None:
        self._parameters[:] = checks.Floats("the weights", self.stack.size).take_finite(values)

    def randomise(self, seed: int) -> None:
        parameters = Buffer("parameters", self.stack.size)
        p = new_program(parameters)
        key = p.constant((checks.whole("seed", seed, 0, checks.LARGEST_SEED), 0), "i")
        self.stack.add_randomising(p, parameters, key)
        p.compile().run(self._parameters)

    def pack(self, file: "Writer") -> "dict[str, Any]":
        checks.unresized(self._parameters, self.stack.size)
        checks.all_finite("the weights", self._parameters)
        if not isinstance(self.metadata, dict):
            raise ValueError("metadata must be a dict")
        header: dict[str, Any] = {"scaled": [], "metadata": self.metadata}
        for scaling in (self._input_scaling, self._output_scaling):
            header["scaled"].append(bool(scaling))
            file.arrays.extend(scaling or ())
        file.arrays.append(self._parameters)
        if self.is_plain:
            header["shape"], header["activations"] = self.shape, self.activations
        else:
            file.version = 2
            header["input_shape"] = self.stack.shapes[0]
            header["layers"] = [(layer.NAME, layer.options()) for layer in self.layers]
        return header

    @staticmethod
    def unpack(header: "dict[str, Any]", file: "Reader") -> "Sequential":
        kind: Any = MLP
        if "layers" in header:
            kind = Sequential
            arguments = header["input_shape"], [layer_named(*entry) for entry in header["layers"]]
            stack = Stack(*arguments)
        else:
            arguments = header["shape"], header["activations"]
            stack = Stack(header["shape"][0], _dense_layers(*arguments))
        file.expect(stack.size)
        scalings = []
        for scaled, size in zip(header["scaled"], (stack.sizes[0], stack.sizes[-1])):
            scalings.append((file.floats(size), file.floats(size)) if scaled else None)
        net = kind(arguments[0], arguments[1], None, scalings[0], scalings[1])
        file.fill(net.parameters)
        checks.all_finite("the weights", net.parameters)
        net.metadata.update(header["metadata"])
        return net

    def _take(self, x: "Sequence[float]") -> array:
        # A layer cannot work in place, so the output must never become the known input.
        return self._input.copy_of(x) if x is self._output else self._input.take(x)

    def _refuse(self, x: "Sequence[float]") -> None:
        self.layers[0].check_input(self._input.take_finite(x))
        raise ValueError("the input is so large that the network overflows float32")

    def _predicting(self) -> Program:
        # All three are arguments, as a caller can resize them, and so move them.
        parameters = Buffer("parameters", self.stack.size)
        x, y = Buffer("input", self._inputs).whole(), Buffer("output", len(self._output)).whole()
        p = new_program(parameters, x.buffer, y.buffer)
        p.limit(x)
        if self._input_scaling:
            x = scale_in(p, p.vector(x.cols), x, self._input_scaling)
        Passes(p, self.stack, parameters, x, y)
        if self._output_scaling:
            p.mul(y, y, p.constant(self._output_scaling[1]))
            p.add(y, y, p.constant(self._output_scaling[0]))
        return p


class MLP(Sequential):
    """Dense layers alone, by their sizes."""

    def __init__(
        self,
        shape: "Sequence[int]",
        activations: "Sequence[str] | None" = None,
        seed: int | None = 1,
        input_scaling: "Scaling | None" = None,
        output_scaling: "Scaling | None" = None,
    ) -> None:
        layers = _dense_layers(shape, activations)
        super().__init__([shape[0]], layers, seed, input_scaling, output_scaling)


def scale_in(p: Program, out: View, raw: View, scaling: "Scaling | None") -> View:
    """Adds the step from a user's units to a network's, if any. Gives where the result is."""
    if not scaling:
        return raw
    p.sub(out, raw, p.constant(scaling[0]))
    p.div(out, out, p.constant(scaling[1]))
    return out


def _dense_layers(shape: "Any", activations: "Any") -> list[Dense]:
    if not isinstance(shape, (tuple, list)) or len(shape) < 2:
        raise ValueError(f"shape must list the inputs and at least one layer, not {shape!r}")
    layers = len(shape) - 1
    if activations is None:
        activations = ("leaky_relu",) * (layers - 1) + ("sigmoid",)
    if not isinstance(activations, (tuple, list)) or len(activations) != layers:
        raise ValueError(f"activations must list a name for each of the {layers} layers")
    return list(map(Dense, shape[1:], activations))


def _scaling(name: str, given: "Any", length: int) -> tuple[array, array] | None:
    if given is None:
        return None
    if not isinstance(given, (tuple, list)) or len(given) != 2:
        raise ValueError(f"{name} must be a pair: the offsets and the spans")
    offsets, spans = (checks.Floats(name, length).take_finite(part)[:] for part in given)
    for span in spans:
        checks.positive("each span of " + name, abs(span))
    return offsets, spans
