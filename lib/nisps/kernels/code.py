# A compiled program, and how it is run: whole, or in parts that each cost under so many cycles.

import micropython
from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from viper_types import object, ptr32

# How a run ends. A `limit` or a kernel may give other numbers.
DONE = const(0)
FAULT = const(1)  # a value overflowed or is not a number, and the results are nonsense
PAUSED = const(2)

WHOLE = const(0x3FFFFFFF)  # as a number of cycles or of weights: all that there are

# The header's words. Places are counted in words from its start.
ROWS = const(0)  # of the batch
START = const(1)
END = const(2)
NEXT = const(3)  # where a routine leaves off
PRICE = const(4)
_CURSOR = const(5)  # where the next part starts, or 0
_UPDATED = const(6)  # the weights that are done, of an update at the cursor
ADDRESSES = const(7)  # of each slot's array, for assembly

# Slot 0 is the words themselves, and the arguments follow. Then comes:
MACHINE = const(4)

# An instruction's words. The first is routine | length << 8 | helper << 16 | variant << 24.
_COST = const(1)
HEIGHT = const(2)  # a count: n << 1, or n << 1 | 1 for n times the batch's rows
WIDTH = const(3)
OPERANDS = const(4)  # each is offset << 8 | slot << 1 | whether it has a step; numbers follow
NATIVE = const(128)  # the routine is one of the machine's, and not the slot of a kernel
CUTTABLE = const(1 << 28)  # an update, whose cost is for each weight
FIRST_WEIGHT = const(8)
LAST_WEIGHT = const(9)

_SMALLEST_SHARE = const(32)  # weights


class Code:
    """`entry(handle, a, b, c)` is `run` without its Python call.

    Nothing checks an argument: each must be a different array, as large as its buffer.
    """

    def __init__(self, table: list, names: tuple, marks: tuple, native: bool) -> None:
        self._table = table
        self._names = names  # of the bound buffers, from the last slot back
        self._marks = marks  # each name, and then its place
        self._most = table[0][ROWS]
        self.entry: Any = table[MACHINE] if native else _drive
        self.handle: Any = table[0] if native else table
        self.locate()

    def price(self) -> int:
        """The modelled cycles of a run over the largest batch, without the call from Python."""
        return self._table[0][PRICE]

    def run(self, a: "Any" = 0, b: "Any" = 0, c: "Any" = 0) -> int:
        return self.entry(self.handle, a, b, c)

    def advance(self, cycles: int, a: "Any" = 0, b: "Any" = 0, c: "Any" = 0) -> int:
        """Runs the next part, and gives PAUSED if there are more. A part is as long as `cycles`
        allows, but at least one instruction, or 32 weights of an update."""
        return _advance(self._table, cycles, a, b, c)

    def seek(self, mark: str | None = None) -> None:
        """The next part starts at a mark, or else at the beginning."""
        _seek(self._table[0], self._place(mark))

    def paused(self, past: str | None = None) -> bool:
        """Whether a run is under way, and has done anything after the mark `past`."""
        words = self._table[0]
        return words[_CURSOR] + (words[_UPDATED] > 0) > self._place(past)

    def set_rows(self, rows: int) -> None:
        if not 0 < rows <= self._most:
            raise ValueError(f"a batch must have from 1 to {self._most} rows, not {rows}")
        self._table[0][ROWS] = rows

    def array(self, name: str) -> "Any":
        """That of the bound buffer of this name, or None."""
        return self._table[-1 - self._names.index(name)] if name in self._names else None

    def bind(self, name: str, contents: "Any") -> None:
        """Replaces a bound buffer's array by another of its size."""
        slot = len(self._table) - 1 - self._names.index(name)
        if len(contents) != len(self._table[slot]):
            raise ValueError(f"{name} must have {len(self._table[slot])} words")
        _bind(self._table, slot, contents, self._table[MACHINE] is not None)

    def locate(self) -> None:
        """Notes where the bound arrays are. They never move, but a copy of them is elsewhere."""
        for slot, contents in enumerate(self._table if self._table[MACHINE] else ()):
            if contents and not callable(contents):
                _bind(self._table, slot, contents, True)

    def _place(self, mark: str | None) -> int:
        return self._marks[self._marks.index(mark) + 1] if mark else 0


@micropython.viper
def _bind(table: object, slot: int, contents: object, has_addresses: int) -> int:
    table[slot] = contents
    if has_addresses:
        ptr32(table[0])[ADDRESSES + slot] = int(ptr32(contents))
    return 0


@micropython.viper
def _seek(words: ptr32, at: int) -> int:
    words[_CURSOR] = at
    words[_UPDATED] = 0
    return 0


@micropython.viper
def _drive(table: object, a: object, b: object, c: object) -> int:
    # The machine goes on by itself for as long as the instructions are its own.
    code = table[0]
    words = ptr32(code)
    table[1] = a
    table[2] = b
    table[3] = c
    start = words[START]
    words[NEXT] = start
    status = 0
    # A part also ends where a loop goes back to before its start.
    while words[NEXT] < words[END] and words[NEXT] >= start and not status:
        at = words[NEXT]
        if words[at] & NATIVE:
            words[START] = at
            status = int(table[MACHINE](code, a, b, c))
        else:
            words[NEXT] = at + (words[at] >> 8 & 255)
            status = int(table[words[at] & 127](table, code, at))
    words[START] = start
    table[1] = table[2] = table[3] = None  # so as not to keep the caller's arrays alive
    return status


@micropython.viper
def _advance(table: object, cycles: int, a: object, b: object, c: object) -> int:
    words = ptr32(table[0])
    if not words[_CURSOR] and words[PRICE] <= cycles:
        return int(_drive(table, a, b, c))
    start = words[START]
    end = words[END]
    first = words[_CURSOR] if words[_CURSOR] else start
    done = words[_UPDATED]
    share = 0  # of an update that follows the whole instructions
    at = end if cycles == WHOLE else first
    while at < end:
        cost = words[at + _COST]
        if words[at] & CUTTABLE:
            left = (words[at + WIDTH] >> 1) - done
            share = cycles // cost - 1  # the one stands for getting started
            if share < _SMALLEST_SHARE:
                share = _SMALLEST_SHARE if at == first else 0
            if share < left:
                break
            cost *= left
        elif cost > cycles and at != first:
            break
        share = done = 0
        cycles -= cost
        at += words[at] >> 8 & 255

    if words[_UPDATED]:
        words[first + FIRST_WEIGHT] = words[_UPDATED]
    words[START] = first
    words[END] = at
    status = int(_drive(table, a, b, c))
    cursor = words[NEXT]
    updated = 0
    if share and cursor == at and not status:  # and so no skip has passed over it
        updated = words[at + LAST_WEIGHT] = done + share
        words[START] = at
        words[END] = at + 1
        status = int(_drive(table, a, b, c))
        words[at + LAST_WEIGHT] = WHOLE
    if words[_UPDATED]:
        words[first + FIRST_WEIGHT] = 0
    words[START] = start
    words[END] = end
    words[_CURSOR] = words[_UPDATED] = 0
    if status or cursor >= end:
        return status
    words[_CURSOR] = cursor
    words[_UPDATED] = updated
    return PAUSED
