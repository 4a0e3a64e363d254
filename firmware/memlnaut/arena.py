"""One piece of the heap, from which each mapper in its turn has its large buffers.

MicroPython never moves an object, so after a few songs the rest of the heap is in pieces too small
for them. This piece is taken at boot, while it is whole.
"""

import board
from micropython import const
from nisps.kernels.words import clear, lenders, zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_WORDS = const(27_200)  # for 32 outputs, 128 likes and two steps of undo
_FEWER_WORDS = const(17_200)  # for 16 outputs, which leaves the heap room for models in time
_FOR_MODELS = const(4_000)  # their weights and work, and then their programs
_FOR_PROGRAMS = ((0, 850), (0, 480), (1, 850))  # pieces for gestures, and for phrases
FOR_RINGS = const(768)
_SMALLEST = const(256)  # words: the heap has room for less


class Arena:
    def __init__(self, is_small: bool) -> None:
        self.is_small = is_small
        size = _FEWER_WORDS if is_small else _WORDS
        whole: Any = memoryview(zeros("f", size + is_small * _FOR_MODELS))
        self._words, self.for_models = whole[:size], whole[size:]
        # The end of that is the sound's, but for when it rests, as it does only beside a screen.
        self.for_rings = whole[-FOR_RINGS:] if is_small and hasattr(board, "SCREEN") else None
        self.hold_programs(True)
        self._used = 0
        self._lent: list[Any] = []
        self.evict: Any = None  # stops whatever has been using words that the mapper does not

    def empty(self) -> None:
        """Only once the last mapper is no longer used."""
        if self.evict:
            self.evict()
        self._used, self._lent, self.evict = 0, [], None

    def hold_programs(self, on: bool) -> None:
        """Training has no use for that room, and needs the heap. It may not all come back."""
        self.for_programs: list[Any] = [[], []]
        try:
            for family, size in _FOR_PROGRAMS if on and self.is_small else ():
                self.for_programs[family].append(memoryview(zeros("i", size)))
        except MemoryError:
            pass

    def has_lent(self, buffer: "Any") -> bool:
        return any([lent is buffer for lent in self._lent])

    def stretch_of(self, buffers: "list[Any]") -> "Any":
        """The longest run of its words that only these have."""
        start = at = best_start = best_end = 0
        for lent in self._lent + [None]:
            at = len(self._words) if lent is None else at + len(lent)
            if lent is not None and not [1 for buffer in buffers if buffer is lent]:
                start = at
            elif at - start > best_end - best_start:
                best_start, best_end = start, at
        return self._words[best_start:best_end]

    def bytes_left(self) -> int:
        return 4 * (len(self._words) - self._used)

    def lend(self, on: bool) -> None:
        lenders[0] = self._lend if on else None

    def _lend(self, count: int) -> "Any":
        if not _SMALLEST <= count <= len(self._words) - self._used:
            return None
        self._used += count
        lent = self._words[self._used - count : self._used]
        clear(lent, count)
        self._lent.append(lent)
        return lent
