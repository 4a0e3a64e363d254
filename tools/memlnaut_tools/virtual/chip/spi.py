"""`machine.SPI`: the rates that the divider can really make, and calls that block for them."""

from .clock import SECOND
from .gpio import OUT, PULL_UP
from .gpio import SPI as SPI_FUNCTION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .gpio import Gpio

# The low two bits of a GPIO number say which signal it can carry.
SIGNALS = (("SCK", 2), ("MOSI", 3), ("MISO", 0))
NOT_BUFFERS = (list, tuple, int)


class SpiBus:
    def __init__(self) -> None:
        self.listener: Callable[[Any], object] | None = None
        self.device: Any = None  # which answers: see SpiDevice
        self.baudrate = 0
        self.mode = 0
        self.pins = (-1, -1, -1)
        self.sent = 0


class SpiDevice:
    """A chip on a bus. `exchange(byte)` gives the byte that it sends while it gets that one,
    or -1 if it leaves the line alone."""

    def __init__(self, gpio: "Gpio", bus: SpiBus, wiring: "dict[str, int]", select: int) -> None:
        self.gpio, self.bus, self._select = gpio, bus, select
        self._pins = (wiring["sck"], wiring["mosi"], wiring["miso"])
        bus.device = self
        gpio.watchers[select] = self.select_changed

    def is_selected(self) -> bool:
        wired = self.bus.pins == self._pins and self.gpio.function[self._select] == OUT
        return wired and not self.gpio.level(self._select)

    def select_changed(self, level: int) -> None:
        pass

    def clock_by(self, count: int) -> None:
        """So many bytes went by while it was not selected."""

    def exchange(self, byte: int) -> int:
        raise NotImplementedError


class SPI:
    gpio: "Gpio"
    buses: "tuple[SpiBus, ...]"
    MSB = 1
    LSB = 0

    def __init__(
        self,
        id: int,
        baudrate: int = 1_000_000,
        *,
        sck: "Any" = None,
        mosi: "Any" = None,
        miso: "Any" = None,
        **settings: int,
    ) -> None:
        if id not in (0, 1):
            raise ValueError(f"SPI({id}) doesn't exist")
        gpio = self.gpio
        pins = list(self.gpio.build.spi_pins[id])
        for index, given in enumerate((sck, mosi, miso)):
            if given is not None:
                name, low_bits = SIGNALS[index]
                pin = pins[index] = gpio.find(given)
                if pin % 4 != low_bits or pin // 8 % 2 != id:
                    raise ValueError(f"bad {name} pin")
        self._bus = self.buses[id]
        self.init(baudrate, **settings)
        self._bus.pins = (pins[0], pins[1], pins[2])
        for pin in pins:
            gpio.function[pin] = SPI_FUNCTION

    def init(
        self,
        baudrate: int = 0,
        *,
        polarity: int = 0,
        phase: int = 0,
        bits: int = 8,
        firstbit: int = 1,
    ) -> None:
        if firstbit == self.LSB or bits != 8:
            raise NotImplementedError("LSB" if bits == 8 else "the virtual SPI has 8 bits")
        self._bus.mode = polarity * 2 + phase
        if baudrate:
            fastest = self.gpio.clock.peripheral_hz // 2
            self._bus.baudrate = fastest // -(-fastest // baudrate)

    def deinit(self) -> None:
        """As on the port, this leaves the bus as it is."""

    def write(self, data: "Any") -> None:
        self._transfer(data, None)

    def write_readinto(self, data: "Any", reply: "Any") -> None:
        if len(data) != len(reply):
            raise ValueError("buffers must be the same length")
        self._transfer(data, reply)

    def _transfer(self, data: "Any", reply: "Any") -> None:
        bus, clock = self._bus, self.gpio.clock
        if isinstance(data, NOT_BUFFERS):
            raise TypeError("object with buffer protocol required")
        clock.charge()
        clock.spend(len(data) * 8 * SECOND // bus.baudrate)
        bus.sent += len(data)
        if bus.listener is not None:
            bus.listener(data)
        answers = bus.device is not None and bus.device.is_selected()
        if bus.device is not None and not answers:
            bus.device.clock_by(len(data))
        undriven = 0xFF if self.gpio.pull[bus.pins[2]] == PULL_UP else 0
        for index in range(len(data) if answers or reply is not None else 0):
            byte = bus.device.exchange(data[index]) if answers else -1
            if reply is not None:
                reply[index] = undriven if byte < 0 else byte

    def readinto(self, reply: "Any", write: int = 0) -> None:
        for index in range(len(reply)):
            reply[index] = write
        self.write_readinto(reply, reply)

    def read(self, size: int, write: int = 0) -> bytes:
        reply = bytearray(size)
        self.readinto(reply, write)
        return bytes(reply)
