"""Calls emulated viper and assembly functions from CPython, and serves their requests."""

import struct
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from . import cycles
from .bytecode_meter import is_metering
from .cpu import RAM, Cpu, EmulationError
from .heap import Heap
from .linker import FALSE, NONE, TRUE, Linked, Linker
from .samples import Samples

_RESULT = 16
_CELLS = _STACK_TOP = 0x2000
_HEAP = 0x3000
_BUFFERS = array, bytearray, memoryview, bytes, str
_CONSTANTS = {FALSE: False, TRUE: True, NONE: None}
_SMALL_INTS = range(-(1 << 30), 1 << 30)
_LOAD_GLOBAL, _CALL, _SUBSCRIPT, _IS_TRUE = 0, 6, 7, 8
_NO_VALUE = 4  # MP_OBJ_SENTINEL, which makes a subscript a load
_REASONS = {
    1: "boxes {value:#x}, which is too big for a 32-bit board's small int",
    2: "takes an object as an int or a pointer, which it is not",
    3: "calls a function with the wrong number of arguments",
    4: "divides by zero",
    5: "uses a heap object",
}


@dataclass
class Function:
    machine: "Machine"
    linked: Linked

    def __call__(self, *arguments: Any) -> Any:
        return self.machine.call(self.linked, arguments)


class Machine:
    """`meter` is "exact" to count every call, or "cached" to count a sample of each kind."""

    def __init__(self, cpu: Cpu, meter: str = "off") -> None:
        self.cpu, self.meter = cpu, meter
        self.linker = Linker(cpu)
        self.cycles = 0
        self.profile: Counter[str] = Counter()
        """Counted cycles by kernel."""
        self.after_call: Callable[[], object] | None = None
        """Where a board would be back in bytecode, and so open to timers and Ctrl-C."""
        self._samples = Samples()
        self._heap = Heap(cpu, _HEAP)
        self._functions: dict[int, Function] = {}
        self._running = False
        # The host's objects that the running call has had, and the cell of each by its id.
        self._objects: list[Any] = []
        self._cells: dict[int, int] = {}
        self._identities: list[object] = []

    def forbid_stray_access(self) -> None:
        """Checks each load and store against the buffers. Slow; call it before the first run."""
        self.cpu.check_access = self._check_access

    def address_of(self, buffer: Any) -> int:
        block, spans = self._heap.lend(buffer)
        self._heap.take_back()
        return block.address + spans[0][0]

    @contextmanager
    def sharing(self, addresses: Iterable[int]) -> Iterator[None]:
        """Lets DMA or the other core at what those lead to. No device code may run meanwhile."""
        try:
            for address in addresses:
                self._heap.follow(address)
            yield
        finally:
            self._heap.take_back()

    def call(self, function: Linked, arguments: tuple[Any, ...]) -> Any:
        if self._running:
            raise EmulationError(f"{function.name} is called from a callback of machine code")
        self._running = True
        try:
            result = self._metered(function, arguments)
        except EmulationError as error:
            raise EmulationError(f"{function.name} {error}") from None
        finally:
            self._running = False
            self._objects, self._cells, self._identities = [], {}, []
            self.cpu.spent.clear()
        if self.after_call:
            self.after_call()
        return result

    def _metered(self, function: Linked, arguments: tuple[Any, ...]) -> Any:
        try:
            words = [self._to_word(argument) for argument in arguments]
            sample = None
            if self.meter == "cached":
                sample = self._samples.find((function.record, *self._identities), tuple(words))
            counted = self.meter == "exact" or sample is not None and sample.is_due()
            caller = self.linker.routines["call"] | 1
            mailbox = RAM + _STACK_TOP, caller, function.record, len(words), 0, 0, *words
            struct.pack_into(f"<{len(mailbox)}I", self.cpu.ram, 0, *mailbox)
            result = self._run(counted)
        finally:
            self._heap.take_back()
        if counted:
            spent = self._collect_cycles()
            self.cycles += spent
            if sample:
                sample.note(spent)
        elif sample:
            self.cycles += sample.cycles
        if (counted or sample) and not is_metering():
            self.cycles += cycles.PYTHON_AROUND_A_CALL[self.cpu.chip]
        return self._from_word(result)

    def _run(self, counted: bool) -> int:
        cpu, start = self.cpu, self.linker.routines["launch"]
        cpu.caller = 0
        while True:
            cpu.run(start, counted)
            *request, result, finished = struct.unpack_from("<6I", cpu.ram)
            if finished:
                return result
            struct.pack_into("<I", cpu.ram, _RESULT, self._serve(*request))
            start = self.linker.routines["resume"]

    def _serve(self, reason: int, word: int, second: int, third: int) -> int:
        """Does what a routine of asm_runtime.py has stopped for."""
        if reason == _LOAD_GLOBAL:
            found = self.linker.global_value(word)
            if isinstance(found, Function):
                self.linker.bind_global(word, found.linked.record)
            return self._to_word(found)
        if reason == _CALL:
            return self._call_back(self._from_word(word), second, third - RAM)
        if reason == _SUBSCRIPT:
            return self._subscript(self._from_word(word), self._from_word(second), third)
        if reason == _IS_TRUE:
            return bool(self._from_word(word))
        raise EmulationError(_REASONS[reason].format(value=word))

    def _subscript(self, items: Any, index: Any, value: int) -> int:
        if not isinstance(items, tuple | list):
            raise EmulationError("indexes an object that is not a tuple or a list")
        if value == _NO_VALUE:
            return self._to_word(items[index])
        items[index] = self._from_word(value)  # type: ignore[index]
        return NONE

    def _call_back(self, callback: Callable[..., Any], count: int, at: int) -> int:
        if count > 255:
            raise EmulationError("passes keyword arguments")
        words = struct.unpack_from(f"<{count}I", self.cpu.ram, at) if count else ()
        lent = self._heap.take_back()
        result = callback(*map(self._from_word, words))
        self._heap.lend_again(lent)
        return self._to_word(result)

    def _to_word(self, value: Any) -> int:
        if value is None or isinstance(value, bool):
            return NONE if value is None else TRUE * value
        if isinstance(value, int):
            if value not in _SMALL_INTS:
                raise EmulationError(
                    f"is given {value:#x}, too big for a 32-bit board's small int"
                )
            if value >= RAM:
                self._heap.follow(value)
            return (value << 1 | 1) & 0xFFFFFFFF
        if isinstance(value, Function):
            self._functions[value.linked.record] = value
            return value.linked.record
        return self._cells.get(id(value)) or self._new_cell(value)

    def _new_cell(self, value: Any) -> int:
        cell, address = _CELLS + 4 * len(self._objects), 0
        if cell == _HEAP:
            raise EmulationError("is given more objects than the emulator has cells for")
        if isinstance(value, _BUFFERS):
            block, spans = self._heap.lend(value)
            address = block.address + spans[0][0]
            self._identities += block.serial, spans
        elif isinstance(value, float):
            raise EmulationError("is given a float, which is a heap object")
        else:
            self._identities.append(id(getattr(value, "__self__", value)))
        struct.pack_into("<I", self.cpu.ram, cell, address)
        self._objects.append(value)
        self._cells[id(value)] = RAM + cell
        return RAM + cell

    def _from_word(self, word: int) -> Any:
        if word & 1:
            return (word >> 1) - (word & 1 << 31)
        if word >= RAM:
            return self._objects[(word - RAM - _CELLS) // 4]
        if word in _CONSTANTS:
            return _CONSTANTS[word]
        if word in self._functions:
            return self._functions[word]
        raise EmulationError(_REASONS[5])

    def _check_access(self, address: int, size: int) -> None:
        if _HEAP <= address - RAM < len(self.cpu.ram) and not self._heap.is_lent(address, size):
            raise EmulationError(f"reaches {address:#x}, outside every buffer")

    def _collect_cycles(self) -> int:
        spent: Counter[str] = Counter()
        for address, count in self.cpu.spent.items():
            if count:
                spent[self.linker.owner(address)] += count
        self.profile.update(spent)
        return spent.total()
