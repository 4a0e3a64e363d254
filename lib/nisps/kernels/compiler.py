# Turns checked instructions into words. The back end fuses and prices them, and picks routines.

from array import array

from micropython import const

from . import instructions as kinds
from .code import (
    ADDRESSES,
    CUTTABLE,
    END,
    MACHINE,
    NATIVE,
    OPERANDS,
    PRICE,
    ROWS,
    START,
    WHOLE,
    Code,
)
from .instructions import Instruction, count
from .views import ONE, Buffer, View, largest, overlap
from .words import copy, large_zeros, lenders, zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterable

_PIECE = const(48)  # words
_MOST_SLOTS = const(128)
_LARGEST_OFFSET = const(0x7FFFFF)


class Compiler:
    def __init__(self, backend: "Any", arguments: tuple[Buffer, ...], most: int) -> None:
        if len(arguments) >= MACHINE:
            raise ValueError("a program takes at most three arguments: bind the other buffers")
        self._backend = backend
        self._most = most
        self.rows = View(Buffer("rows", 1), ROWS)
        self._constants = Buffer("constants")
        self._places: dict[bytes, View] = {}
        # What each slot holds: a buffer, a function or nothing.
        self._slots: list[Any] = [self.rows.buffer] + list(arguments)
        self._slots += [None] * (MACHINE - len(self._slots)) + [backend.machine]
        # The words are in pieces until the end, as the heap may have no room for one to grow.
        self._pieces = [array("i")]
        self._count = 0
        self._held: list[Instruction] = []
        self._marks: dict[str, int] = {}
        self._skips: list[tuple[str, int, array, int]] = []
        self._price = 0
        self._all_native = backend.machine is not None

    def constant(self, values: "Iterable[float]", typecode: str = "f") -> View:
        raw = bytes(array(typecode, values))
        if raw not in self._places:
            self._places[raw] = self._constants.take(len(raw) // 4)
        return self._places[raw]

    def add(self, record: tuple) -> None:
        kind, operands = record[0], list(record[1:])
        if kind is None or kind is kinds.skip:
            self._encode(None)
            name = operands.pop()
            if kind is None:
                self._mark(name)
                return
            self._encode(kind(self._most, *operands))
            self._encode(None)
            self._skips.append((name, self._count, self._pieces[-1], len(self._pieces[-1]) - 1))
            return
        if kind is kinds.lay:
            self._encode(None)
            return self._encode(operands[0](self._count, self._price))
        for index in (2, 3) if kind is kinds.elementwise else ():
            if not isinstance(operands[index], View):
                operands[index] = self.constant((operands[index],))
        if kind is kinds.product:  # a tile of four sums starts from four words, even at step 0
            zero = self.constant((0, 0, 0, 0))
            operands.append(View(zero.buffer, zero.offset))
        self._encode(kind(self._most, *operands))

    def add_compound(self, name: str, views: tuple[View, ...], constants: tuple) -> bool:
        """False if it must be spelt out instead."""
        made = name in self._backend.ROUTINES and kinds.compound(
            self._most, name, views, constants
        )
        if made:
            self._encode(made)
        return bool(made)

    def finish(self) -> Code:
        self._encode(None)
        if self._skips:
            raise ValueError(f"no mark {self._skips[0][0]!r} follows a skip to it")
        slots = self._slots
        start = ADDRESSES + (len(slots) if self._backend.machine else 0)
        end = start + self._count
        words = lenders[1] and lenders[1](end) or zeros("i", end)
        words[ROWS], words[START], words[END] = self._most, start, end
        while self._pieces:
            end -= len(self._pieces[-1])
            copy(words, end, self._pieces[-1], 0, len(self._pieces.pop()))
        words[PRICE] = min(self._price, WHOLE)
        table: list[Any] = [words, 0, 0, 0] + slots[MACHINE:]
        names = []
        for slot in range(len(slots) - 1, MACHINE, -1):
            buffer = slots[slot]
            names.append(buffer.name if isinstance(buffer, Buffer) else None)
            if isinstance(buffer, Buffer):
                if buffer.array is None:
                    make = zeros if buffer is self._constants else large_zeros
                    buffer.array = make("i", buffer.size)
                table[slot] = buffer.array
        for raw, view in self._places.items() if self._constants.array else ():
            copy(self._constants.array, view.offset, array("i", raw), 0, view.cols)
        marks: tuple = ()
        for name, place in self._marks.items():
            marks += name, start + place
        return Code(table, tuple(names), marks, self._all_native)

    def _mark(self, name: str) -> None:
        here = self._marks[name] = self._count
        for wanted, after, piece, at in self._skips:
            if wanted == name:
                piece[at] = here - after
        self._skips = [skip for skip in self._skips if skip[0] != name]

    def _encode(self, following: Instruction | None) -> None:
        """An instruction is held back, in case a later one can be fused into it. Arithmetic on
        single words waits behind it, and so does not come between the two."""
        most, held = self._most, self._held
        if following:
            apart = True
            for view in following.views:
                if view.end(most) > view.buffer.size or view.offset > _LARGEST_OFFSET:
                    raise ValueError(f"{view} is outside its buffer of {view.buffer.size} words")
                for scalar in held[1:]:
                    for word in scalar.views:
                        apart = apart and not overlap(view, word, most)
            written = following.views[0].buffer
            if following.writes and written in (self._constants, self.rows.buffer, ONE):
                raise ValueError(f"{following.views[0]} cannot be written")
            if held and apart and self._backend.fuse(held[0], following):
                return
            if following.variant and following.rows == following.cols == 1:
                held.append(following)
                return
        self._held = [following] if following else []
        for made in held:
            rows, cols = largest(made.rows, most), largest(made.cols, most)
            routine, helper, price = self._backend.choose(
                made, rows, cols, largest(made.depth, most)
            )
            native = isinstance(routine, int)
            self._all_native = self._all_native and native
            head = NATIVE | routine if native else self._slot(routine)
            head |= OPERANDS + len(made.views) + len(made.numbers) << 8 | made.variant << 24
            if helper:
                head |= self._slot(helper) << 16
            price += made.surcharge
            self._price += price
            if made.name in kinds.RULES and made.cols > 0:
                head, price = head | CUTTABLE, price // cols + 1
            if len(self._pieces[-1]) > _PIECE:
                self._pieces.append(array("i"))
            words = self._pieces[-1]
            self._count -= len(words)
            words.extend(array("i", (head, min(price, WHOLE), count(made.rows), count(made.cols))))
            for view in made.views:
                buffer = view.buffer
                while buffer.home:
                    buffer.places.append(self._count + len(words))
                    buffer = buffer.home
                words.append(view.offset << 8 | self._slot(buffer) << 1 | (view.step > 0))
            words.extend(array("i", made.numbers))
            self._count += len(words)

    def _slot(self, thing: "Any") -> int:
        for slot, other in enumerate(self._slots):
            if other is thing:
                return slot
        if len(self._slots) == _MOST_SLOTS:
            raise ValueError(f"a program can use at most {_MOST_SLOTS} buffers and kernels")
        self._slots.append(thing)
        return len(self._slots) - 1
