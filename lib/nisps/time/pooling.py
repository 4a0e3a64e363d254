# The largest or the mean of each channel, over windows of frames.

from .. import checks
from ..kernels.loops import Loop
from ..kernels.views import View
from ..layers import Layer, Wiring
from .frames import LARGEST, frames_and_channels

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..kernels.program import Program


class Pool(Layer):
    """With no `size`, one window has all the frames. The `stride` is the size unless given."""

    def __init__(self, size: int | None = None, stride: int | None = None) -> None:
        self.size = None if size is None else checks.whole("size", size, 1, LARGEST)
        self.stride = self.size if stride is None else checks.whole("stride", stride, 1, LARGEST)

    def options(self) -> "dict[str, Any]":
        return {"size": self.size, "stride": self.stride}

    def window(self, frames: int) -> tuple[int, int]:
        return self.size or frames, self.stride or 1

    def measure(self, shape: tuple[int, ...]) -> tuple[tuple[int, ...], int, int]:
        frames, channels = frames_and_channels(type(self).__name__, shape)
        size, stride = self.window(frames)
        if size > frames:
            raise ValueError(f"a pool of {size} is longer than {frames} frames")
        return ((frames - size) // stride + 1, channels), 0, 0

    def _each(self, p: "Program", w: Wiring, add: "Any", inputs: tuple, outputs: tuple) -> None:
        """Repeats add(p, *inputs, *outputs) on each frame of each window, and on its result."""
        channels, (size, stride) = w.shape[1], self.window(w.shape[0])
        with Loop(p, w.y.cols // channels) as windows:
            results = [windows.slide(view.columns(0, channels), channels) for view in outputs]
            with Loop(p, size) as within:
                frames = []
                for view in inputs:
                    window = windows.slide(view.columns(0, size * channels), stride * channels)
                    frames.append(within.slide(window.columns(0, channels), channels))
                add(p, *frames + results)


class MaxPool1D(Pool):
    NAME = "max_pool1d"

    def forward(self, p: "Program", w: Wiring) -> None:
        p.copy(w.y, p.constant((-0x800001,), "i"))  # the lowest finite float
        self._each(p, w, _keep_larger, (w.x,), (w.y,))

    def backward(self, p: "Program", w: Wiring) -> None:
        if w.x_error:
            p.copy(w.x_error, 0)
            self._each(p, w, _pass_to_the_first_largest, (w.x, w.x_error), (w.y, w.error))


class MeanPool1D(Pool):
    NAME = "mean_pool1d"

    def forward(self, p: "Program", w: Wiring) -> None:
        p.copy(w.y, 0)
        self._each(p, w, _add_frame, (w.x,), (w.y,))
        p.div(w.y, w.y, self.window(w.shape[0])[0])

    def backward(self, p: "Program", w: Wiring) -> None:
        if w.x_error:
            p.copy(w.x_error, 0)
            p.div(w.error, w.error, self.window(w.shape[0])[0])
            self._each(p, w, _share_error, (w.x_error,), (w.error,))


def _keep_larger(p: "Program", x: View, y: View) -> None:
    p.maximum(y, y, x)


def _pass_to_the_first_largest(p: "Program", x: View, x_error: View, y: View, error: View) -> None:
    left = p.spare(0, x)
    p.above(left, y, x)
    p.mul(left, left, error)
    p.sub(error, error, left)
    p.add(x_error, x_error, error)
    p.copy(error, left)


def _add_frame(p: "Program", x: View, y: View) -> None:
    p.add(y, y, x)


def _share_error(p: "Program", x_error: View, error: View) -> None:
    p.add(x_error, x_error, error)
