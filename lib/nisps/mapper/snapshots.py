# What undo goes back to: the weights and the page before each gesture, and earlier auditions.

from array import array

import micropython
from micropython import const

from .. import checks
from ..kernels.words import clear, copy, large_zeros, largest_at, zeros
from .mapping import Mapping
from .pins import AUDITION, PINS, ROWS, Pins

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import object, ptr8, ptr32

_AUDITIONS = const(4)  # how many can be undone, before they stop displacing earlier gestures


class Snapshots:
    def __init__(self, mapping: Mapping, pins: Pins, depth: int) -> None:
        self.depth = self.wanted = depth
        self._mapping, self._page, self._length = mapping, pins.page, len(pins.page)
        self._stamps = zeros("i", depth)  # they rise with time: 0 if empty, odd for an audition
        self._listed, self._rows = bytearray(pins.size), pins.size

    def limit(self, most_bytes: int) -> None:
        """Comes before lay_out. A large network is given fewer, but at least two."""
        self.depth = min(self.wanted, max(2, most_bytes // (4 * len(self._mapping.weights))))

    def lay_out(self) -> None:
        mapping = self._mapping
        self.weights = [checks.reserve("undo", len(mapping.weights)) for _ in range(self.depth)]
        self._pages = large_zeros("i", self.depth * self._length)
        # All that _go_back needs, as a call with more arguments would not fit its caller's frame.
        code = mapping.copying
        self._parts = code.entry, code.handle, mapping.weights, mapping.draft, self.weights

    def spare(self, steps: int) -> None:
        """Leaves the last so many `weights` alone from now on. Sparing more forgets them all."""
        if len(self.weights) - steps < self.depth:
            self.forget()
        self.depth = len(self.weights) - steps

    def buffers(self) -> list[array]:
        return self.weights + [self._pages]

    def take(self, of_audition: bool = False) -> None:
        slot = _vacancy(self._stamps, self.depth, of_audition)
        stamp = (self.latest() | 1) + 1 + of_audition
        self._stamps[slot] = 0
        self._copy_to(slot, self._mapping.draft if of_audition else self._mapping.weights)
        self._stamps[slot] = stamp

    def latest(self) -> int:
        """Its stamp."""
        return self._stamps[largest_at(self._stamps, self.depth)]

    def go_back(self) -> None:
        slot = largest_at(self._stamps, self.depth)
        _go_back(self._parts, self._page, self._pages, self._stamps, slot, self._length)

    def forget(self) -> None:
        clear(self._stamps, len(self._stamps))

    def drop_auditions(self) -> None:
        for slot in range(self.depth):
            if self._stamps[slot] & 1:
                self._stamps[slot] = 0

    def free_row(self) -> int:
        """One that neither the page nor a snapshot lists."""
        _mark(self._listed, self._page, 0)
        for slot in range(self.depth):
            if self._stamps[slot]:
                _mark(self._listed, self._pages, slot * self._length)
        return _first_unmarked(self._listed, self._rows)

    def _copy_to(self, slot: int, weights: array) -> None:
        self._mapping.copying.run(self.weights[slot], weights)
        copy(self._pages, slot * self._length, self._page, 0, self._length)


@micropython.viper
def _vacancy(stamps: ptr32, depth: int, for_audition: int) -> int:
    oldest = oldest_audition = auditions = 0
    for slot in range(depth):
        if stamps[slot] < stamps[oldest]:
            oldest = slot
        if stamps[slot] & 1:
            if not auditions or stamps[slot] < stamps[oldest_audition]:
                oldest_audition = slot
            auditions += 1
    if for_audition and stamps[oldest] and auditions >= _AUDITIONS:
        return oldest_audition
    return oldest


@micropython.viper
def _go_back(parts: object, page: ptr32, pages: ptr32, stamps: ptr32, slot: int, size: int) -> int:
    of_audition = stamps[slot] & 1
    parts[0](parts[1], parts[2 + of_audition], parts[4][slot], 0)
    audition = int(AUDITION)
    for index in range(size):
        if int(index == audition) == of_audition:
            page[index] = pages[slot * size + index]
    stamps[slot] = 0
    return 0


@micropython.viper
def _mark(listed: ptr8, pages: ptr32, at: int) -> int:
    first = at + int(ROWS)
    for index in range(first, first + pages[at + int(PINS)]):
        listed[pages[index]] = 1
    return 0


@micropython.viper
def _first_unmarked(listed: ptr8, rows: int) -> int:
    # It also clears the marks.
    first = rows - 1
    while rows:
        rows -= 1
        if not listed[rows]:
            first = rows
        listed[rows] = 0
    return first
