# The likes, and the snapshots that undo and cancel go back to.
#
# A like's row in the table is never rewritten while anything lists it, so a snapshot holds only
# the weights and a list of rows. Each change is one viper call, which Ctrl-C cannot split.

from array import array

import micropython
from micropython import const

from .. import checks
from ..kernels.words import copy, zeros
from .field import Field
from .points import NEAR, Point, gap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import object, ptr8, ptr32

# `pages` has one page for the present, and then one for each snapshot. The words of a page:
_STAMP = const(0)  # a snapshot's place in time, or 0 if it is empty
ASIDE = const(0)  # on the first page: the stamp of the mapping set aside to explore, or 0
COUNT = const(1)
UNLEARNT = const(2)  # a lesson is under way
STRAYED = const(3)  # the mapping has left its likes on purpose
ROWS = const(4)  # the likes' rows, oldest first

_AUDITIONS = const(4)  # how many can be undone, before they stop displacing earlier gestures
_TAKEN = const(0x3FFFFFFF)


class Memory:
    def __init__(self, field: Field, capacity: int, depth: int) -> None:
        weights, inputs, outputs = field.weights, field.inputs, field.outputs
        self.capacity = capacity
        self.depth = depth
        self.inputs = inputs
        self.width = inputs + outputs
        self._field = field
        self._slots = slots = depth + 1  # one more, for the mapping that exploring sets aside
        self._saved = [checks.reserve("undo", len(weights)) for _ in range(slots)]
        self.before = weights  # the mapping as the lesson found it
        self._page = ROWS + capacity
        self.pages = zeros("i", (slots + 1) * self._page)
        # Each snapshot is followed by at most one new like, so one row is always free.
        rows = capacity + slots + 1
        self.table = checks.reserve("the likes", rows * self.width)
        self.spots = zeros("i", rows * inputs)
        self._listed_spots = zeros("i", capacity * inputs)
        self._listed = bytearray(rows)
        self._gaps = zeros("i", capacity)

    def add(self, position: Point, output: Point) -> int:
        """Gives the number of neighbours replaced, or -1 if the oldest like gave way."""
        inputs, listed = self.inputs, self._listed
        row = _free_row(self.pages, len(self.pages), self._page, listed, len(listed))
        copy(self.spots, row * inputs, position.levels, 0, inputs)
        copy(self.table, row * self.width, position.values, 0, inputs)
        copy(self.table, row * self.width + inputs, output.values, 0, output.size)
        return self._replace(position, row)

    def list_spots(self) -> array:
        _list_spots(self._listed_spots, self.pages, self.spots, self.inputs)
        return self._listed_spots

    def remove_near(self, position: Point) -> int:
        return self._replace(position, -1)

    def copy_nearest(self, position: Point, most: int, target: array, to: int) -> int:
        """Copies the outputs of the nearest likes, one after another. Gives how many."""
        count, outputs = self.pages[COUNT], self.width - self.inputs
        _measure(self._gaps, self.pages, self.spots, position.levels, self.inputs, gap)
        for found in range(min(most, count)):
            row = self.pages[ROWS + _take_smallest(self._gaps, count)]
            copy(target, to + found * outputs, self.table, row * self.width + self.inputs, outputs)
        return min(most, count)

    def snapshot(self, set_aside: bool = False) -> None:
        slot = self._after(-1)
        aside = self.pages[ASIDE]
        if aside and self._stamp(slot):
            auditions = 0
            for other in range(self._slots):
                auditions += self._stamp(other) > aside
            if auditions >= _AUDITIONS or self._stamp(slot) == aside:
                slot = self._after(aside)
        stamp = self._stamp(self._newest()) + 1
        field, at = self._field, (slot + 1) * self._page
        if self.before is self._saved[slot]:
            self.before = field.weights
        self.pages[at + _STAMP] = 0
        field.copying.run(self._saved[slot], field.weights)
        _keep(self.pages, at, stamp, set_aside)

    def mark_before(self, snapshot_taken: bool) -> None:
        """`before` borrows the gesture's snapshot, or else the empty slot that an undo or a load
        leaves. If exploring takes that slot back, the lesson goes on without its anchors."""
        field = self._field
        saved = self._saved[self._newest() if snapshot_taken else self._after(-1)]
        if not snapshot_taken:
            field.copying.run(saved, field.weights)
        self.before = saved

    def can_undo(self) -> bool:
        return self._stamp(self._newest()) > 0

    def undo(self) -> None:
        self._restore(self._newest())

    def end_exploring(self) -> None:
        self._restore(self._after(self.pages[ASIDE] - 1))

    def lasting(self) -> tuple[array, array]:
        """The weights and the page of the real mapping, which exploring sets aside."""
        if not self.pages[ASIDE]:
            return self._field.weights, self.pages[: self._page]
        slot = self._after(self.pages[ASIDE] - 1)
        return self._saved[slot], self.pages[(slot + 1) * self._page : (slot + 2) * self._page]

    def _replace(self, position: Point, row: int) -> int:
        _measure(self._gaps, self.pages, self.spots, position.levels, self.inputs, gap)
        return _relist(self.pages, self._gaps, NEAR, row, self.capacity)

    def _restore(self, slot: int) -> None:
        field, pages, page = self._field, self.pages, self._page
        saved, code = self._saved[slot], field.copying
        _go_back(pages, slot + 1, page, len(pages), code.entry, code.handle, field.weights, saved)

    def _stamp(self, slot: int) -> int:
        return self.pages[(slot + 1) * self._page + _STAMP]

    def _newest(self) -> int:
        best = 0
        for slot in range(self._slots):
            if self._stamp(slot) > self._stamp(best):
                best = slot
        return best

    def _after(self, stamp: int) -> int:
        """The slot with the lowest stamp above this one."""
        best = self._newest()
        for slot in range(self._slots):
            if stamp < self._stamp(slot) < self._stamp(best):
                best = slot
        return best


@micropython.viper
def _free_row(pages: ptr32, size: int, page: int, listed: ptr8, rows: int) -> int:
    for row in range(rows):
        listed[row] = 0
    at = 0
    while at < size:
        if not at or pages[at + _STAMP]:
            for index in range(pages[at + COUNT]):
                listed[pages[at + ROWS + index]] = 1
        at += page
    row = 0
    while row < rows - 1 and listed[row]:
        row += 1
    return row


@micropython.viper
def _measure(gaps: ptr32, pages: ptr32, spots: object, to: object, size: int, gap: object) -> int:
    for index in range(pages[COUNT]):
        gaps[index] = int(gap(spots, pages[ROWS + index] * size, to, 0, size))
    return 0


@micropython.viper
def _list_spots(out: ptr32, pages: ptr32, spots: ptr32, size: int) -> int:
    for index in range(pages[COUNT]):
        for axis in range(size):
            out[index * size + axis] = spots[pages[ROWS + index] * size + axis]
    return 0


@micropython.viper
def _take_smallest(gaps: ptr32, count: int) -> int:
    best = 0
    for index in range(count):
        if gaps[index] < gaps[best]:
            best = index
    gaps[best] = _TAKEN
    return best


@micropython.viper
def _relist(pages: ptr32, gaps: ptr32, near: int, new_row: int, capacity: int) -> int:
    kept = 0
    for index in range(pages[COUNT]):
        if gaps[index] >= near:
            pages[ROWS + kept] = pages[ROWS + index]
            kept += 1
    removed = pages[COUNT] - kept
    if new_row >= 0:
        if kept == capacity:
            removed = -1
            kept -= 1
            for index in range(kept):
                pages[ROWS + index] = pages[ROWS + index + 1]
        pages[ROWS + kept] = new_row
        kept += 1
    pages[COUNT] = kept
    return removed


@micropython.viper
def _keep(pages: ptr32, at: int, stamp: int, set_aside: int) -> int:
    for index in range(ROWS + pages[COUNT]):
        pages[at + index] = pages[index]
    pages[at + _STAMP] = stamp
    if set_aside:
        pages[ASIDE] = stamp
    return 0


@micropython.viper
def _go_back(
    pages: ptr32,
    at: int,
    page: int,
    end: int,
    run: object,
    copying: object,
    to: object,
    saved: object,
) -> int:
    run(copying, to, saved, 0)
    at *= page
    for index in range(COUNT, ROWS + pages[at + COUNT]):
        pages[index] = pages[at + index]
    stamp = pages[at + _STAMP]
    at = 0
    while at < end:  # this snapshot and all later ones are spent; the first page's is ASIDE
        if pages[at + _STAMP] >= stamp:
            pages[at + _STAMP] = 0
        at += page
    return 0
