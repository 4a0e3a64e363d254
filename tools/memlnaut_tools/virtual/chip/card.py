"""An SD card's socket, and a card in it that speaks SPI from a disk image."""

from .clock import MS
from .spi import SpiDevice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .gpio import Gpio
    from .spi import SpiBus

BLOCK = 512
WAKING_BAUD, FASTEST = 400_000, 25_000_000
WAKING_BYTES = 10  # 74 clocks, with the card not selected
IDLE, ILLEGAL, BAD_CRC, BAD_ADDRESS = 1, 4, 8, 0x20
DATA, ACCEPTED, REJECTED_CRC, REJECTED = 0xFE, 0xE5, 0xEB, 0xED
COMMAND_BYTES = 6


def _remainder(data: "Any", width: int, polynomial: int) -> int:
    crc = 0
    for byte in data:
        for bit in range(7, -1, -1):
            carry = (crc >> width - 1 ^ byte >> bit) & 1
            crc = (crc << 1 ^ polynomial * carry) & (1 << width) - 1
    return crc


_TABLE: "list[int]" = []


def _crc16(data: "Any") -> bytes:
    if not _TABLE:
        _TABLE.extend([_remainder((byte,), 16, 0x1021) for byte in range(256)])
    crc = 0
    for byte in data:
        crc = crc << 8 & 0xFFFF ^ _TABLE[crc >> 8 ^ byte]
    return crc.to_bytes(2, "big")


class CardSocket(SpiDevice):
    """`fault` is "", "rejects" writes, "forgets" them, "garbles" reads or "hangs" in a write. The
    card is pulled after `blocks_left` more blocks, unless that is negative."""

    def __init__(self, gpio: "Gpio", bus: "SpiBus", wiring: "dict[str, int]") -> None:
        super().__init__(gpio, bus, wiring, wiring["cs"])
        self.is_high_capacity = True  # if not, it is of the first version, and addressed in bytes
        self.waking_ms, self.writing_ms = 30, 1
        self.fault, self.blocks_left = "", -1
        self._image: Any = None
        self.power_up()

    def insert(self, image: "Any") -> None:
        self.pull()
        self._image, self._blocks = image, image.seek(0, 2) // BLOCK

    def pull(self) -> None:
        if self._image is not None:
            self._image.close()
        self._image = None
        self.power_up()

    def power_up(self) -> None:
        self._clocks = self._ready_at = self._busy_until = 0
        self._is_spi = self._is_ready = self._checks_crc = self._is_application = False
        self._was_asked_voltage = False
        self.select_changed(1)

    def clock_by(self, count: int) -> None:
        self._clocks += count

    def select_changed(self, level: int) -> None:
        self._heard, self._reply, self._replied, self._writing = bytearray(), b"", 0, -1

    def exchange(self, byte: int) -> int:
        too_fast = self.bus.baudrate > (FASTEST if self._is_ready else WAKING_BAUD)
        if self._image is None or self._clocks < WAKING_BYTES or too_fast or self.bus.mode:
            return -1
        if self._replied < len(self._reply):
            self._replied += 1
            return self._reply[self._replied - 1]
        if self.gpio.clock.now < self._busy_until:
            return 0
        if self._heard or (byte == DATA if self._writing >= 0 else byte >> 6 == 1):
            self._heard.append(byte)
        if len(self._heard) == (COMMAND_BYTES if self._writing < 0 else BLOCK + 3):
            heard, self._heard, self._replied = bytes(self._heard), bytearray(), 0
            self._reply = self._command(heard) if self._writing < 0 else self._write(heard[1:])
        return 0xFF

    def _command(self, frame: bytes) -> bytes:
        number, argument = frame[0] & 63, int.from_bytes(frame[1:5], "big")
        is_whole = frame[5] == _remainder(frame[:5], 7, 9) << 1 | 1
        is_application, self._is_application = self._is_application, False
        if number == 0 and is_whole:
            self._is_spi, self._is_ready, self._ready_at, self._checks_crc = True, False, 0, False
        if not self._is_spi:
            return b""
        if not is_whole and (self._checks_crc or number in (0, 8)):
            return self._status(BAD_CRC)
        if number == 41 and is_application:
            return self._start(argument)
        if number == 8 and self.is_high_capacity:
            self._was_asked_voltage = True
            return self._status() + frame[1:5]
        if number == 58:
            return self._status() + bytes(
                (0x80 * self._is_ready | 0x40 * self.is_high_capacity, 0xFF, 0x80, 0)
            )
        if number in (0, 55, 59):
            self._is_application = number == 55
            self._checks_crc = bool(argument) if number == 59 else self._checks_crc
            return self._status()
        if self._is_ready and number in (9, 16, 17, 24):
            return self._transfer(number, argument)
        return self._status(ILLEGAL)

    def _status(self, errors: int = 0) -> bytes:
        return bytes((0xFF, errors | (0 if self._is_ready else IDLE)))

    def _start(self, argument: int) -> bytes:
        """A large card never starts for a host that does not say that it knows them."""
        now = self.gpio.clock.now
        self._ready_at = self._ready_at or now + self.waking_ms * MS
        is_known = not self.is_high_capacity or self._was_asked_voltage and argument >> 30 & 1
        self._is_ready = bool(is_known) and now >= self._ready_at
        return self._status()

    def _transfer(self, number: int, argument: int) -> bytes:
        if number == 16:
            return self._status()
        if number == 9:
            return self._data(self._register())
        block, odd = (argument, 0) if self.is_high_capacity else divmod(argument, BLOCK)
        if odd or block >= self._blocks:
            return self._status(BAD_ADDRESS)
        self.blocks_left -= 1
        if self.blocks_left == -1:
            self.pull()
            return b""
        if number == 24:
            self._writing = block
            return self._status()
        self._image.seek(block * BLOCK)
        return self._data(self._image.read(BLOCK))

    def _register(self) -> bytes:
        if self.is_high_capacity:
            bits = 1 << 126 | 9 << 80 | self._blocks // 1024 - 1 << 48
        else:
            bits = 9 << 80 | self._blocks // 512 - 1 << 62 | 7 << 47
        return bits.to_bytes(16, "big")

    def _data(self, data: bytes) -> bytes:
        crc = _crc16(data)
        if self.fault == "garbles" and len(data) == BLOCK:
            data = bytes((data[0] ^ 1,)) + data[1:]
        return self._status() + bytes((0xFF, 0xFF, DATA)) + data + crc

    def _write(self, data: bytes) -> bytes:
        block, self._writing = self._writing, -1
        if self._checks_crc and data[BLOCK:] != _crc16(data[:BLOCK]):
            return bytes((REJECTED_CRC,))
        if self.fault == "rejects":
            return bytes((REJECTED,))
        if self.fault != "forgets":
            self._image.seek(block * BLOCK)
            self._image.write(data[:BLOCK])
            self._image.flush()
        self._busy_until = (
            self.gpio.clock.now + (2000 if self.fault == "hangs" else self.writing_ms) * MS
        )
        return bytes((ACCEPTED,))
