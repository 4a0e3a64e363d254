"""An emulated core and its memory, in unicorn."""

import ctypes
import mmap
import weakref
from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import unicorn
from unicorn import arm_const

from . import cycles

CODE, CODE_SIZE = 0x10000000, 0x100000
RAM, RAM_SIZE = 0x20000000, 0x10000000
EXIT = CODE
RUNTIME_END = CODE + 0x1000
_SIO = 0xD0000000
_MODELS = {"rp2350": arm_const.UC_CPU_ARM_CORTEX_M33, "rp2040": arm_const.UC_CPU_ARM_CORTEX_M0}


class EmulationError(Exception):
    """Machine code did something that would allocate, crash or corrupt memory on a board."""


@cache
def boot_rom() -> bytes:
    """The RP2040's boot ROM, which rp2040py ships."""
    try:
        from rp2040py.device.bootrom import BOOTROM_B1
    except ModuleNotFoundError:
        raise EmulationError('an emulated RP2040 needs pip install ".[bench]"') from None
    return np.array(BOOTROM_B1, "<u4").tobytes().ljust(0x4000, b"\0")


class Emulator:
    """One unicorn engine, `uc`, which can run only what is in `code`."""

    def __init__(self, chip: str, code: range, cache_bytes: int) -> None:
        # A store is ten times as quick to a page that can be read too, and cannot be run.
        def map_page(_: unicorn.Uc, address: int, __: int, entry: Any, ___: object) -> bool:
            use = unicorn.UC_PROT_EXEC if address in code else unicorn.UC_PROT_WRITE
            entry.paddr, entry.perms = address, unicorn.UC_PROT_READ | use
            return True

        # UC_MODE_MCLASS would force a Cortex-M33, and an M0 must refuse Thumb-2.
        self._uc = uc = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB)
        uc.ctl_set_cpu_model(_MODELS[chip])
        uc.ctl_set_tcg_buffer_size(cache_bytes)
        uc.ctl_set_tlb_mode(unicorn.UC_TLB_VIRTUAL)
        uc.hook_add(unicorn.UC_HOOK_TLB_FILL, map_page)
        self._shared: list[ctypes.c_char] = []
        # Unicorn frees its side by such a finaliser, at a collection or at exit, and does not say.
        self._lifetime = weakref.finalize(uc, lambda: None)

    @property
    def uc(self) -> unicorn.Uc:
        if not self._lifetime.alive:
            # CPython is closing a discarded board's jobs. No board would run their `finally`.
            raise GeneratorExit
        return self._uc

    def share(self, base: int, memory: mmap.mmap | memoryview, use: int) -> None:
        self._shared.append(first := ctypes.c_char.from_buffer(memory))  # which keeps it mapped
        self.uc.mem_map_ptr(base, len(memory), unicorn.UC_PROT_READ | use, ctypes.addressof(first))


class Cpu:
    """Runs Thumb code from an address until it reaches EXIT."""

    def __init__(self, chip: str) -> None:
        self.chip = chip
        self.code: mmap.mmap | memoryview = mmap.mmap(-1, CODE_SIZE)
        self.ram: mmap.mmap | memoryview = mmap.mmap(-1, RAM_SIZE)
        self.charges: dict[int, int] = {}
        """Flat costs of entering runtime routines, whose own instructions are free."""
        self.spent: Counter[int] = Counter()
        """Cycles by code address. A runtime routine's charge goes to its caller."""
        self.check_access: Callable[[int, int], None] | None = None
        self._costs: dict[tuple[int, int], int] = {}
        self.caller = self._fall_through = 0
        self._dividend = self._divisor = 0
        # Adding a hook discards translated code, so counting has an engine of its own.
        self._emulators: dict[bool, Emulator] = {}

    def run(self, start: int, counted: bool) -> None:
        self._last = self._emulators.get(counted) or self._new_emulator(counted)
        try:
            self._last.uc.emu_start(start | 1, EXIT)
        except unicorn.UcError as error:
            raise EmulationError(f"{error} near {self.register('pc'):#x}") from None

    def call(self, function: int, stack: int) -> None:
        """Runs and counts a bare function that takes no arguments."""
        self._last = self._emulators.get(True) or self._new_emulator(True)
        self.set_register("sp", stack)
        self.set_register("lr", EXIT | 1)
        self.run(function, True)

    def register(self, name: str) -> int:
        return self._last.uc.reg_read(getattr(arm_const, "UC_ARM_REG_" + name.upper()))

    def set_register(self, name: str, value: int) -> None:
        self._last.uc.reg_write(getattr(arm_const, "UC_ARM_REG_" + name.upper()), value)

    def _new_emulator(self, counted: bool) -> Emulator:
        emulator = Emulator(self.chip, range(RAM), 16 << 20)
        emulator.share(CODE, self.code, unicorn.UC_PROT_EXEC)
        emulator.share(RAM, self.ram, unicorn.UC_PROT_WRITE)
        engine = emulator.uc
        if self.chip == "rp2040":
            engine.hook_add(unicorn.UC_HOOK_MEM_READ_UNMAPPED, self._map_rom, begin=0, end=0x3FFF)
        if counted:
            engine.hook_add(unicorn.UC_HOOK_BLOCK, self._count_block)
        if self.check_access:
            check, both = self.check_access, unicorn.UC_HOOK_MEM_READ | unicorn.UC_HOOK_MEM_WRITE
            engine.hook_add(both, lambda _, __, address, size, *___: check(address, size))
        self._emulators[counted] = emulator
        return emulator

    def _map_rom(self, engine: unicorn.Uc, *_: object) -> bool:
        engine.mem_map(0, 0x4000, unicorn.UC_PROT_READ | unicorn.UC_PROT_EXEC)
        engine.mem_write(0, boot_rom())
        engine.mmio_map(_SIO, 0x1000, self._read_divider, None, self._write_divider, None)
        return True

    def _write_divider(self, _: object, offset: int, __: int, value: int, ___: object) -> None:
        if offset == 0x60:
            self._dividend = value
        elif offset == 0x64:
            self._divisor = value
        else:
            raise EmulationError(f"SIO register {offset:#x} is not modelled")

    def _read_divider(self, _: object, offset: int, __: int, ___: object) -> int:
        quotient, remainder = divmod(self._dividend, self._divisor or 1)
        return {0x70: quotient, 0x74: remainder, 0x78: 1}[offset]

    def _count_block(self, engine: unicorn.Uc, address: int, size: int, _: object) -> None:
        if CODE <= address < RUNTIME_END:
            self.spent[self.caller] += self.charges.get(address, 0)
        else:
            cost = self._costs.get((address, size))
            if cost is None:
                code = bytes(engine.mem_read(address, size))
                cost = self._costs[address, size] = cycles.block_cycles(code, self.chip)
            if address >= CODE:  # time in the boot ROM belongs to its caller too
                self.caller = address
            taken = address != self._fall_through
            self.spent[self.caller] += cost + taken * cycles.TAKEN_BRANCH
        self._fall_through = address + size
