"""The same interface as cpu.Cpu on rp2040py, whose RP2040 counts its own cycles."""

from rp2040py.device.bootrom import BOOTROM_B1
from rp2040py.rp2040 import RP2040

from .cpu import CODE, CODE_SIZE, EXIT, RUNTIME_END, Cpu

_NUMBERS = {"sp": 13, "lr": 14, "pc": 15} | {f"r{n}": n for n in range(13)}


class Rp2040Cpu(Cpu):
    def __init__(self) -> None:
        super().__init__("rp2040")
        self._chip = RP2040()
        self._chip.load_bootrom(BOOTROM_B1)
        self.code, self.ram = memoryview(self._chip.flash), memoryview(self._chip.sram)
        self.code[:CODE_SIZE] = bytes(CODE_SIZE)

    def run(self, start: int, counted: bool) -> None:
        core, spent = self._chip.core, self.spent
        core.pc = start & ~1
        while (address := core.pc) != EXIT:
            cost = core.execute_instruction()
            if address >= RUNTIME_END:
                self.caller = address
            elif address >= CODE:
                cost = self.charges.get(address, 0)
            if counted:
                spent[self.caller] += cost

    def call(self, function: int, stack: int) -> None:
        self.set_register("sp", stack)
        self.set_register("lr", EXIT | 1)
        self.run(function, True)

    def register(self, name: str) -> int:
        return self._chip.core.registers[_NUMBERS[name]]

    def set_register(self, name: str, value: int) -> None:
        self._chip.core.registers[_NUMBERS[name]] = value
