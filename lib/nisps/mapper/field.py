# The mapping itself: a network that plays over 0..1, and the ways of shaking it up.

import math
from array import array

from micropython import const

from .. import checks
from ..kernels.activations import ACTIVATIONS
from ..kernels.code import Code
from ..kernels.passes import Passes, layer_views
from ..kernels.program import Program
from ..kernels.views import Buffer, View
from ..kernels.words import single, zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MOST_INPUTS = const(64)
WIDEST = const(1024)
GAIN = const(4)  # the network sees (x - 0.5) * 4, which it learns far sooner than 0..1
_SQUASHING = ("sigmoid", "hard_sigmoid")
_CPP_PADDING = 1.1
_DRAWS = const(1)
_KINK_STREAM = const(1000)
# Both shrink the weights by about as much as the draw adds, so that they keep their size.
_NUDGE = array("f", (5.8, 0.17))
_DRIFT = array("f", (249.75, 0.004))


def weight_count(shape: "Any") -> int:
    for size in shape:
        checks.whole("the size of a layer", size, 1, WIDEST)
    return sum((fan_in + 1) * nodes for fan_in, nodes in zip(shape, shape[1:]))


class Field:
    """Weights as an MLP's, but with the first layer in centred units. Any inputs past `inputs`
    are padding. It does without the MLP class, whose code a Pico has no heap to spare for."""

    def __init__(self, shape: "Any", activations: "Any", inputs: int, seed: int) -> None:
        self.size = weight_count(shape)
        if not 0 < len(activations) == len(shape) - 1 or set(activations) - set(ACTIVATIONS):
            raise ValueError(f"{activations!r} is not a known activation for each layer")
        self.shape, self.activations = tuple(shape), tuple(activations)
        self.scalings: list[Any] = [None, None]  # of an MLP that it came from, to give back
        self.inputs = checks.whole("inputs", inputs, 1, min(MOST_INPUTS, shape[0]))
        self.outputs = shape[-1]
        checks.whole("seed", seed, 0, checks.LARGEST_SEED)
        self.weights = checks.reserve(f"a mapping of shape {shape}", self.size)
        # A lesson's gradients, or a random network: a mapper never needs both at once.
        self.scratch = zeros("f", self.size)
        self.key = array("i", (seed, 0))
        x, y = Buffer("position", inputs), Buffer("sound", self.outputs)
        p = Program(x, y)
        self.forward(p, Buffer("weights", self.weights), x.whole(), y.whole())
        self._draw = self._drawing().compile()
        self.evaluation = p.compile(self._draw)
        target, source = Buffer("target", self.size), Buffer("source", self.size)
        p = Program(target, source)
        p.copy(target.whole(), source.whole())
        self.copying = p.compile()  # of a set of weights: far quicker than viper on the FPU
        self._blend = self._blending()

    def evaluate(self, position: array, out: array) -> bool:
        """False, with nonsense in `out`, if the network overflows."""
        return not self.evaluation.run(position, out)

    def draw(self) -> None:
        """Puts a new random network in `scratch`."""
        self.key[_DRAWS] = self.key[_DRAWS] + 1 & 0x3FFFFFFF
        self._draw.run()

    def randomise(self) -> None:
        self.draw()
        self.copying.run(self.weights, self.scratch)

    def nudge(self) -> None:
        self.draw()
        self._blend.run(_NUDGE)

    def drift(self) -> None:
        """One tick's movement towards the network last drawn."""
        self._blend.run(_DRIFT)

    def forward(self, p: Program, weights: Buffer, x: View, out: View | None = None) -> Passes:
        """Adds the mapping of each row of `x` to `p`. The outputs end up within 0..1."""
        passes = Passes(p, self.shape, self.activations, weights, self._centred(p, x), out)
        if self.activations[-1] not in _SQUASHING:
            p.clamp(passes.outputs, passes.outputs, 0, 1)
        return passes

    def _centred(self, p: Program, x: View) -> View:
        seen = p.matrix(x.rows, self.shape[0])
        live, unused = seen.columns(0, self.inputs), seen.cols - self.inputs
        p.sub(live, x, 0.5)
        p.mul(live, live, GAIN)
        if unused:
            p.div(seen.columns(self.inputs, unused), _CPP_PADDING, unused)
        return seen

    def _drawing(self) -> Program:
        p, key = Program(), Buffer("key", self.key).whole()
        layers = layer_views(self.shape, Buffer("drawn", self.scratch))
        squashed = self.activations[-1] in _SQUASHING
        for index, (weights, biases) in enumerate(layers):
            if index == len(layers) - 1:
                reach = 3.5 if squashed else 0.625
            else:
                reach = 2 if index else 1.75
            fan_in = weights.cols if index else max(3, self.inputs)
            p.uniform(weights, key, index)
            p.sub(weights, weights, 0.5)
            p.mul(weights, weights, 2 * reach / single(math.sqrt(fan_in)))
            p.copy(biases, 0)
        p.copy(layers[-1][1], 0 if squashed else 0.5)
        # Each first-layer node bends at a random point of the input range.
        weights, biases = layers[0]
        bends = p.matrix(weights.rows, self.inputs)
        p.uniform(bends, key, _KINK_STREAM)
        terms = self._centred(p, bends)
        p.mul(terms, terms, weights)
        p.sub(biases.transposed(), biases.transposed(), terms)
        return p

    def _blending(self) -> Code:
        """weights = (ratio * weights + drawn) * mix"""
        factors = Buffer("factors", 2)
        p, ratio, mix = Program(factors), factors.take(), factors.take()
        moving = self.size - self.outputs  # the output biases stay
        weights = View(Buffer("weights", self.weights), 0, moving)
        drawn = View(Buffer("drawn", self.scratch), 0, moving)
        p.mul(weights, weights, ratio)
        p.add(weights, weights, drawn)
        p.mul(weights, weights, mix)
        return p.compile()
