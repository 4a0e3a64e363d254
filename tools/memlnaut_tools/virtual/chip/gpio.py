"""The pads, what is wired to them outside the chip, and `machine.Pin` and `machine.ADC`."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .builds import Build
    from .clock import Clock

# What a pad is set up as. The first three are also Pin's modes.
IN, OUT, OPEN_DRAIN, UNUSED, ANALOGUE, UART, SPI = range(7)
PULL_UP, PULL_DOWN = 1, 2
IRQ_FALLING, IRQ_RISING = 4, 8

FULL_SCALE = 4095
NOISE = 12
SPIKE = 200
SPIKE_ODDS = 1000
CONVERSION_NS = 2_000
# Erratum E9: a pot on an RP2350 pad that is a digital input sticks near 2.2 V.
E9_COUNTS = 2730
CORE_TEMPERATURE_COUNTS = 876


class Gpio:
    def __init__(self, build: "Build", clock: "Clock", seed: int) -> None:
        self.build = build
        self.clock = clock
        count = build.gpio_count
        self.function = bytearray(count)
        self.pull = bytearray(count)
        self.driven = bytearray(count)
        self.grounded = bytearray(count)
        self.pots = [-1] * count
        self.irqs: dict[int, tuple[Any, int, bool, Pin]] = {}
        self.watchers: dict[int, Callable[[int], object]] = {}
        self._random = seed
        self.release_all()

    def release_all(self) -> None:
        for pin in range(self.build.gpio_count):
            self.function[pin] = UNUSED
            self.pull[pin] = PULL_DOWN
            self.driven[pin] = 0

    def ground(self, pin: int, closed: bool = True) -> None:
        """Close or open a switch from `pin` to ground."""
        before = self.level(pin)
        self.grounded[pin] = closed
        self.changed(pin, before)

    def turn(self, pin: int, counts: int) -> None:
        """Set a pot on `pin`, from 0 to 4095."""
        if not 0 <= counts <= FULL_SCALE:
            raise ValueError(f"a pot goes from 0 to {FULL_SCALE}")
        self.pots[pin] = counts

    def level(self, pin: int) -> int:
        function = self.function[pin]
        if function == OUT or (function == OPEN_DRAIN and not self.driven[pin]):
            return self.driven[pin]
        if self.grounded[pin]:
            return 0
        if self.pots[pin] >= 0:
            return int(self.pots[pin] > FULL_SCALE // 2)
        if self.pull[pin]:
            return self.pull[pin] & PULL_UP
        return self._draw(2)

    def changed(self, pin: int, before: int) -> None:
        """Tell whatever listens to `pin`, if it is no longer at the level `before`."""
        level = self.level(pin)
        if level == before:
            return
        if pin in self.watchers:
            self.watchers[pin](level)
        if pin in self.irqs:
            handler, trigger, hard, argument = self.irqs[pin]
            if not trigger & (IRQ_RISING if level else IRQ_FALLING):
                return
            if not hard:
                self.clock.enqueue(handler, argument)
            elif not self.clock.interrupt(handler, argument):
                del self.irqs[pin]

    def convert(self, pin: int) -> int:
        """Twelve bits from the ADC: noisy, now and then far out, and anything if unconnected."""
        counts = self.pots[pin]
        if counts < 0:
            return self._draw(FULL_SCALE + 1)
        if self.function[pin] == IN and self.build.chip == "rp2350":
            counts = max(counts, E9_COUNTS) if counts > FULL_SCALE // 3 else counts
        counts += self._draw(NOISE + 1) - self._draw(NOISE + 1)
        if self._draw(SPIKE_ODDS) == 0:
            counts += SPIKE if self._draw(2) else -SPIKE
        return min(max(counts, 0), FULL_SCALE)

    def find(self, source: "int | str | Pin") -> int:
        """The GPIO number that the port takes `source` to mean."""
        if isinstance(source, Pin):
            return source.number
        if isinstance(source, str):
            if source == "LED":
                return self.build.led
            for pin in range(self.build.gpio_count):
                if source in (f"GP{pin}", f"GPIO{pin}"):
                    return pin
            raise ValueError(f'unknown named pin "{source}"')
        if isinstance(source, int) and 0 <= source < self.build.gpio_count:
            return source
        raise ValueError("invalid pin")

    def _draw(self, count: int) -> int:
        self._random = self._random * 48271 % 0x7FFFFFFF
        return self._random % count


class Pin:
    gpio: Gpio
    IN = IN
    OUT = OUT
    OPEN_DRAIN = OPEN_DRAIN
    PULL_UP = PULL_UP
    PULL_DOWN = PULL_DOWN
    IRQ_FALLING = IRQ_FALLING
    IRQ_RISING = IRQ_RISING

    def __init__(self, id: "int | str | Pin", *settings: "Any", **named: "Any") -> None:
        self.number = self.gpio.find(id)
        if settings or named:
            self.init(*settings, **named)

    def __repr__(self) -> str:
        return f"Pin(GPIO{self.number})"

    def init(
        self, mode: "int | None" = None, pull: "int | None" = None, *, value: object = None
    ) -> None:
        gpio, pin = self.gpio, self.number
        if mode not in (None, IN, OUT, OPEN_DRAIN):
            raise ValueError("invalid pin mode")
        before = gpio.level(pin)
        if mode is not None:
            gpio.function[pin] = mode
            if mode != IN and value is not None:
                gpio.driven[pin] = bool(value)
            elif mode == OPEN_DRAIN:
                gpio.driven[pin] = 1
        gpio.pull[pin] = pull or 0
        gpio.changed(pin, before)

    def value(self, level: object = None) -> "int | None":
        gpio, pin = self.gpio, self.number
        self.gpio.clock.charge()
        before = gpio.level(pin)
        if level is None:
            return before
        gpio.driven[pin] = 1 if level else 0
        gpio.changed(pin, before)
        return None

    def __call__(self, level: object = None) -> "int | None":
        return self.value(level)

    def on(self) -> None:
        self.value(1)

    def off(self) -> None:
        self.value(0)

    high = on
    low = off

    def toggle(self) -> None:
        self.value(not self.gpio.driven[self.number])

    def irq(
        self, handler: "Any" = None, trigger: int = IRQ_FALLING | IRQ_RISING, hard: bool = False
    ) -> None:
        if handler is None:
            self.gpio.irqs.pop(self.number, None)
        else:
            self.gpio.irqs[self.number] = (handler, trigger, hard, self)


class ADC:
    gpio: Gpio

    def __init__(self, source: "int | str | Pin") -> None:
        build, gpio = self.gpio.build, self.gpio
        if isinstance(source, int) and 0 <= source <= build.adc_count:
            # A channel number, which leaves the pad as it is. The last is the thermometer.
            self._pin = build.first_adc + source
            return
        self._pin = gpio.find(source)
        if not 0 <= self._pin - build.first_adc < build.adc_count:
            raise ValueError("Pin doesn't have ADC capabilities")
        gpio.function[self._pin] = ANALOGUE
        gpio.pull[self._pin] = 0

    def read_u16(self) -> int:
        gpio = self.gpio
        gpio.clock.charge()
        gpio.clock.spend(CONVERSION_NS)
        on_pad = self._pin < gpio.build.gpio_count
        counts = gpio.convert(self._pin) if on_pad else CORE_TEMPERATURE_COUNTS
        return counts << 4 | counts >> 8
