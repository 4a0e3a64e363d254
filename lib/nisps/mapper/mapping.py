# The mapping's network, which plays over 0..1. Its weights stand still while a draft learns.

from array import array

from micropython import const

from .. import checks
from ..kernels.on_demand import new_program
from ..kernels.views import Buffer, View
from ..network import Sequential
from ..stack import Passes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..kernels.program import Program

MOST_INPUTS = const(64)
WIDEST = const(1024)
GAIN = const(4)  # the network sees (x - 0.5) * 4, which it learns far sooner than 0..1
_CPP_PADDING = 1.1


class Mapping:
    """The first layer of `net` is in centred units, and any inputs past `inputs` are padding."""

    def __init__(self, net: Sequential, inputs: int) -> None:
        for size in net.shape:
            checks.whole("the size of a layer", size, 1, WIDEST)
        if not net.is_plain:
            raise ValueError("a mapper's network must have dense layers alone")
        self.net, self.stack, self.weights = net, net.stack, net.parameters
        self.inputs = checks.whole("inputs", inputs, 1, min(MOST_INPUTS, net.shape[0]))
        self.outputs = net.shape[-1]
        self.squashes = net.activations[-1] in ("sigmoid", "hard_sigmoid")
        size = net.stack.size
        # What a lesson trains, or else an audition.
        self.draft = checks.reserve(f"a mapping of shape {net.shape}", size)
        # A lesson's gradients, or a random network: a mapper never needs both at once.
        self.scratch: array = checks.reserve(f"a mapping of shape {net.shape}", size)
        weights, x, y = Buffer("weights", size), Buffer("x", inputs), Buffer("y", self.outputs)
        p = new_program(weights, x, y)
        self.add_forward(p, weights, self.add_centring(p, x.whole()), y.whole())
        self.evaluation = p.compile()
        target = Buffer("target", size)
        p = new_program(target, weights)
        p.copy(target.whole(), weights.whole())
        self.copying = p.compile()  # of a set of weights: far quicker than viper on the FPU

    def add_centring(self, p: Program, x: View) -> View:
        """What the network sees of each position."""
        seen = p.matrix(x.rows, self.stack.sizes[0])
        live, unused = seen.columns(0, self.inputs), seen.cols - self.inputs
        p.sub(live, x, 0.5)
        p.mul(live, live, GAIN)
        if unused:
            p.div(seen.columns(self.inputs, unused), _CPP_PADDING, unused)
        return seen

    def add_forward(self, p: Program, weights: Buffer, seen: View, out: View) -> None:
        Passes(p, self.stack, weights, seen, out)
        self.add_limits(p, out)

    def add_limits(self, p: Program, outputs: View) -> None:
        if not self.squashes:
            p.clamp(outputs, outputs, 0, 1)

    def layer_views(self, parameters: Buffer) -> list[tuple[View, View]]:
        """Each layer's weights, as [node][input], and its biases."""
        return [
            (View(parameters, weights.offset, weights.cols // biases.cols, biases.cols), biases)
            for weights, biases in self.stack.views(parameters)
        ]
