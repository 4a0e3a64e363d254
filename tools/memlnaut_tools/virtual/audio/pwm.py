"""`machine.PWM`, as far as DMA plays it, and its registers in `machine.mem32`."""

from typing import Any

from ..chip.gpio import Gpio

_BASE, _SLICE = 0x400A8000, 0x14
_DIVIDER, _COMPARE, _TOP = 4, 0xC, 0x10
_FIRST_REQUEST = 32


class Slices:
    def __init__(self, gpio: Gpio) -> None:
        self.gpio = gpio
        self.running: dict[int, Pwm] = {}  # by pin
        self.registers: dict[int, int] = {}
        self.PWM = type("PWM", (Pwm,), {"slices": self})

    def __setitem__(self, address: int, value: int) -> None:
        if not _BASE <= address < _BASE + 12 * _SLICE:
            raise NotImplementedError("the virtual board's mem32 has only the PWM's registers")
        self.registers[address] = value


class Pwm:
    slices: Slices

    def __init__(self, pin: Any, *, freq: int, duty_u16: int = 0) -> None:
        self._gpio = gpio = self.slices.gpio.find(pin)
        number = gpio >> 1 & 7 if gpio < 32 else 8 + (gpio >> 1 & 3)
        self._base, self.request = _BASE + _SLICE * number, _FIRST_REQUEST + number
        self.compare, self.half = self._base + _COMPARE, gpio & 1
        cycles = self.slices.gpio.clock.cpu_hz // freq
        divider = -(-cycles // 65535)
        self.slices[self._base + _DIVIDER] = 16 * divider
        self.slices[self._base + _TOP] = cycles // divider - 1
        self.slices.running[gpio] = self

    @property
    def steps(self) -> int:
        return self.slices.registers[self._base + _TOP] + 1

    @property
    def rate(self) -> float:
        divider = self.slices.registers[self._base + _DIVIDER] / 16
        return self.slices.gpio.clock.cpu_hz / divider / self.steps

    def deinit(self) -> None:
        self.slices.running.pop(self._gpio, None)
