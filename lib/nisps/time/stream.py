# A network that is fed one frame at a time.

from array import array

from .. import checks
from ..kernels.on_demand import new_program
from ..kernels.views import Buffer
from ..kernels.words import clear, copy, zeros
from ..layers import Layer, Wiring, size_of
from ..network import Sequential

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Sequence


class Stream:
    """A GRU keeps its state for as long as it is fed. Any other layer sees its latest frames, so
    after as many as the network takes, the result is that of `predict`, or its last frame."""

    def __init__(self, net: Sequential) -> None:
        if not isinstance(net, Sequential):
            raise ValueError(f"net must be a Sequential, not {type(net).__name__}")
        if net.input_scaling or net.output_scaling:
            raise ValueError("a network with a scaling cannot be fed by frames")
        stack = net.stack
        parameters = Buffer("parameters", stack.size)
        self._parameters, self._first, self._size = net.parameters, net.layers[0], stack.size
        self._stages: list[_Stage] = []
        for layer, shape, views in zip(stack.layers, stack.shapes, stack.views(parameters)):
            w = Wiring()
            w.weights, w.biases = views
            w.carries, w.shape, frames, stride = True, shape, 1, 1
            if len(shape) == 2 or layer.NAME == "embedding":
                frames, stride = getattr(layer, "window", _all_of_them)(shape[0])
                w.shape = (frames,) + shape[1:]
            if not self._stages:
                first = layer, w
            w.first = first
            if not self._stages or frames > 1 or stride > 1:
                self._stages.append(_Stage(parameters, size_of(w.shape) // frames, frames, stride))
            self._stages[-1].add(layer, w)
        width = self._stages[0].width
        self._frame = checks.Floats("a frame", width)
        for stage in self._stages:
            if stage.width != width:
                raise ValueError("a layer gives several frames for one, so it cannot be fed so")
            width = stage.compile()

    def restart(self) -> None:
        for stage in self._stages:
            stage.restart()

    def feed(self, frame: "Sequence[float]") -> array | None:
        """The newest result, in an array that is reused. None until there has been one."""
        checks.unresized(self._parameters, self._size)
        values = self._frame.take_finite(frame)
        for stage in self._stages:
            if not stage.take(values):
                break
            if stage.code.run(self._parameters, stage.window, stage.result):
                self._refuse()
            values = stage.result
        return self._stages[-1].latest()

    def _refuse(self) -> None:
        self._first.check_input(self._stages[0].window)
        self.restart()
        raise ValueError("the frame is so large that the network overflows: it has restarted")


class _Stage:
    """A layer that waits for a window of frames, and those after it that take one at a time."""

    def __init__(self, parameters: Buffer, width: int, frames: int, stride: int) -> None:
        self.width, self._frames, self._stride = width, frames, stride
        self.window = zeros("f", width * frames)
        self._x, self._y = Buffer("window", width * frames).whole(), Buffer("result")
        self._p: Any = new_program(parameters, self._x.buffer, self._y)
        self._wait, self._has_run = frames, False

    def add(self, layer: Layer, w: Wiring) -> None:
        if self._x.cols != size_of(w.shape):
            raise ValueError("a layer gives several frames for one, so it cannot be fed so")
        w.x, w.y = self._x, self._p.vector(size_of(layer.measure(w.shape)[0]))
        layer.forward(self._p, w)
        self._x = w.y

    def compile(self) -> int:
        """Gives the width of its result."""
        self._p.copy(self._y.take(self._x.cols), self._x)
        self.code, self._result = self._p.compile(), zeros("f", self._x.cols)
        self.result = self._result[:]
        del self._p, self._x, self._y
        return len(self.result)

    def restart(self) -> None:
        work = self.code.array("work")
        clear(work, len(work))
        self._wait, self._has_run = self._frames, False

    def take(self, frame: array) -> bool:
        """Whether its window is due."""
        kept = len(self.window) - self.width
        copy(self.window, 0, self.window, self.width, kept)
        copy(self.window, kept, frame, 0, self.width)
        self._wait -= 1
        if self._wait:
            return False
        self._wait, self._has_run = self._stride, True
        return True

    def latest(self) -> array | None:
        """A copy, as a caller may resize what it is given."""
        if not self._has_run:
            return None
        if len(self._result) != len(self.result):
            self._result = zeros("f", len(self.result))
        copy(self._result, 0, self.result, 0, len(self.result))
        return self._result


def _all_of_them(frames: int) -> tuple[int, int]:
    return frames, 1
