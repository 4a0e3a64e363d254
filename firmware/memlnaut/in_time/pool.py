"""Large buffers for the models. The heap is by now in pieces too small for them."""

from micropython import const
from nisps.kernels.words import clear, lenders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


_FEWEST = const(32)
_LARGE = const(512)


class Pool:
    """Lends from some stretches of floats, as an arena does, and from some of `ints`.
    `used` counts the words."""

    def __init__(self, stretches: "list[Any]", from_the_end: bool, share: int) -> None:
        self._share = share  # after so many words, only a large buffer gets more
        self.ints: list[Any] = []
        self.fewest_ints = 0
        self.stretches, self._from_the_end, self.used = stretches, from_the_end, 0

    def lend(self, on: bool) -> None:
        lenders[0] = self._lend if on else None
        lenders[1] = self._lend_ints if on else None

    def _lend_ints(self, count: int) -> "Any":
        for index, stretch in enumerate(self.ints):
            if self.fewest_ints <= count <= len(stretch):
                self.ints[index] = stretch[count:]
                clear(stretch, count)
                return stretch[:count]
        return None

    def _lend(self, count: int) -> "Any":
        if count < _FEWEST or count < _LARGE and self.used + count > self._share:
            return None
        for index, stretch in enumerate(self.stretches):
            if count <= len(stretch):
                if self._from_the_end:
                    lent, self.stretches[index] = stretch[-count:], stretch[:-count]
                else:
                    lent, self.stretches[index] = stretch[:count], stretch[count:]
                self.used += count
                clear(lent, count)
                return lent
        return None
