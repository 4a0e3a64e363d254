"""A rough price for the Python that device code runs between its kernels."""

import dis
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from types import CodeType, FrameType
from typing import Any

from memlnaut_tools.paths import FIRMWARE, LIB

# One turn of an empty loop is nine bytecodes, and 1,250 cycles on an emulated RP2040. The RP2350's
# figure is scaled as the cycle model scales a kernel call.
CYCLES_PER_BYTECODE = {"rp2040": 140, "rp2350": 56}
_CPYTHON_ONLY = {"RESUME", "PRECALL", "NOP", "PUSH_NULL", "EXTENDED_ARG", "TO_BOOL", "NOT_TAKEN"}
_DEVICE_CODE = (str(FIRMWARE), str(LIB))


@cache
def _bytecodes_by_line(code: CodeType) -> Counter[int | None]:
    """CPython's instructions stand in for MicroPython's, which are of much the same grain."""
    return Counter(
        instruction.positions.lineno
        for instruction in dis.get_instructions(code)
        if instruction.positions and instruction.opname not in _CPYTHON_ONLY
    )


class BytecodeMeter:
    def __init__(self, chip: str) -> None:
        self.cycles = 0
        self._price = CYCLES_PER_BYTECODE[chip]

    @contextmanager
    def running(self) -> Iterator[None]:
        """Count each line of the firmware and the library that this thread runs. It is slow."""
        previous = sys.gettrace()
        sys.settrace(self._on_call)
        try:
            yield
        finally:
            sys.settrace(previous)

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        return self._on_line if frame.f_code.co_filename.startswith(_DEVICE_CODE) else None

    def _on_line(self, frame: FrameType, event: str, argument: Any) -> Any:
        if event == "line":
            self.cycles += self._price * _bytecodes_by_line(frame.f_code)[frame.f_lineno]
        return self._on_line
