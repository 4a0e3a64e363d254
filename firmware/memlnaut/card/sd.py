"""An SD card on SPI, as a block device. Each block is checked by its CRC, each write is read back,
and every wait has an end."""

from time import ticks_diff, ticks_ms

import micropython
from machine import SPI, Pin
from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from viper_types import ptr8

BLOCK = const(512)
_WAKING_BAUD = const(400_000)
_BAUD = const(12_000_000)
_WAKING_MS = const(1_500)
_READING_MS = const(150)
_WRITING_MS = const(600)

_GO_IDLE = const(0)
_INTERFACE_CONDITION = const(8)
_SEND_CSD = const(9)
_SET_BLOCK_LENGTH = const(16)
_READ_BLOCK = const(17)
_WRITE_BLOCK = const(24)
_START = const(41)
_APPLICATION = const(55)
_READ_OCR = const(58)
_CRC_ON = const(59)

_IDLE = const(1)
_SILENT = const(0xFF)
_DATA = const(0xFE)
_ACCEPTED = const(5)
_HIGH_CAPACITY = const(0x40)

_PULLED = "The SD card stopped answering. Was it pulled out?"


class NoCard(OSError):
    pass


@micropython.viper
def _crc16(data: ptr8, size: int) -> int:
    crc = 0
    for at in range(size):
        top = crc >> 8 ^ data[at]
        top ^= top >> 4
        crc = (crc << 8 ^ top << 12 ^ top << 5 ^ top) & 0xFFFF
    return crc


def _crc7(data: bytes) -> int:
    """In the top seven bits."""
    crc = 0
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = (crc << 1 ^ (0x12 if crc & 0x80 else 0)) & 0xFF
    return crc


class SdCard:
    def __init__(self, wiring: dict[str, int]) -> None:
        self._select = Pin(wiring["cs"], Pin.OUT, value=1)
        miso = Pin(wiring["miso"], Pin.IN, Pin.PULL_UP)  # so that an empty socket reads as silence
        pins: Any = {"sck": Pin(wiring["sck"]), "mosi": Pin(wiring["mosi"]), "miso": miso}
        self._spi = SPI(wiring["spi"], baudrate=_WAKING_BAUD, polarity=0, phase=0, **pins)
        self._byte, self._read_back = bytearray(1), bytearray(BLOCK)
        self._unit = BLOCK  # an older card is addressed in bytes
        self.blocks = 0

    def wake(self) -> "Iterator[None]":
        """It yields while the card takes its time."""
        self._spi.write(b"\xff" * 10)
        for _ in range(3):  # one that was left half way through a command needs a second
            if self._ask(_GO_IDLE)[0] == _IDLE:
                break
        else:
            raise NoCard("There is no SD card")
        reply = self._ask(_INTERFACE_CONDITION, 0x1AA, 4)
        is_modern = reply == b"\x01\0\0\x01\xaa"
        self._ask(_CRC_ON, 1)
        began = ticks_ms()
        while True:
            self._ask(_APPLICATION)
            status = self._ask(_START, is_modern * _HIGH_CAPACITY << 24)[0]
            if not status:
                break
            if status != _IDLE or ticks_diff(ticks_ms(), began) > _WAKING_MS:
                raise OSError(_PULLED if status == _SILENT else "The SD card does not start")
            yield
        if is_modern and self._ask(_READ_OCR, 0, 4)[1] & _HIGH_CAPACITY:
            self._unit = 1
        else:
            self._ask(_SET_BLOCK_LENGTH, BLOCK)
        self._spi.init(baudrate=_BAUD)
        self.blocks = self._count_blocks()

    def readblocks(self, block: int, buffer: "Any") -> None:
        for at in range(0, len(buffer), BLOCK):
            self._read(
                _READ_BLOCK,
                (block + at // BLOCK) * self._unit,
                memoryview(buffer)[at : at + BLOCK],
            )

    def writeblocks(self, block: int, buffer: "Any") -> None:
        for at in range(0, len(buffer), BLOCK):
            data, address = memoryview(buffer)[at : at + BLOCK], (block + at // BLOCK) * self._unit
            self._write(address, data)
            self._read(_READ_BLOCK, address, self._read_back)
            if self._read_back != data:
                raise OSError(
                    "The SD card did not keep what was written to it. It may be worn out"
                )

    def ioctl(self, operation: int, _: object) -> int:
        return {4: self.blocks, 5: BLOCK}.get(operation, 0)

    def _count_blocks(self) -> int:
        register = bytearray(16)
        self._read(_SEND_CSD, 0, register)
        bits = int.from_bytes(register, "big")
        if bits >> 126:
            return (bits >> 48 & 0x3FFFFF) + 1 << 10
        return (bits >> 62 & 0xFFF) + 1 << (bits >> 47 & 7) + (bits >> 80 & 15) - 7

    def _read(self, command: int, argument: int, buffer: "Any") -> None:
        try:
            self._expect_ready(self._command(command, argument))
            token = self._await(False, _READING_MS)
            if token != _DATA:
                raise OSError(_PULLED if token == _SILENT else "The SD card cannot read a block")
            self._spi.readinto(buffer, 0xFF)
            crc = self._next() << 8 | self._next()
            if crc != _crc16(buffer, len(buffer)):
                raise OSError(_PULLED if crc == 0xFFFF else "Data from the SD card was garbled")
        finally:
            self._deselect()

    def _write(self, address: int, data: "Any") -> None:
        try:
            self._expect_ready(self._command(_WRITE_BLOCK, address))
            for part in (b"\xff\xfe", data, _crc16(data, BLOCK).to_bytes(2, "big")):
                self._spi.write(part)
            reply = self._next()
            if reply & 0x1F != _ACCEPTED:
                raise OSError(_PULLED if reply == _SILENT else "The SD card refused a write")
            if self._await(True, _WRITING_MS) != _SILENT:
                raise OSError("The SD card never finished a write")
        finally:
            self._deselect()

    def _ask(self, command: int, argument: int = 0, more: int = 0) -> bytes:
        try:
            return bytes([self._command(command, argument)] + [self._next() for _ in range(more)])
        finally:
            self._deselect()

    def _command(self, command: int, argument: int) -> int:
        frame = bytes((0x40 | command,)) + argument.to_bytes(4, "big")
        self._select(0)
        self._spi.write(b"\xff" + frame + bytes((_crc7(frame) | 1,)))
        for _ in range(9):
            status = self._next()
            if status < 0x80:
                return status
        return _SILENT

    def _expect_ready(self, status: int) -> None:
        if status:
            raise OSError(
                _PULLED if status in (_SILENT, _IDLE) else "The SD card refused a command"
            )

    def _await(self, silence: bool, limit_ms: int) -> int:
        """The byte with which silence begins, or ends; or else the last before the limit."""
        began = ticks_ms()
        while True:
            byte = self._next()
            if (byte == _SILENT) == silence or ticks_diff(ticks_ms(), began) > limit_ms:
                return byte

    def _next(self) -> int:
        self._spi.readinto(self._byte, 0xFF)
        return self._byte[0]

    def _deselect(self) -> None:
        self._select(1)
        self._next()  # a card lets go of the line only at the next clock
