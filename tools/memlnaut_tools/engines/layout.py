"""Has the library's compiler make a program of a patch. docs/file-format.md gives its file."""

from array import array
from typing import Any

from ..shim import plain_library
from . import blocks
from .graph import Signal, Table, Words
from .patch import Patch, page

views, code = plain_library("kernels.views"), plain_library("kernels.code")
_PIECE = 112  # words, after which there is another array: a worn heap has only small gaps


class Compiled:
    """What `nisps.save` takes. `cycles` are those of a frame."""

    KIND = "engine"

    def __init__(self, patch: Patch) -> None:
        self.parameters, self.voices = patch.parameters, patch.voices
        steps, last_readers = _needed(patch.graph.steps)
        self.takes_input = any(step.name == "input" for step in steps)
        self._program = plain_library("kernels.program").Program(on=blocks)
        self._page = views.Buffer("page", page.SIZE)
        self._views: dict[Any, Any] = {}
        self._buffers = [self._page]
        free: list[Any] = []
        for step in steps:
            given = [self._view(operand) for operand in step.operands]
            # A block is used again once its last reader has run, even as that reader's result.
            for operand in dict.fromkeys(step.operands):
                if last_readers.get(operand) is step and operand.is_fast:
                    free.append(self._views[operand])
            if step.into:
                result = self._view(step.into)
            elif step.is_fast:
                result = free.pop() if free else self._zeros(page.FRAMES)
            else:
                result = self._zeros(1)
            self._views[step] = result
            # The machine decodes three operands, whatever the instruction.
            self._program.call(
                step.name, None, 0, [result, *given, result][: max(3, 1 + len(given))]
            )
        words, _, _, _, _, *self._slots = self._program.compile().handle
        self._pieces = _pieces(words)
        cycles = words[code.PRICE] + blocks.PIECE * len(self._pieces)
        cycles += blocks.LOOP * any(step.name == "output" for step in steps)
        self.cycles = -(-cycles // page.FRAMES)

    def pack(self, file: Any) -> dict[str, Any]:
        file.version, slots = 2, []
        for contents in self._slots:
            kind = next((b.name for b in self._buffers if b.array is contents), "filled")
            slots.append([kind, len(contents)])
            file.arrays += [contents] * (kind == "filled")
        file.arrays += self._pieces
        return {
            "machine": page.MACHINE,
            "parameters": self.parameters,
            "voices": self.voices,
            "input": self.takes_input,
            "cycles": self.cycles,
            "pieces": [len(piece) for piece in self._pieces],
            "slots": slots,
        }

    def _view(self, operand: Any) -> Any:
        if isinstance(operand, float | tuple):
            return self._program.constant(operand if isinstance(operand, tuple) else (operand,))
        if operand not in self._views:
            self._views[operand] = self._new_view(operand)
        return self._views[operand]

    def _zeros(self, size: int) -> Any:
        roomy = [b for b in self._buffers if b.name == "zeros" and b.size + size <= _PIECE + 16]
        if not roomy:
            self._buffers.append(views.Buffer("zeros"))
        return (roomy or self._buffers[-1:])[0].take(size)

    def _new_view(self, memory: Words | Table) -> Any:
        if isinstance(memory, Table):
            return views.Buffer("table", array("f", memory.values)).whole()
        if memory.kind == "page":
            return views.View(self._page, memory.first, memory.size)
        if memory.kind == "state":
            return self._zeros(memory.size)
        self._buffers.append(views.Buffer("line", memory.size))
        return self._buffers[-1].whole()


def _pieces(words: array) -> list[array]:
    """The instructions less what core 1 has no use for, in pieces.

    A piece starts with a word for the address of the slots' addresses. An instruction is
    `routine | length << 8 | results << 16`, and then the compiler's operands. GO_ON ends the
    piece, with a word for the next one's address, and two that are only read past.
    """
    pieces, at = [array("i", [0])], words[code.START]
    while at < words[code.END]:
        end = at + (words[at] >> 8 & 255)
        operands = words[at + code.OPERANDS : end]
        if len(pieces[-1]) > _PIECE:
            pieces.append(array("i", [0]))
        routine, results = words[at] & 255 ^ code.NATIVE, words[at + code.WIDTH] >> 1
        pieces[-1].extend([routine | 1 + len(operands) << 8 | results << 16, *operands])
        at = end
    return [piece + array("i", [page.GO_ON, 0, 0, 0]) for piece in pieces]


def _needed(steps: list[Signal]) -> tuple[list[Signal], dict[Any, Signal]]:
    """Those that lead somewhere, and the last to read each."""
    needed: list[Signal] = []
    last_readers: dict[Any, Signal] = {}
    for step in reversed(steps):
        if step.into or step in last_readers:
            needed.append(step)
            for operand in step.operands:
                if isinstance(operand, Signal):
                    last_readers.setdefault(operand, step)
    return needed[::-1], last_readers
