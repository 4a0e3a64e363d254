"""An SGTL5000, and the I2C bus that it is on."""

from collections.abc import Callable
from typing import Any

from ..chip.clock import MS, Clock
from ..chip.gpio import Gpio

ADDRESS = 0x0A
IDENTITY, DIGITAL_POWER, CLOCKS, FORMAT, ROUTES, MUTES, DAC_VOLUME = 0, 2, 4, 6, 0xA, 0xE, 0x10
ADC_GAIN, ANALOGUE, REFERENCE, MICROPHONE, LINE_OUT, POWER = 0x20, 0x24, 0x28, 0x2A, 0x2C, 0x30
_AT_POWER_UP = {
    IDENTITY: 0xA011, DIGITAL_POWER: 0, CLOCKS: 8, FORMAT: 0x10, ROUTES: 0x10, MUTES: 0x020C,
    DAC_VOLUME: 0x3C3C, ADC_GAIN: 0, 0x22: 0x1818, ANALOGUE: 0x0111, 0x26: 0, REFERENCE: 0,
    MICROPHONE: 0, LINE_OUT: 0, 0x2E: 0x0404, POWER: 0x7060, 0x3C: 0,
}  # fmt: skip
_OUTPUTS_ON, _DAC_ON, _ADC_ON = 0x11, 0x08, 0x02  # in POWER
_OUTPUTS_MUTED, _LINE_MUTED, _ADC_MUTED, _FROM_LINE = 0x110, 0x100, 0x01, 0x04  # in ANALOGUE
_SETTLING = 400 * MS
_EIO = 5


class WrongOrder(Exception):
    """A real codec would take it, and thump or stay silent."""


class Codec:
    def __init__(self, clock: Clock, master_clock_hz: Callable[[], float]) -> None:
        self._clock, self._master_clock_hz = clock, master_clock_hz
        self.is_fitted = True
        self.power_up()

    def power_up(self) -> None:
        self.registers = dict(_AT_POWER_UP)
        self._settled_at = 0

    def answers(self) -> bool:
        return self.is_fitted and 8e6 <= self._master_clock_hz() <= 27e6

    def write(self, register: int, value: int) -> None:
        held = self.registers
        if register not in held or register == IDENTITY:
            raise WrongOrder(f"register {register:#06x} cannot be written")
        if register == POWER and value & ~held[POWER] & _OUTPUTS_ON:
            if not (held[REFERENCE] and held[LINE_OUT]):
                raise WrongOrder("the outputs are powered before their references are set")
            self._settled_at = self._clock.now + _SETTLING
        if register == POWER and (value ^ held[POWER]) & _OUTPUTS_ON:
            if ~held[ANALOGUE] & _OUTPUTS_MUTED:
                raise WrongOrder("the outputs' power is switched while they are not muted")
        if register == DIGITAL_POWER and value and not held[POWER] & _DAC_ON:
            raise WrongOrder("the digital blocks are powered before the analogue ones")
        if register == ANALOGUE and ~value & _OUTPUTS_MUTED:
            if not held[POWER] & _OUTPUTS_ON or self._clock.now < self._settled_at:
                raise WrongOrder("the outputs are unmuted before they have settled")
        held[register] = value

    def plays(self, rate: float) -> bool:
        held = self.registers
        is_on = held[DIGITAL_POWER] & 0x21 == 0x21 and held[POWER] & _DAC_ON
        is_muted = held[MUTES] & 0x0C or held[ANALOGUE] & _LINE_MUTED
        return bool(self._follows(rate) and is_on and not is_muted and held[ROUTES] & 0x30 == 0x10)

    def hears(self, rate: float) -> tuple[str, float]:
        """The socket, and its gain. Line in has a gain of 1 at the usual +4.5 dB."""
        held = self.registers
        is_on = held[DIGITAL_POWER] & 0x42 == 0x42 and held[POWER] & _ADC_ON
        if not (self._follows(rate) and is_on) or held[ANALOGUE] & _ADC_MUTED or held[ROUTES] & 3:
            return "", 0
        decibels = 1.5 * (held[ADC_GAIN] & 15)
        if held[ANALOGUE] & _FROM_LINE:
            return "line", 10 ** ((decibels - 4.5) / 20)
        return "microphone", 10 ** ((decibels + (0, 20, 30, 40)[held[MICROPHONE] & 3]) / 20)

    def _follows(self, rate: float) -> bool:
        is_locked = self._master_clock_hz() == 256 * rate and self.registers[CLOCKS] & 3 == 0
        return self.is_fitted and is_locked and self.registers[FORMAT] == 0


class I2C:
    gpio: Gpio
    codec: Codec | None
    wired_to: tuple[int, int]
    before_a_change: Callable[[], None]

    def __init__(self, number: int, *, sda: Any, scl: Any, freq: int = 400_000) -> None:
        self._pins = self.gpio.find(sda), self.gpio.find(scl)
        for pin, role, name in zip(self._pins, (0, 1), ("SDA", "SCL"), strict=True):
            if pin & 3 != 2 * number + role:
                raise ValueError(f"bad {name} pin")
        self._byte_ns = 9 * 1_000_000_000 // freq

    def readfrom_mem(self, address: int, register: int, size: int, *, addrsize: int = 8) -> bytes:
        return self._codec(address, addrsize, size).registers[register].to_bytes(2, "big")

    def writeto_mem(self, address: int, register: int, data: bytes, *, addrsize: int = 8) -> None:
        self._codec(address, addrsize, len(data)).write(register, int.from_bytes(data, "big"))

    def _codec(self, address: int, address_bits: int, size: int) -> Codec:
        self.gpio.clock.spend((3 + size) * self._byte_ns)
        type(self).before_a_change()
        codec = self.codec
        if not (codec and codec.answers() and (address, self._pins) == (ADDRESS, self.wired_to)):
            raise OSError(_EIO)
        if (address_bits, size) != (16, 2):
            raise WrongOrder("a register and its value have 16 bits each")
        return codec
