# The ways of shaking a mapping's network up.

import math
from array import array

from micropython import const

from .. import checks
from ..kernels.on_demand import new_program
from ..kernels.views import Buffer, View
from ..kernels.words import single
from .mapping import Mapping

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..kernels.program import Program

_DRAWS = const(1)
_KINK_STREAM = const(1000)
# Both shrink the weights by about as much as the draw adds, so that they keep their size.
_NUDGE = array("f", (5.8, 0.17))
_DRIFT = array("f", (249.75, 0.004))


class Randomiser:
    def __init__(self, mapping: Mapping, seed: int) -> None:
        self._mapping = mapping
        # The seed, and how many networks have been drawn.
        self.key = array("i", (checks.whole("seed", seed, 0, checks.LARGEST_SEED), 0))
        self.jolted = 0  # ticks into this leg of a jolt, from 1

    def lay_out(self) -> None:
        self._drawing = self._lay_out_draw().compile(self._mapping.evaluation)
        self._blending = self._lay_out_blend().compile()

    def draw(self) -> None:
        """Puts a new random network in the mapping's scratch."""
        self.key[_DRAWS] = self.key[_DRAWS] + 1 & 0x3FFFFFFF
        self._drawing.run()

    def randomise(self, weights: array) -> None:
        self.draw()
        self._mapping.copying.run(weights, self._mapping.scratch)

    def nudge(self, weights: array) -> None:
        self.draw()
        self._blending.run(weights, _NUDGE)

    def drift(self, weights: array) -> None:
        """One tick's movement towards the network last drawn."""
        self._blending.run(weights, _DRIFT)

    def _lay_out_draw(self) -> Program:
        mapping, p, key = self._mapping, new_program(), Buffer("key", self.key).whole()
        layers = mapping.layer_views(Buffer("drawn", mapping.scratch))
        for index, (weights, biases) in enumerate(layers):
            if index == len(layers) - 1:
                reach = 3.5 if mapping.squashes else 0.625
            else:
                reach = 2 if index else 1.75
            fan_in = weights.cols if index else max(3, mapping.inputs)
            p.uniform(weights, key, index)
            p.sub(weights, weights, 0.5)
            p.mul(weights, weights, 2 * reach / single(math.sqrt(fan_in)))
            p.copy(biases, 0)
        p.copy(layers[-1][1], 0 if mapping.squashes else 0.5)
        # Each first-layer node bends at a random point of the input range.
        weights, biases = layers[0]
        bends = p.matrix(weights.rows, mapping.inputs)
        p.uniform(bends, key, _KINK_STREAM)
        terms = mapping.add_centring(p, bends)
        p.mul(terms, terms, weights)
        p.sub(biases.transposed(), biases.transposed(), terms)
        return p

    def _lay_out_blend(self) -> Program:
        """weights = (ratio * weights + drawn) * mix"""
        moving = self._mapping.stack.size - self._mapping.outputs  # the output biases stay
        weights, factors = Buffer("weights", moving).whole(), Buffer("factors", 2)
        p, ratio, mix = new_program(weights.buffer, factors), factors.take(), factors.take()
        p.mul(weights, weights, ratio)
        p.add(weights, weights, View(Buffer("drawn", self._mapping.scratch), 0, moving))
        p.mul(weights, weights, mix)
        return p
