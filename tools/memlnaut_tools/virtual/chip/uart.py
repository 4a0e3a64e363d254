"""`machine.UART`: rings and FIFOs of finite size, and a wire that takes ten bits for a byte."""

from .clock import MS, SECOND, US, whole
from .gpio import UART as UART_FUNCTION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .clock import Clock
    from .gpio import Gpio

FIFO = 32
DEFAULT_RING, SMALLEST_RING, LARGEST_RING = 256, 32, 32766


class Ring:
    def __init__(self, size: int) -> None:
        self.data = bytearray(size)
        self.start = 0
        self.count = 0

    def room(self) -> int:
        return len(self.data) - self.count

    def put(self, byte: int) -> None:
        self.data[(self.start + self.count) % len(self.data)] = byte
        self.count += 1

    def get(self) -> int:
        byte = self.data[self.start]
        self.start = (self.start + 1) % len(self.data)
        self.count -= 1
        return byte

    def grown(self, extra: int) -> "Ring":
        larger = Ring(2 * (self.count + extra))
        while self.count:
            larger.put(self.get())
        return larger


class UartPort:
    """The peripheral and its two wires. Bytes move when somebody looks, stamped with when."""

    def __init__(self, clock: "Clock") -> None:
        self.clock = clock
        self.listener: Callable[[int, int], object] | None = None
        self.lost = 0
        self.tx = self.rx = -1
        self.incoming = Ring(FIFO)
        self._unserviced = 0
        self._next_out = self._next_in = 0
        self.shut()

    def shut(self) -> None:
        self.baudrate = 0
        self._byte_time = 0
        self.sending = Ring(0)
        self.received = Ring(0)
        self.incoming.count = 0

    def open(self, baudrate: int, tx_size: int, rx_size: int) -> None:
        self.baudrate = baudrate
        self._byte_time = 10 * SECOND // baudrate
        self.sending = Ring(tx_size + FIFO)
        self.received = Ring(rx_size + FIFO)

    def feed(self, data: "bytes | bytearray") -> None:
        """Send `data` to the chip, after whatever is on its way already."""
        if not self.baudrate:
            return
        self.catch_up()
        if not self.incoming.count:
            self._next_in = self.clock.now + self._byte_time
        if self.incoming.room() < len(data):
            self.incoming = self.incoming.grown(len(data))
        for byte in data:
            self.incoming.put(byte)

    def send(self, byte: int) -> None:
        if not self.sending.count:
            self._next_out = self.clock.now + self._byte_time
        self.sending.put(byte)

    def catch_up(self) -> None:
        now = self.clock.now
        while self.sending.count and self._next_out <= now:
            byte = self.sending.get()
            if self.listener is not None:
                self.listener(byte, self._next_out // US)
            self._next_out += self._byte_time
        if not self.clock.masked:
            self._unserviced = 0
        while self.incoming.count and self._next_in <= now:
            byte = self.incoming.get()
            self._next_in += self._byte_time
            # With interrupts masked nothing empties the FIFO into the ring.
            if self.received.room() and self._unserviced < FIFO:
                self.received.put(byte)
                self._unserviced += self.clock.masked
            else:
                self.lost += 1

    def wait(self, deadline: int) -> None:
        """Block for up to one byte's time. As on the port, soft callbacks may run meanwhile."""
        self.clock.spend(max(0, min(self._byte_time, deadline - self.clock.now)))
        self.clock.service()
        self.catch_up()


class UART:
    gpio: "Gpio"
    ports: "tuple[UartPort, ...]"

    def __init__(self, id: int, *settings: "Any", **named: "Any") -> None:
        if id not in (0, 1):
            raise ValueError(f"UART({id}) doesn't exist")
        self._id = id
        self._port = self.ports[id]
        self.init(*settings, **named)

    def init(
        self,
        baudrate: int = 115200,
        bits: int = 8,
        parity: "int | None" = None,
        stop: int = 1,
        *,
        tx: "Any" = None,
        rx: "Any" = None,
        txbuf: int = DEFAULT_RING,
        rxbuf: int = DEFAULT_RING,
        timeout: int = 0,
        timeout_char: int = 0,
    ) -> None:
        if (bits, parity, stop) != (8, None, 1):
            raise NotImplementedError("the virtual UART has 8 bits, no parity and one stop bit")
        port = self._port
        tx, rx = self._pin(tx, 0, "TX"), self._pin(rx, 1, "RX")
        for name, size in (("rxbuf", rxbuf), ("txbuf", txbuf)):
            if size > LARGEST_RING:
                raise ValueError(f"{name} too large")
        self._timeout = timeout
        self._timeout_char = max(timeout_char, 13000 // baudrate + 1)
        port.tx, port.rx = tx, rx
        self.gpio.function[tx] = self.gpio.function[rx] = UART_FUNCTION
        port.open(baudrate, max(txbuf, SMALLEST_RING), max(rxbuf, SMALLEST_RING))

    def _pin(self, given: "Any", role: int, name: str) -> int:
        build = self.gpio.build
        if given is None:
            return build.uart_pins[self._id][role]
        pin = self.gpio.find(given)
        # The RP2350 can also put TX and RX on what are the CTS and RTS pads of an RP2040.
        group = 4 if build.chip == "rp2040" else 2
        if pin % group != role or (pin + 4) // 8 % 2 != self._id:
            raise ValueError(f"bad {name} pin")
        return pin

    def deinit(self) -> None:
        self.flush()
        self._port.shut()

    def _look(self) -> UartPort:
        self.gpio.clock.charge()
        self._port.catch_up()
        return self._port

    def _deadline(self, timeout: int) -> int:
        """The port gives up once its millisecond count has moved on by more than `timeout`."""
        return (self.gpio.clock.now // MS + timeout + 1) * MS

    def any(self) -> int:
        return self._look().received.count

    def txdone(self) -> bool:
        return not self._look().sending.count

    def flush(self) -> None:
        port = self._look()
        while port.sending.count:
            port.wait(self._deadline(1))

    def write(self, data: "Any", first: int = -1, second: int = -1) -> "int | None":
        """`write(data)`, `write(data, size)` or `write(data, offset, size)`."""
        if isinstance(data, str):
            data = data.encode()
        offset = whole(first) if second >= 0 else 0
        size = whole(second if second >= 0 else first)
        available = max(0, len(data) - offset)
        size = available if size < 0 else min(size, available)
        port = self._look()
        deadline = self._deadline(self._timeout)
        for done in range(size):
            if not port.sending.room():
                while not port.sending.room() and port.clock.now < deadline:
                    port.wait(deadline)
                if not port.sending.room() or port.clock.now >= deadline:
                    return done or None
                deadline = self._deadline(self._timeout_char)
            port.send(data[offset + done])
        return size

    def readinto(self, buffer: "Any", size: int = -1) -> "int | None":
        size = len(buffer) if whole(size) < 0 else min(size, len(buffer))
        port = self._look()
        deadline = self._deadline(self._timeout)
        for done in range(size):
            while not port.received.count:
                if port.clock.now >= deadline:
                    return done or None
                port.wait(deadline)
            buffer[done] = port.received.get()
            deadline = self._deadline(self._timeout_char)
        return size

    def read(self, size: int = -1) -> "bytes | None":
        buffer = bytearray(size if size >= 0 else LARGEST_RING)
        count = self.readinto(buffer)
        return None if count is None else bytes(buffer[:count])
