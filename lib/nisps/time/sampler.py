# What a generator plays with: its programs and arrays, and none of the code that built them. A
# board that is short of heap can keep this, and let the rest go.

from array import array

import micropython

from .. import checks
from ..kernels.words import clear, largest_at, mix, zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import ptr32

    from ..kernels.code import Code


class Sampler:
    """Tokens go by their numbers. `stepping` takes one to `logits`, and keeps its state in its
    work. `sharing` turns those into chances at the `heat`, and into `shares`, which are ints."""

    stepping: "Code"
    sharing: "Code"

    def __init__(self, parameters: array, count: int, seed: int) -> None:
        self._parameters, self._weights, self._count = parameters, len(parameters), count
        self.key = array("i", (seed, 0))  # and how many have been drawn
        self.heat = array("f", (1, 1))  # a temperature, and its unit
        self.logits, self.shares = zeros("f", count), zeros("i", count)
        self._token, self._chances = zeros("f", 1), zeros("f", count)

    def restart(self) -> None:
        work = self.stepping.array("work")
        clear(work, len(work))
        self.feed(self._count)  # the mark of a sequence's start

    def feed(self, number: int) -> None:
        checks.unresized(self._parameters, self._weights)
        self._token[0] = number
        if self.stepping.run(self._parameters, self._token):
            raise ValueError("the network overflows float32")

    def chances(self, temperature: float = 1, unit: int = 1) -> array:
        self.heat[0], self.heat[1] = temperature, unit
        if self.sharing.run(self._chances):
            raise ValueError("the network overflows float32")
        return self._chances

    def draw(self, temperature: float, unit: int) -> int:
        self.chances(temperature, unit)
        if not temperature:
            return largest_at(self.shares, self._count)
        return _draw(self.shares, self._count, self.key)


@micropython.viper
def _draw(shares: ptr32, count: int, key: ptr32) -> int:
    total = 0
    for at in range(count):
        total += shares[at]
    # A sum of probabilities is within rounding of 1, so this is within rounding of even.
    left = (int(mix(mix(key[0], 0), key[1])) >> 6) % total
    key[1] = key[1] + 1 & 0x3FFFFFFF
    at = 0
    while left >= shares[at]:
        left -= shares[at]
        at += 1
    return at
