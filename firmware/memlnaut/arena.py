"""One piece of the heap, from which each mapper in its turn has its large buffers.

MicroPython never moves an object, so after a few songs the rest of the heap is in pieces too small
for them. This piece is taken at boot, while it is whole.
"""

from micropython import const
from nisps.kernels.words import clear, lenders, zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_WORDS = const(27_200)  # for 32 outputs, 128 likes and two steps of undo
_SMALLEST = const(256)  # words: the heap has room for less


class Arena:
    def __init__(self) -> None:
        self._words: Any = memoryview(zeros("f", _WORDS))
        self._used = 0

    def empty(self) -> None:
        """Only once the last mapper is no longer used."""
        self._used = 0

    def bytes_left(self) -> int:
        return 4 * (_WORDS - self._used)

    def lend(self, on: bool) -> None:
        lenders[0] = self._lend if on else None

    def _lend(self, count: int) -> "Any":
        if not _SMALLEST <= count <= _WORDS - self._used:
            return None
        self._used += count
        lent = self._words[self._used - count : self._used]
        clear(lent, count)
        return lent
