"""The `machine` module, and its timers."""

from .clock import MS, PERIPHERAL_HZ, SECOND, US, whole
from .gpio import ADC, Pin
from .spi import SPI
from .uart import UART

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .clock import Alarm, Clock
    from .gpio import Gpio
    from .spi import SpiBus
    from .uart import UartPort
    from .usb import UsbBus

CRYSTAL_HZ = 12_000_000


class Reset(BaseException):
    """Device code called `machine.reset()`."""


class Timer:
    clock: "Clock"
    ONE_SHOT = 0
    PERIODIC = 1

    def __init__(self, id: int = -1, **settings: "Any") -> None:
        if id != -1:
            raise ValueError("Timer doesn't exist")
        self._alarm: Alarm | None = None
        if settings:
            self.init(**settings)

    def init(
        self,
        *,
        mode: int = 1,
        callback: "Any" = None,
        period: int = 0xFFFFFFFF,
        tick_hz: int = 1000,
        freq: "float | None" = None,
        hard: bool = False,
    ) -> None:
        self.deinit()
        clock = self.clock
        delay = whole(period) * SECOND // tick_hz if freq is None else int(1e6 / freq) * US
        delay = max(delay, US)
        self._callback, self._hard = callback, hard
        held = clock.host.hold(self)

        def expire() -> None:
            timer = held()
            if timer is None:
                clock.cancel(alarm)
            else:
                timer._dispatch()

        clock.charge()
        alarm = self._alarm = clock.add_alarm(delay, delay if mode else 0, expire)

    def deinit(self) -> None:
        self.clock.cancel(self._alarm)

    def _dispatch(self) -> None:
        if self._callback is None:
            return
        if not self._hard:
            self.clock.enqueue(self._callback, self)
        elif not self.clock.interrupt(self._callback, self):
            self.deinit()


def _pll_can_make(frequency: int) -> bool:
    for first in range(1, 8):
        for second in range(1, first + 1):
            oscillator = frequency * first * second
            if 750_000_000 <= oscillator <= 1_600_000_000 and oscillator % CRYSTAL_HZ == 0:
                return True
    return False


class Machine:
    def __init__(
        self,
        gpio: "Gpio",
        ports: "tuple[UartPort, ...]",
        buses: "tuple[SpiBus, ...]",
        usb: "UsbBus",
    ) -> None:
        self._clock = gpio.clock
        # Each chip has its own subclasses, so that several boards can live in one process.
        self.Pin: Any = type("Pin", (Pin,), {"gpio": gpio})
        self.ADC: Any = type("ADC", (ADC,), {"gpio": gpio, "CORE_TEMP": gpio.build.adc_count})
        self.UART: Any = type("UART", (UART,), {"gpio": gpio, "ports": ports})
        self.SPI: Any = type("SPI", (SPI,), {"gpio": gpio, "buses": buses})
        self.USBDevice = usb.device_object
        self.Timer: Any = type("Timer", (Timer,), {"clock": gpio.clock})

    def freq(self, cpu: int = 0, peripheral: int = 0) -> "int | None":
        clock = self._clock
        if not cpu:
            return clock.cpu_hz
        if not _pll_can_make(whole(cpu) // 1000 * 1000):
            raise ValueError("cannot change frequency")
        clock.charge()
        clock.cpu_hz, clock.peripheral_hz = cpu, PERIPHERAL_HZ
        if peripheral not in (0, PERIPHERAL_HZ, cpu):
            raise ValueError("peripheral freq must be 48_000_000 or the same as the MCU freq")
        clock.peripheral_hz = peripheral or PERIPHERAL_HZ
        return None

    def idle(self) -> None:
        self._clock.sleep(MS)

    def disable_irq(self) -> int:
        return int(self._clock.mask(True))

    def enable_irq(self, state: int) -> None:
        self._clock.mask(bool(state))

    def unique_id(self) -> bytes:
        return b"VIRTUAL0"

    def reset(self) -> None:
        raise Reset

    def soft_reset(self) -> None:
        raise SystemExit
