# Layers on top of one another: where their parameters lie, and their passes through a program.

from micropython import const

from . import checks
from .kernels.views import Buffer, View
from .kernels.words import single
from .layers import Layer, Wiring, size_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .kernels.program import Program

MOST_PARAMETERS = const(1_000_000)


class Stack:
    """The parameters are each layer's weights, which decay, and then each layer's biases."""

    def __init__(self, input_shape: "Any", layers: "Any") -> None:
        if not isinstance(layers, (tuple, list)) or not layers:
            raise ValueError(f"layers must list at least one layer, not {layers!r}")
        shape = tuple(input_shape) if isinstance(input_shape, (tuple, list)) else (input_shape,)
        for size in shape or (None,):
            checks.whole("each size in shape", size, 1, 0x3FFFFFFF)
        self.layers: tuple[Layer, ...] = tuple(layers)
        self.shapes = [shape]  # of the input, and then of each layer's output
        self._counts = []
        self.weights = self.size = 0
        for layer in layers:
            if not isinstance(layer, Layer):
                raise ValueError(f"{layer!r} is not a layer, such as Dense(8)")
            shape, weights, biases = layer.measure(shape)
            self.shapes.append(shape)
            self._counts.append((weights, biases))
            self.weights += weights
            self.size += weights + biases
        self.sizes = tuple(map(size_of, self.shapes))
        if not 0 < self.size <= MOST_PARAMETERS:
            raise ValueError(
                f"shape {self.sizes} needs {4 * self.size} bytes for {self.size} parameters, "
                f"and the limit is from 1 to {MOST_PARAMETERS} parameters"
            )

    def views(self, parameters: Buffer) -> "list[tuple[Any, Any]]":
        """Each layer's row of weights and of biases, or None, in parameters or gradients."""
        views, weight, bias = [], 0, self.weights
        for weights, biases in self._counts:
            views.append(
                (
                    View(parameters, weight, weights) if weights else None,
                    View(parameters, bias, biases) if biases else None,
                )
            )
            weight, bias = weight + weights, bias + biases
        return views

    def add_randomising(self, p: Program, parameters: Buffer, key: View) -> None:
        views = self.views(parameters)
        for index, layer in enumerate(self.layers):
            for part, spread in enumerate(layer.spreads(self.shapes[index])):
                view = views[index][part]
                if view:
                    p.uniform(view, key, 2 * index + part)
                    p.sub(view, view, 0.5)
                    p.mul(view, view, 2 * spread)
        if all(views[-1]):
            p.copy(views[-1][1], 0)


class Passes:
    """Adds the forward pass over the rows of `x` to `p`.

    The result is `outputs`, which is `out` if that is given. With `dropout`, `key` is as for
    Program.uniform.
    """

    def __init__(
        self,
        p: Program,
        stack: Stack,
        parameters: Buffer,
        x: View,
        out: View | None = None,
        dropout: float = 0,
        key: View | None = None,
        learning: bool = False,
        carries: bool = False,
    ) -> None:
        self._p, self._stack = p, stack
        self._wirings: list[Wiring] = []
        self._dropped: dict[int, View] = {}
        last = len(stack.layers) - 1
        for index, views in enumerate(stack.views(parameters)):
            w = Wiring()
            w.shape, w.x, (w.weights, w.biases) = stack.shapes[index], x, views
            x = w.y = out if out and index == last else p.matrix(x.rows, stack.sizes[index + 1])
            self._wirings.append(w)
            w.first, w.learning, w.carries = (stack.layers[0], self._wirings[0]), learning, carries
            stack.layers[index].forward(p, w)
            if key and dropout and index < last:
                kept = self._dropped[index] = p.matrix(x.rows, x.cols)
                x = p.matrix(x.rows, x.cols)
                p.uniform(kept, key, index)
                p.above(kept, kept, dropout)
                p.mul(kept, kept, 1 / single(1 - single(dropout)))
                p.mul(x, w.y, kept)
        self.outputs = x

    def backward(self, error: View, gradients: Buffer, last_slope: bool = True) -> None:
        """Given the loss's gradient at the outputs, which it overwrites. The first backward pass
        of a program replaces the gradients, and any other adds to them."""
        p, views = self._p, self._stack.views(gradients)
        self._wirings[-1].sloped = last_slope
        self._wirings[0].bias_gradients = views[0][1]  # for a layer that is tied to it
        spent = None  # the outputs of the layer above, whose room is free again
        for index in range(len(views) - 1, -1, -1):
            w = self._wirings[index]
            if index in self._dropped:
                p.mul(error, error, self._dropped[index])
            w.error, w.x_error, (w.weight_gradients, w.bias_gradients) = error, None, views[index]
            if index:
                room = spent if spent and spent.cols >= w.x.cols else p.matrix(w.x.rows, w.x.cols)
                error = w.x_error = View(room.buffer, room.offset, w.x.cols, w.x.rows)
            self._stack.layers[index].backward(p, w)
            spent = w.y
