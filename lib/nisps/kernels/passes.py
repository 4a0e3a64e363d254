# A network's passes, as steps of a program. Each step covers a whole layer for a whole batch.

from .activations import activate, apply_slope, fuse
from .program import BACKWARD, FORWARD, GRADIENT, OWN, Layout, Program, View
from .words import single


def layer_views(shape: tuple[int, ...], bank: int) -> list[tuple[View, View]]:
    """Each layer's (weights, biases) in a flat buffer of parameters or gradients."""
    layout = Layout(bank)
    weights = [layout.matrix(nodes, fan_in) for fan_in, nodes in zip(shape, shape[1:])]
    return [(matrix, layout.vector(matrix.rows)) for matrix in weights]


class _Layer:
    def __init__(self, activation: str, weights: View, x: View, z: View, y: View) -> None:
        self.activation = activation
        self.weights = weights
        self.x = x
        self.z = z
        self.y = y
        self.kept: View | None = None


class Passes:
    """Adds the forward pass over the rows of `x` to `p`, with the parameters in buffer `bank`.

    The result is `outputs`, which is `out` if that is given. With `dropout`, `key` is as for
    Program.uniform.
    """

    def __init__(
        self,
        p: Program,
        shape: tuple[int, ...],
        activations: tuple[str, ...],
        bank: int,
        x: View,
        out: View | None = None,
        dropout: float = 0,
        key: View | None = None,
    ) -> None:
        self._p = p
        self._shape = shape
        self._layers: list[_Layer] = []
        last = len(activations) - 1
        for index, (weights, biases) in enumerate(layer_views(shape, bank)):
            name = activations[index]
            y = out if out and index == last else p.work.matrix(x.rows, weights.rows)
            z = p.work.matrix(y.rows, y.cols) if name == "hard_swish" else y
            p.product(FORWARD, z, x, weights, biases)
            if not fuse(p, name, y):
                activate(p, name, y, z)
            layer = _Layer(name, weights, x, z, y)
            self._layers.append(layer)
            x = y
            if key and dropout and index < last:
                layer.kept = kept = p.work.matrix(y.rows, y.cols)
                x = p.work.matrix(y.rows, y.cols)
                p.uniform(kept, key, index)
                p.above(kept, kept, dropout)
                p.mul(kept, kept, 1 / single(1 - single(dropout)))
                p.mul(x, y, kept)
        self.outputs = x

    def backward(self, error: View, bank: int, output_slope: bool = True) -> None:
        """Replaces the gradients in buffer `bank`, given the loss's gradient at the outputs.
        It overwrites `error` and `outputs`."""
        p = self._p
        ones = View(OWN, p.constant((1,)).offset, 1, error.rows, 0)
        gradients = layer_views(self._shape, bank)
        layer = self._layers[-1]
        if output_slope:
            apply_slope(p, layer.activation, error, layer.y, layer.z)
        for index in range(len(self._layers) - 1, -1, -1):
            of_weights, of_biases = gradients[index]
            p.product(GRADIENT, of_weights, error, layer.x)
            p.product(GRADIENT, of_biases, ones, error)
            if not index:
                break
            after, error = error, p.work.matrix(error.rows, layer.x.cols)
            p.product(BACKWARD, error, after, layer.weights)
            layer = self._layers[index - 1]
            if not fuse(p, layer.activation, layer.y):
                apply_slope(p, layer.activation, error, layer.y, layer.z)
            if layer.kept:
                p.mul(error, error, layer.kept)
