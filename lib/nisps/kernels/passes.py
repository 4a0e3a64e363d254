# A network's passes, as records of a program. Each covers a whole layer for a whole batch.

from .activations import activate, apply_slope
from .program import Program
from .views import Buffer, View
from .words import single


def layer_views(shape: tuple[int, ...], buffer: Buffer) -> list[tuple[View, View]]:
    """Each layer's (weights, biases) in a flat buffer of parameters or gradients."""
    views, weight, bias = [], 0, buffer.size - sum(shape[1:])
    for fan_in, nodes in zip(shape, shape[1:]):
        views.append((View(buffer, weight, fan_in, nodes), View(buffer, bias, nodes)))
        weight, bias = weight + fan_in * nodes, bias + nodes
    return views


class _Layer:
    def __init__(self, activation: str, weights: View, x: View, z: View, y: View) -> None:
        self.activation = activation
        self.weights = weights
        self.x = x
        self.z = z
        self.y = y
        self.kept: View | None = None


class Passes:
    """Adds the forward pass over the rows of `x` to `p`.

    The result is `outputs`, which is `out` if that is given. With `dropout`, `key` is as for
    Program.uniform.
    """

    def __init__(
        self,
        p: Program,
        shape: tuple[int, ...],
        activations: tuple[str, ...],
        parameters: Buffer,
        x: View,
        out: View | None = None,
        dropout: float = 0,
        key: View | None = None,
    ) -> None:
        self._p = p
        self._shape = shape
        self._layers: list[_Layer] = []
        last = len(activations) - 1
        for index, (weights, biases) in enumerate(layer_views(shape, parameters)):
            name = activations[index]
            y = out if out and index == last else p.matrix(x.rows, weights.rows)
            z = p.matrix(y.rows, y.cols) if name == "hard_swish" else y
            p.product(z, x, weights.transposed(), biases)
            activate(p, name, y, z)
            layer = _Layer(name, weights, x, z, y)
            self._layers.append(layer)
            x = y
            if key and dropout and index < last:
                layer.kept = kept = p.matrix(y.rows, y.cols)
                x = p.matrix(y.rows, y.cols)
                p.uniform(kept, key, index)
                p.above(kept, kept, dropout)
                p.mul(kept, kept, 1 / single(1 - single(dropout)))
                p.mul(x, y, kept)
        self.outputs = x

    def backward(self, error: View, buffer: Buffer, output_slope: bool = True) -> None:
        """Replaces the gradients in `buffer`, given the loss's gradient at the outputs.
        It overwrites `error` and `outputs`."""
        p = self._p
        gradients = layer_views(self._shape, buffer)
        layer = self._layers[-1]
        if output_slope:
            apply_slope(p, layer.activation, error, layer.y, layer.z)
        for index in range(len(self._layers) - 1, -1, -1):
            of_weights, of_biases = gradients[index]
            p.accumulate(of_weights, error.transposed(), layer.x)
            p.accumulate(of_biases, p.ones(error.rows), error)
            if not index:
                break
            after, spent = error, layer.y  # whose room will do for the next error, if it fits
            if spent.cols < layer.x.cols:
                spent = p.matrix(error.rows, layer.x.cols)
            error = View(spent.buffer, spent.offset, layer.x.cols, error.rows)
            p.product(error, after, layer.weights)
            layer = self._layers[index - 1]
            apply_slope(p, layer.activation, error, layer.y, layer.z)
            if layer.kept:
                p.mul(error, error, layer.kept)
