"""Prices the Python that device code runs between its kernels.

CPython's instructions stand in for MicroPython's, which are of much the same grain. Floats, and
anything else that allocates, cost more than they are charged.
"""

import dis
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from inspect import currentframe, isbuiltin
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

from ..paths import FIRMWARE, LIB
from .cycles import BYTECODE, column

# By the start of an instruction's name, which is steadier across CPython's versions than its end.
_KINDS = {
    "LOAD_FAST_LOAD LOAD_FAST_BORROW_LOAD STORE_FAST_LOAD STORE_FAST_STORE": "local local",
    "LOAD_FAST STORE_FAST LOAD_DEREF STORE_DEREF": "local",
    "LOAD_CONST LOAD_SMALL_INT POP_TOP COPY SWAP RETURN JUMP": "constant",
    "LOAD_GLOBAL LOAD_NAME STORE_GLOBAL STORE_NAME": "global",
    "LOAD_METHOD": "method",
    "LOAD_ATTR": "attribute",
    "STORE_ATTR": "set_attribute",
    "BINARY_SUBSCR BINARY_SLICE": "item",
    "STORE_SUBSCR STORE_SLICE": "set_item",
    "BINARY_OP COMPARE_OP UNPACK_SEQUENCE GET_ITER BUILD": "operator",
    "POP_JUMP_IF_NO POP_JUMP_FORWARD_IF_NO POP_JUMP_BACKWARD_IF_NO": "constant test test",
    "POP_JUMP IS_OP UNARY": "test",
    "CONTAINS_OP": "search",
    "FOR_ITER": "turn",
    "CALL": "call",
}


def is_metering() -> bool:
    return isinstance(getattr(sys.gettrace(), "__self__", None), BytecodeMeter)


class BytecodeMeter:
    def __init__(self, chip: str, folders: Iterable[Path] = (FIRMWARE, LIB)) -> None:
        self.cycles = 0
        self._folders = tuple(map(str, folders))
        self._price = column(BYTECODE, chip)
        self._tables: dict[CodeType, dict[int, int]] = {}

    @contextmanager
    def running(self) -> Iterator[None]:
        """Counts what this thread runs of the code in those folders. It is slow."""
        previous = sys.gettrace()
        if frame := currentframe():
            frame.f_trace_opcodes = True  # CPython 3.12 wants to be told before settrace
        sys.settrace(self._on_call)
        try:
            yield
        finally:
            sys.settrace(previous)

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        code = frame.f_code
        if not code.co_filename.startswith(self._folders):
            return None
        if code not in self._tables:
            self._tables[code] = self._table(frame)
        table = self._tables[code]
        self.cycles += table[-1]
        # A method that is not called by its own name was bound beforehand.
        caller = frame.f_back
        if "self" in code.co_varnames[:1] and caller and code.co_name in caller.f_code.co_names:
            self.cycles += self._price["class_lookup"]

        def on_instruction(frame: FrameType, event: str, argument: Any) -> Any:
            if event == "opcode":
                self.cycles += table[frame.f_lasti]
            return on_instruction

        frame.f_trace, frame.f_trace_lines = on_instruction, False
        frame.f_trace_opcodes = True
        return on_instruction

    def _table(self, frame: FrameType) -> dict[int, int]:
        """The price of each instruction of a function by its offset, and of entering it at -1."""
        code, price = frame.f_code, self._price
        lineage = type(frame.f_locals.get("self")).__mro__
        getters = [v.fget for c in lineage for v in vars(c).values() if isinstance(v, property)]
        table = {-1: price["frame"] + code.co_argcount * price["constant"]}
        if any(getattr(getter, "__code__", None) is code for getter in getters):
            table[-1] += price["property"]
        subject = None
        for instruction in dis.get_instructions(code):
            kinds = _kinds(instruction, frame)
            if getters and kinds == "set_attribute" and subject == "self":
                kinds = "set_attribute_past_properties"
            table[instruction.offset] = sum(price[kind] for kind in kinds.split())
            name = instruction.argval
            subject = name[-1] if isinstance(name, tuple) and name else name
        return table


def _kinds(instruction: dis.Instruction, frame: FrameType) -> str:
    opname, name = instruction.opname, instruction.argval
    if opname == "LOAD_GLOBAL":
        if name == "range" or name in _constants(frame.f_code.co_filename):
            return "constant"
        if name not in frame.f_globals:
            return "built_in"
        # An alias is found sooner, but a built-in still has to run, much as an index does.
        return "global item" if isbuiltin(frame.f_globals[name]) else "global"
    if opname == "LOAD_ATTR" and "NULL|self" in instruction.argrepr:
        return "method"
    if opname == "BINARY_OP" and instruction.argrepr == "[]":
        return "item"
    if opname.startswith("JUMP_IF"):
        return "test"
    found = (kinds for starts, kinds in _KINDS.items() if opname.startswith(tuple(starts.split())))
    return next(found, "")


@cache
def _constants(path: str) -> list[str]:
    """The names that MicroPython's compiler replaces with their values."""
    return re.findall(r"^(\w+) = const\(", Path(path).read_text("utf-8"), re.MULTILINE)
