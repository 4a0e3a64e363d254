# Convolution over frames, as one product for each window.

from .. import checks
from ..kernels.loops import Loop
from ..kernels.on_demand import activations
from ..layers import Dense, Wiring
from .frames import LARGEST, add_product, begin_sum, each_frame, frames_and_channels

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..kernels.program import Program


class Conv1D(Dense):
    """A dense layer on each window of `kernel` frames. Its weights are [filter][frame][channel],
    and `padding` frames of zeros lie at each end of its input."""

    NAME = "conv1d"

    def __init__(
        self,
        filters: int,
        kernel: int,
        stride: int = 1,
        padding: int = 0,
        activation: str = "linear",
    ) -> None:
        super().__init__(checks.whole("filters", filters, 1, LARGEST), activation)
        self.kernel = checks.whole("kernel", kernel, 1, LARGEST)
        self.stride = checks.whole("stride", stride, 1, LARGEST)
        self.padding = checks.whole("padding", padding, 0, kernel - 1)

    def options(self) -> "dict[str, Any]":
        sizes = {"filters": self.nodes, "kernel": self.kernel, "stride": self.stride}
        return dict(sizes, padding=self.padding, activation=self.activation)

    def measure(self, shape: tuple[int, ...]) -> tuple[tuple[int, ...], int, int]:
        frames, channels = frames_and_channels("Conv1D", shape)
        spare = frames + 2 * self.padding - self.kernel
        if spare < 0:
            raise ValueError(f"Conv1D's kernel of {self.kernel} is longer than {frames} frames")
        weights = self.nodes * self.kernel * channels
        return (spare // self.stride + 1, self.nodes), weights, self.nodes

    def spreads(self, shape: tuple[int, ...]) -> tuple[float, float]:
        return super().spreads((self.kernel, shape[1]))

    def window(self, frames: int) -> tuple[int, int]:
        if self.padding:
            raise ValueError("a stream has no end to pad, so its Conv1D cannot have padding")
        return self.kernel, self.stride

    def forward(self, p: "Program", w: Wiring) -> None:
        if self.kernel == self.stride == 1:
            w.kept = self._by_frame(w)
            return super().forward(p, w.kept)
        z = w.kept = p.matrix(w.y.rows, w.y.cols) if self.activation == "hard_swish" else w.y
        for count, out, start, skipped, size in self._stretches(w):
            with Loop(p, count) as loop:
                p.product(
                    loop.slide(z.columns(out, self.nodes), self.nodes),
                    loop.slide(w.x.columns(start, size), self.stride * w.shape[1]),
                    self.matrix(w.weights).columns(skipped, size).transposed(),
                    w.biases,
                )
        activations().activate(p, self.activation, w.y, z)

    def backward(self, p: "Program", w: Wiring) -> None:
        if self.kernel == self.stride == 1:
            flat = w.kept
            flat.error, flat.sloped = each_frame(w.error, self.nodes), w.sloped
            flat.x_error = w.x_error and each_frame(w.x_error, w.shape[1])
            flat.weight_gradients, flat.bias_gradients = w.weight_gradients, w.bias_gradients
            return super().backward(p, flat)
        if w.sloped:
            activations().apply_slope(p, self.activation, w.error, w.y, w.kept)
        errors, gradients = each_frame(w.error, self.nodes), self.matrix(w.weight_gradients)
        p.accumulate(w.bias_gradients, p.ones(errors.rows), errors)
        begin_sum(p, gradients)
        if w.x_error:
            p.copy(w.x_error, 0)
        step = self.stride * w.shape[1]
        for count, out, start, skipped, size in self._stretches(w):
            with Loop(p, count) as loop:
                error = loop.slide(w.error.columns(out, self.nodes), self.nodes)
                window = loop.slide(w.x.columns(start, size), step)
                add_product(p, gradients.columns(skipped, size), error.transposed(), window)
                if w.x_error:
                    window = loop.slide(w.x_error.columns(start, size), step)
                    add_product(p, window, error, self.matrix(w.weights).columns(skipped, size))

    def _by_frame(self, w: Wiring) -> Wiring:
        """With windows of one frame, all of a batch is one product."""
        flat = Wiring()
        flat.x, flat.y = each_frame(w.x, w.shape[1]), each_frame(w.y, self.nodes)
        flat.weights, flat.biases = w.weights, w.biases
        return flat

    def _stretches(self, w: Wiring) -> list[list[int]]:
        """Runs of windows that the padding cuts alike: how many; where the first's outputs and
        inputs start; and the first weight of a filter that they use, and how many."""
        frames, channels = w.shape
        found: list[list[int]] = []
        for out in range(w.y.cols // self.nodes):
            first = out * self.stride - self.padding
            start, end = max(first, 0), min(first + self.kernel, frames)
            used = [(start - first) * channels, (end - start) * channels]
            if found and found[-1][3:] == used:
                found[-1][0] += 1
            else:
                found.append([1, out * self.nodes, start * channels] + used)
        return found
