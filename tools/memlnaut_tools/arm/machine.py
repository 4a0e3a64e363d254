"""Calls emulated viper and assembly functions from CPython, copying their buffers in and out."""

import struct
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from . import cycles
from .cpu import RAM, Cpu, EmulationError
from .linker import FALSE, NONE, TRUE, Linked, Linker

_RESULT, _ARGUMENTS = 16, 24
_STACK_TOP = 0x2000
_GUARD = b"\xa5\xa5\xc5\x7f" * 8  # NaNs, so that reading them shows as well
_CONSTANTS = {FALSE: False, TRUE: True, NONE: None}
_SMALL_INTS = range(-(1 << 30), 1 << 30)
_LOAD_GLOBAL = 0
_REASONS = {
    1: "boxes {value:#x}, which is too big for a 32-bit board's small int",
    2: "takes an object as an int",
    3: "calls a function with the wrong number of arguments",
    4: "divides by zero",
    5: "uses a heap object",
}
_RECOUNT_EVERY = 512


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
        self._samples: dict[tuple[Any, ...], list[int]] = {}
        self._buffers: dict[int, tuple[int, memoryview]] = {}
        self._free = _STACK_TOP

    def forbid_stray_access(self) -> None:
        """Checks each load and store against the buffers. Slow; call it before the first run."""
        self.cpu.check_access = self._check_access

    def call(self, function: Linked, arguments: tuple[Any, ...]) -> Any:
        sample = self._sample(function, arguments) if self.meter == "cached" else None
        counted = self.meter == "exact" or sample is not None and _is_due(sample[0])
        self._buffers, self._free = {}, _STACK_TOP
        words = [self._to_word(argument) for argument in arguments]
        caller = self.linker.routines["call_from_host"] | 1
        mailbox = RAM + _STACK_TOP, caller, function.record, len(words), 0, 0, *words
        struct.pack_into(f"<{len(mailbox)}I", self.cpu.ram, 0, *mailbox)
        result = self._run(function, counted)
        self._copy_back(function)
        if counted:
            spent = self._collect_cycles()
            self.cycles += spent
            if sample:
                sample[1] = spent
        elif sample:
            self.cycles += sample[1]
        if self.after_call:
            self.after_call()
        return result >> 1 if result & 1 else _CONSTANTS[result]

    def _sample(self, function: Linked, arguments: tuple[Any, ...]) -> list[int]:
        """[calls so far, cycles when last counted] for calls like this one."""
        if len(self._samples) > 50_000:
            self._samples.clear()
        kind = function.record, *(a if isinstance(a, int) else id(a) for a in arguments)
        sample = self._samples.setdefault(kind, [0, 0])
        sample[0] += 1
        return sample

    def _run(self, function: Linked, counted: bool) -> int:
        cpu, start = self.cpu, self.linker.routines["launch"]
        while True:
            cpu.run(start, counted)
            result, finished = struct.unpack_from("<iI", cpu.ram, _RESULT)
            if finished:
                return result
            reason, value = cpu.register("r3"), cpu.register("r0")
            if reason != _LOAD_GLOBAL:
                raise EmulationError(f"{function.name} {_REASONS[reason].format(value=value)}")
            found = self.linker.global_value(value)
            word = self._to_word(found)
            if isinstance(found, Function):
                self.linker.bind_global(value, word)
            cpu.set_register("r0", word)
            start = cpu.register("lr")

    def _to_word(self, value: Any) -> int:
        if isinstance(value, Function):
            return value.linked.record
        if value is None or isinstance(value, bool):
            return NONE if value is None else TRUE * value
        if isinstance(value, int):
            if value not in _SMALL_INTS:
                raise EmulationError("the caller " + _REASONS[1].format(value=value))
            return (value << 1 | 1) & 0xFFFFFFFF
        if id(value) not in self._buffers:
            view = memoryview(value.encode() if isinstance(value, str) else value).cast("B")
            start = self._free + len(_GUARD)
            end = start + len(view)
            ram = self.cpu.ram
            ram[self._free : start] = ram[end : end + len(_GUARD)] = _GUARD
            ram[start:end] = view
            self._buffers[id(value)] = start, view
            self._free = end + len(_GUARD) + 3 & ~3
        return RAM + self._buffers[id(value)][0]

    def _copy_back(self, function: Linked) -> None:
        buffers, self._buffers = self._buffers, {}
        ram = self.cpu.ram
        changed = []
        for start, view in buffers.values():
            end = start + len(view)
            if not ram[start - len(_GUARD) : start] == ram[end : end + len(_GUARD)] == _GUARD:
                raise EmulationError(f"{function.name} wrote outside a buffer")
            # Only what changed: two views of one buffer must not undo each other.
            if not view.readonly and (after := bytes(ram[start:end])) != view.tobytes():
                changed.append((view, after))
        for view, after in changed:
            view[:] = after

    def _check_access(self, address: int, size: int) -> None:
        at = address - RAM
        inside = (s <= at and at + size <= s + len(view) for s, view in self._buffers.values())
        if _STACK_TOP <= at < len(self.cpu.ram) and not any(inside):
            raise EmulationError(f"access to {address:#x}, outside every buffer")

    def _collect_cycles(self) -> int:
        spent = Counter({"calls from Python": cycles.CALL_FROM_PYTHON[self.cpu.chip]})
        for address, count in self.cpu.spent.items():
            if count:
                spent[self.linker.owner(address)] += count
        self.cpu.spent.clear()
        self.profile.update(spent)
        return spent.total()


def _is_due(calls: int) -> bool:
    return calls & (calls - 1) == 0 or calls % _RECOUNT_EVERY == 0
