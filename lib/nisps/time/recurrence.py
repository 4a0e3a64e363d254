# The gated recurrent unit, with PyTorch's equations, and backpropagation through time:
#   r = sigmoid(Wir x + bir + Whr h + bhr)      z = sigmoid(Wiz x + biz + Whz h + bhz)
#   n = tanh(Win x + bin + r * (Whn h + bhn))   h' = (1 - z) * n + z * h

import math

from .. import checks
from ..kernels.loops import Loop
from ..kernels.on_demand import activations
from ..kernels.views import View, largest
from ..kernels.words import single
from ..layers import Layer, Wiring
from .frames import LARGEST, add_product, add_rows, begin_sum, frames_and_channels, matrix

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..kernels.program import Program


class GRU(Layer):
    """It gives its last state, or with `sequence`, its state after each frame. The weights are the
    input's and then the state's, each as [r, z, n][unit][source]; the biases likewise."""

    NAME = "gru"

    def __init__(self, units: int, sequence: bool = False) -> None:
        self.units = checks.whole("units", units, 1, LARGEST)
        if not isinstance(sequence, bool):
            raise ValueError(f"sequence must be True or False, not {sequence!r}")
        self.sequence = sequence

    def options(self) -> "dict[str, Any]":
        return {"units": self.units, "sequence": self.sequence}

    def measure(self, shape: tuple[int, ...]) -> tuple[tuple[int, ...], int, int]:
        frames, channels = frames_and_channels("GRU", shape)
        units = self.units
        outputs = (frames, units) if self.sequence else (units,)
        return outputs, 3 * units * (channels + units), 6 * units

    def spreads(self, shape: tuple[int, ...]) -> tuple[float, float]:
        return (math.sqrt(single(1 / self.units)),) * 2

    def window(self, frames: int) -> tuple[int, int]:
        return 1, 1

    def forward(self, p: "Program", w: Wiring) -> None:
        (frames, channels), units = w.shape, self.units
        x_gates, x_new, h_gates, h_new = self._weights(w.weights, channels)
        biases, gate_biases = self._biases(w.biases), p.vector(2 * units)
        tape = w.kept = _Tape(p, w.x.rows, units, frames if w.learning else 0)
        p.add(gate_biases, biases[0], biases[2])
        if not w.carries:
            p.copy(tape.state(0), 0)
        with Loop(p, frames) as loop:
            x = loop.slide(w.x.columns(0, channels), channels)
            h, gates, recalled, new, following = tape.slide(loop)
            p.product(gates, x, x_gates.transposed(), gate_biases)
            add_product(p, gates, h, h_gates.transposed())
            activations().activate(p, "sigmoid", gates, gates)
            p.product(recalled, h, h_new.transposed(), biases[3])
            p.mul(new, recalled, gates.columns(0, units))
            add_product(p, new, x, x_new.transposed())
            p.add(new, new, biases[1])
            activations().activate(p, "tanh", new, new)
            p.sub(following, h, new)
            p.mul(following, following, gates.columns(units, units))
            p.add(following, following, new)
            if self.sequence:
                p.copy(loop.slide(w.y.columns(0, units), units), following)
        if not self.sequence:
            p.copy(w.y, tape.state(frames))

    def backward(self, p: "Program", w: Wiring) -> None:
        (frames, channels), units, rows = w.shape, self.units, w.x.rows
        x_gates, x_new, h_gates, h_new = self._weights(w.weights, channels)
        sums = self._weights(w.weight_gradients, channels)
        bias_sums = self._biases(w.bias_gradients)
        begin_sum(p, w.weight_gradients)
        begin_sum(p, w.bias_gradients)
        at_gates, at_new = p.matrix(rows, 2 * units), p.matrix(rows, units)
        at_reset, at_update = at_gates.columns(0, units), at_gates.columns(units, units)
        at_state = p.matrix(rows, units) if self.sequence else w.error
        if self.sequence:
            p.copy(at_state, 0)
        with Loop(p, frames, True) as loop:
            x = loop.slide(w.x.columns(0, channels), channels)
            h, gates, recalled, new, _ = w.kept.slide(loop)
            if self.sequence:
                p.add(at_state, at_state, loop.slide(w.error.columns(0, units), units))
            p.sub(at_update, h, new)
            p.mul(at_update, at_update, at_state)
            p.copy(at_new, at_state)
            p.mul(at_state, at_state, gates.columns(units, units))
            p.sub(at_new, at_new, at_state)
            activations().apply_slope(p, "tanh", at_new, new, new)
            p.mul(at_reset, at_new, recalled)
            activations().apply_slope(p, "sigmoid", at_gates, gates, gates)

            add_product(p, sums[0], at_gates.transposed(), x)
            add_product(p, sums[1], at_new.transposed(), x)
            add_rows(p, bias_sums[0], at_gates)
            add_rows(p, bias_sums[1], at_new)
            if w.x_error:
                at_x = loop.slide(w.x_error.columns(0, channels), channels)
                p.product(at_x, at_gates, x_gates)
                add_product(p, at_x, at_new, x_new)

            p.mul(at_new, at_new, gates.columns(0, units))  # and so at what was recalled
            add_product(p, sums[2], at_gates.transposed(), h)
            add_product(p, sums[3], at_new.transposed(), h)
            add_rows(p, bias_sums[3], at_new)
            add_product(p, at_state, at_gates, h_gates)
            add_product(p, at_state, at_new, h_new)
        p.copy(bias_sums[2], bias_sums[0])

    def _weights(self, row: View, channels: int) -> list[View]:
        """The input's for both gates and for n, and then the state's."""
        units, views, first = self.units, [], 0
        for cols in (channels, units):
            for rows in (2 * units, units):
                views.append(matrix(row, rows, cols, first))
                first += rows * cols
        return views

    def _biases(self, row: View) -> list[View]:
        units = self.units
        return [row.columns(at * units, n * units) for at, n in ((0, 2), (2, 1), (3, 2), (5, 1))]


class _Tape:
    """What each frame leaves for the backward pass. With none to keep, all use the same words."""

    def __init__(self, p: "Program", rows: int, units: int, frames: int) -> None:
        self._rows, self._units, self._block = rows, units, largest(rows, p.most) * units
        self._stride = 5 * self._block if frames else 0
        self._words = p.vector(self._block * (5 * frames + 1 if frames else 5))

    def state(self, frame: int) -> View:
        """Before that frame."""
        return matrix(self._words, self._rows, self._units, frame * self._stride)

    def slide(self, loop: Loop) -> list[View]:
        """The state, the gates r and z, Whn h + bhn, n, and the next state."""
        views = []
        for at, width in ((0, 1), (1, 2), (3, 1), (4, 1)):
            views.append(matrix(self._words, self._rows, width * self._units, at * self._block))
        return [loop.slide(view, self._stride) for view in views + [self.state(1)]]
