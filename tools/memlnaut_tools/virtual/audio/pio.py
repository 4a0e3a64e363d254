"""`rp2`'s state machines, and an assembler for as much of PIO as moves bits to and from pins.

A machine is not run instruction by instruction here. test_i2s.py does that.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any

from ..chip.gpio import UNUSED, Gpio

MEMORY = 32  # instructions, in each of three blocks of four machines
_WORDS = {"pins": 0, "x": 1, "y": 2, "x_dec": 2, "y_dec": 4}


@dataclass(eq=False)
class Program:
    options: dict[str, Any]
    words: list[int] = field(default_factory=list)


class _Assembler:
    def __init__(self, program: Program) -> None:
        pins = program.options.get("sideset_init", ())
        self._side_bits = 1 if isinstance(pins, int) else len(pins)
        self._words = program.words
        self._labels: dict[str, int] = {}
        self._jumps: dict[int, str] = {}

    def assemble(self, source: Any) -> None:
        names = {name: getattr(self, name) for name in ("label", "jmp", "in_", "out", "set")}
        FunctionType(source.__code__, names | _WORDS)()
        for at, label in self._jumps.items():
            self._words[at] |= self._labels[label]

    def label(self, name: str) -> None:
        self._labels[name] = len(self._words)

    def jmp(self, condition: int, label: str) -> "_Assembler":
        self._jumps[len(self._words)] = label
        return self._add(0, condition, 0)

    def in_(self, source: int, bits: int) -> "_Assembler":
        return self._add(2, source, bits & 31)

    def out(self, target: int, bits: int) -> "_Assembler":
        return self._add(3, target, bits & 31)

    def set(self, target: int, value: int) -> "_Assembler":
        return self._add(7, target, value)

    def side(self, value: int) -> "_Assembler":
        if value >> self._side_bits:
            raise ValueError("sideset too large")
        self._words[-1] |= value << 13 - self._side_bits
        return self

    def delay(self, ticks: int) -> "_Assembler":
        if ticks >> 5 - self._side_bits:
            raise ValueError("delay too large")
        self._words[-1] |= ticks << 8
        return self

    def _add(self, kind: int, where: int, value: int) -> "_Assembler":
        self._words.append(kind << 13 | where << 5 | value)
        return self


def asm_pio(**options: Any) -> Callable[[Any], Program]:
    def assemble(source: Any) -> Program:
        program = Program(options)
        _Assembler(program).assemble(source)
        return program

    return assemble


class Blocks:
    """`machines` has those that have been set up, by their number."""

    def __init__(self, gpio: Gpio, before_a_change: Callable[[], None]) -> None:
        self.gpio, self.before_a_change = gpio, before_a_change
        self.machines: dict[int, StateMachine] = {}
        self.loaded: list[list[Program]] = [[], [], []]
        self.StateMachine = type("StateMachine", (StateMachine,), {"blocks": self})
        self.PIO = type("PIO", (Pio,), {"blocks": self})

    def reset(self) -> None:
        self.machines.clear()
        for programs in self.loaded:
            programs.clear()

    def driving(self, role: str, gpio: int) -> "StateMachine | None":
        """The running machine that has that pin as its `role`, such as "out_base"."""
        running = (machine for machine in self.machines.values() if machine.is_running)
        return next((machine for machine in running if machine.pins.get(role) == gpio), None)


class Pio:
    blocks: Blocks
    IN_LOW, IN_HIGH, OUT_LOW, OUT_HIGH = range(4)

    def __init__(self, number: int) -> None:
        self._programs = self.blocks.loaded[number]

    def remove_program(self, program: Program) -> None:
        self._programs.remove(program)


class StateMachine:
    blocks: Blocks

    def __init__(self, number: int, program: Program, freq: int, **pins: Any) -> None:
        gpio = self.blocks.gpio
        if not 0 <= number < 12:
            raise ValueError("invalid StateMachine")
        loaded = self.blocks.loaded[number // 4]
        if program not in loaded:
            if sum(len(other.words) for other in [*loaded, program]) > MEMORY:
                raise OSError(12)
            loaded.append(program)
        self.divider = gpio.clock.cpu_hz * 256 // freq / 256
        if not 1 <= self.divider <= 65536:
            raise ValueError("freq out of range")
        self.program, self.is_running = program, False
        self.pins = {role: gpio.find(pin) for role, pin in pins.items()}
        for role, pin in self.pins.items():
            if pin >= 32:
                raise ValueError(f"{role} not within gpio_base range")
        self.out_request = 8 * (number // 4) + number % 4
        self.in_request = self.out_request + 4
        self.blocks.machines[number] = self

    @property
    def ticks_a_second(self) -> float:
        return self.blocks.gpio.clock.cpu_hz / self.divider

    def hears(self, gpio: int) -> bool:
        """A pad stays isolated until it has been made a Pin."""
        return self.pins.get("in_base") == gpio and self.blocks.gpio.function[gpio] != UNUSED

    def active(self, on: object) -> None:
        self.blocks.before_a_change()
        self.is_running = bool(on)
