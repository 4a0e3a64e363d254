"""An RP2040 or RP2350 as MicroPython's rp2 port shows it: `machine`, `time` and a clock.

This package keeps to MicroPython's subset of Python, and allocates nothing in the calls that a
tick makes, so the same fake serves the shim and real MicroPython under `heap_lock()`.
"""

from .builds import BUILDS
from .card import CardSocket
from .clock import Clock, Time
from .gpio import Gpio
from .machine import Machine
from .spi import SpiBus
from .touch import TouchPanel
from .uart import UartPort
from .usb import UsbBus


class Chip:
    """One chip running one official build. `start_ms` is how long ago it was powered."""

    def __init__(self, build: str, start_ms: int = 0, seed: int = 1) -> None:
        self.build = BUILDS[build]
        self.clock = Clock(self.build.cpu_hz, start_ms)
        self.gpio = Gpio(self.build, self.clock, seed)
        self.uarts = (UartPort(self.clock), UartPort(self.clock))
        self.spis = (SpiBus(), SpiBus())
        self.clock.followers += [port.catch_up for port in self.uarts]
        self.usb = UsbBus(self.clock)
        self.machine = Machine(self.gpio, self.uarts, self.spis, self.usb)
        self.time = Time(self.clock)

    def fit_touch_panel(self, wiring: "dict[str, int]") -> TouchPanel:
        return TouchPanel(self.gpio, self.spis[wiring["spi"]], wiring)

    def fit_card_socket(self, wiring: "dict[str, int]") -> CardSocket:
        return CardSocket(self.gpio, self.spis[wiring["spi"]], wiring)

    def soft_reset(self) -> None:
        """Timers, UARTs and pin interrupts stop. Pin levels and the clock stay as they are."""
        self.clock.cancel_callbacks()
        self.usb.soft_reset()
        self.gpio.irqs.clear()
        for port in self.uarts:
            port.shut()

    def hard_reset(self) -> None:
        self.soft_reset()
        self.gpio.release_all()
        self.clock.reset_frequencies()
        for bus in self.spis:
            bus.baudrate = 0
            if isinstance(bus.device, CardSocket):
                bus.device.power_up()
