"""An RP2350's core 1, running one assembly routine in unicorn.

It shares core 0's RAM. The routine is in RAM too, as on a board, and the flash is not mapped at
all. It runs from one `yield` to the next, and time passes in between.
"""

from collections import deque
from collections.abc import Callable
from typing import Any

import unicorn
from unicorn import arm_const

from . import cycles
from .cpu import RAM, Cpu, EmulationError, Emulator

_OWN = RAM + 0x10000000  # for its code, and a page later its stack
_CODE_SIZE, _STACK_SIZE = 0x4000, 0x1000
_STACK_TOP = _OWN + _CODE_SIZE + _STACK_SIZE
_FLASH = 0x10000000
_SIO, _DMA, _SYSTEM = 0xD0000000, 0x50000000, 0xE000E000
_FIFO_IRQ, DOORBELL_IRQ = 25, 26
_FIFO_DEPTH = 4
_YIELD_AND_MASK = bytes.fromhex("10bf72b6")


class SecondCore:
    """`spent` counts its cycles, if it is `counted`, which is slow."""

    def __init__(
        self,
        first: Cpu,
        code: bytes,
        argument: int,
        read_dma: Callable[[int], int],
        counted: bool = False,
    ) -> None:
        self.to_it: deque[int] = deque()
        self.from_it: deque[int] = deque()
        self.pending: set[int] = set()
        self.is_running = True
        self.spent = self._fall_through = 0
        self._costs: dict[tuple[int, int], int] = {}
        self._stray = 0
        self._emulator = Emulator("rp2350", range(_OWN, _OWN + _CODE_SIZE), 4 << 20)
        self._emulator.share(RAM, first.ram, unicorn.UC_PROT_WRITE)
        engine = self._emulator.uc
        engine.mem_map(_OWN, _CODE_SIZE, unicorn.UC_PROT_READ | unicorn.UC_PROT_EXEC)
        engine.mem_map(
            _OWN + _CODE_SIZE, _STACK_SIZE, unicorn.UC_PROT_READ | unicorn.UC_PROT_WRITE
        )
        engine.mem_write(_OWN, code)
        engine.mmio_map(_SIO, 0x1000, self._read_fifo, None, self._write_fifo, None)
        engine.mmio_map(_SYSTEM, 0x1000, self._read_pending, None, self._clear_pending, None)
        engine.mmio_map(_DMA, 0x1000, lambda _, offset, *__: read_dma(offset), None, None, None)
        # A hook that covered RAM would slow every store.
        engine.hook_add(unicorn.UC_HOOK_MEM_UNMAPPED, self._note_stray, None, _FLASH, RAM - 1)
        if counted:
            engine.hook_add(unicorn.UC_HOOK_BLOCK, self._count_block)
        if code.count(_YIELD_AND_MASK) != 1:
            raise NotImplementedError("core 1 runs a routine that has one `yield; cpsid i`")
        self._pause, self._resume = _OWN + code.index(_YIELD_AND_MASK), _OWN
        engine.reg_write(arm_const.UC_ARM_REG_R0, argument)
        engine.reg_write(arm_const.UC_ARM_REG_SP, _STACK_TOP)
        engine.reg_write(arm_const.UC_ARM_REG_LR, self._pause | 1)

    def run(self) -> None:
        engine = self._emulator.uc
        try:
            engine.emu_start(self._resume | 1, 0)
        except unicorn.UcError as error:  # as it is at a `yield`
            self._resume = engine.reg_read(arm_const.UC_ARM_REG_PC)
            if self._resume != self._pause + 2 or self._stray:
                self.is_running = False
                reach = f"reaches {self._stray:#x}, which is the flash" if self._stray else error
                raise EmulationError(f"core 1: {reach}") from None
        self.is_running = engine.reg_read(arm_const.UC_ARM_REG_SP) != _STACK_TOP

    def takes_interrupts(self) -> bool:
        return not self._emulator.uc.reg_read(arm_const.UC_ARM_REG_PRIMASK)

    def send(self, word: int) -> None:
        self.to_it.append(word)
        self.pending.add(_FIFO_IRQ)

    def _read_fifo(self, _: Any, offset: int, *__: Any) -> int:
        if offset == 0x58:
            return self.to_it.popleft() if self.to_it else 0
        return bool(self.to_it) | (len(self.from_it) < _FIFO_DEPTH) << 1

    def _write_fifo(self, _: Any, offset: int, __: int, value: int, ___: Any) -> None:
        if offset == 0x54:
            self.from_it.append(value)

    def _read_pending(self, _: Any, offset: int, *__: Any) -> int:
        return 16 + min(self.pending) << 12 if self.pending and offset == 0xD04 else 0

    def _clear_pending(self, _: Any, offset: int, __: int, value: int, ___: Any) -> None:
        # An interrupt whose cause is still there stays pending.
        if offset == 0x280 and value >> _FIFO_IRQ & 1 and not self.to_it:
            self.pending.discard(_FIFO_IRQ)

    def _note_stray(self, _: Any, __: int, address: int, *___: Any) -> bool:
        self._stray = address
        return False

    def _count_block(self, engine: unicorn.Uc, address: int, size: int, _: object) -> None:
        cost = self._costs.get((address, size))
        if cost is None:
            code = bytes(engine.mem_read(address, size))
            cost = self._costs[address, size] = cycles.block_cycles(code, "rp2350") if size else 0
        self.spent += cost + (address != self._fall_through) * cycles.TAKEN_BRANCH
        self._fall_through = address + size
