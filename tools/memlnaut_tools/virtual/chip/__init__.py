"""An RP2040 or RP2350 as MicroPython's rp2 port shows it: `machine`, `time` and a clock.

This package keeps to MicroPython's subset of Python, and allocates nothing in the calls that a
tick makes, so the same fake serves the shim and real MicroPython under `heap_lock()`.
"""

from .builds import BUILDS
from .clock import Clock, Time
from .gpio import Gpio
from .machine import Machine
from .spi import SpiBus
from .uart import UartPort


class Chip:
    """One chip running one official build. `start_ms` is how long ago it was powered."""

    def __init__(self, build: str, start_ms: int = 0, seed: int = 1) -> None:
        self.build = BUILDS[build]
        self.clock = Clock(self.build.cpu_hz, start_ms)
        self.gpio = Gpio(self.build, self.clock, seed)
        self.uarts = (UartPort(self.clock), UartPort(self.clock))
        self.spis = (SpiBus(), SpiBus())
        self.clock.followers += [port.catch_up for port in self.uarts]
        self.machine = Machine(self.gpio, self.uarts, self.spis)
        self.time = Time(self.clock)

    def soft_reset(self) -> None:
        """Timers, UARTs and pin interrupts stop. Pin levels and the clock stay as they are."""
        self.clock.cancel_callbacks()
        self.gpio.irqs.clear()
        for port in self.uarts:
            port.shut()

    def hard_reset(self) -> None:
        self.soft_reset()
        self.gpio.release_all()
        self.clock.reset_frequencies()
        for bus in self.spis:
            bus.baudrate = 0
