"""USB MIDI 1.0, in and out, beside the serial port. It never waits for the computer."""

import struct

import machine
import micropython
from micropython import const
from nisps.kernels.words import copy

from .outbox import CAPACITY, COUNT, Outbox, Port

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PACKET = const(64)
_EVENTS = const(16)  # in a packet
_INBOX = const(256)  # bytes
_PATIENCE = const(100)  # ticks for which a packet may wait, before nobody counts as listening

_INTERFACE = const(4)
_STREAMING = const(3)
_EMBEDDED_IN = const(1)  # jacks, by number
_EXTERNAL_IN = const(2)
_EMBEDDED_OUT = const(3)
_EXTERNAL_OUT = const(4)
_PRODUCT = const(2)  # the index of that string


def _descriptor(*fields: int) -> bytes:
    return bytes((len(fields) + 1,) + fields)


def _interfaces(first: int, endpoint: int) -> bytes:
    streaming = (
        _descriptor(0x24, 2, 1, _EMBEDDED_IN, 0)
        + _descriptor(0x24, 2, 2, _EXTERNAL_IN, 0)
        + _descriptor(0x24, 3, 1, _EMBEDDED_OUT, 1, _EXTERNAL_IN, 1, 0)
        + _descriptor(0x24, 3, 2, _EXTERNAL_OUT, 1, _EMBEDDED_IN, 1, 0)
    )
    for address, jack in ((0x80 | endpoint, _EMBEDDED_OUT), (endpoint, _EMBEDDED_IN)):
        streaming += _descriptor(5, address, 2, _PACKET, 0, 0, 0, 0)
        streaming += _descriptor(0x25, 1, 1, jack)
    return (
        _descriptor(_INTERFACE, first, 0, 0, 1, 1, 0, 0)  # audio control
        + _descriptor(0x24, 1, 0, 1, 9, 0, 1, first + 1)
        + _descriptor(_INTERFACE, first + 1, 0, 2, 1, _STREAMING, 0, 0)
        + _descriptor(0x24, 1, 0, 1, 7 + len(streaming), 0)
        + streaming
    )


class UsbPort(Port):
    """There is one, which lasts until a reset, as every start drops the serial link.

    What shares state with a callback is native code, which Ctrl-C cannot split.
    """

    IS_WIRE = False

    def __init__(self) -> None:
        super().__init__(_EVENTS)
        self.is_on = self.is_open = self.is_heard = False
        self.wire: Outbox | None = None  # where its events are passed to, which is slower
        self._device: Any = machine.USBDevice()
        self._endpoint = self._device.BUILTIN_DEFAULT.ep_max
        self._packet_out, self._packet_in = bytearray(_PACKET), bytearray(_PACKET)
        self._views = [memoryview(self._packet_out)[: 4 * count] for count in range(_EVENTS + 1)]
        self._inbox = bytearray(_INBOX)
        self._held = 0  # bytes in the inbox
        self._listening = False
        self._sending = 0  # for how many ticks

    def switch(self, on: bool, title: str) -> None:
        """Either way the board leaves the bus and comes back. Inactive, it would have no port."""
        if on == self.is_on:
            return
        device = self._device
        built_in = device.BUILTIN_DEFAULT
        about, configuration = bytearray(built_in.desc_dev), bytearray(built_in.desc_cfg)
        if on:
            configuration += _interfaces(built_in.itf_max, self._endpoint)
            struct.pack_into("<HB", configuration, 2, len(configuration), built_in.itf_max + 2)
            about[12] ^= 1  # another release, as Windows remembers a device's interfaces by it
        self._reset()
        self._activate(about, configuration, {_PRODUCT: title} if on else None)
        self.is_on = on

    @micropython.native  # which lets no USB task in while the device is inactive
    def _activate(self, about: bytearray, configuration: bytearray, strings: "Any") -> None:
        device = self._device
        device.active(False)
        device.builtin_driver = device.BUILTIN_DEFAULT
        device.config(about, configuration, strings, self._opened, self._reset, None, self._done)
        device.active(True)

    @micropython.native
    def send(self) -> bool:
        if self._sending:
            if self._sending < _PATIENCE:
                self._sending += 1
            elif self.is_heard:  # what waits would be stale by the time that it was read
                self.is_heard = False
                self.lost = True
                self.outbox.queue[COUNT] = 0
                self.outbox.resend()
            return self.is_heard
        count = min(self.outbox.collect(_EVENTS), _EVENTS) if self.is_open else 0
        if count:
            self.outbox.take(self._packet_out, count)
            if self._device.submit_xfer(0x80 | self._endpoint, self._views[count]):
                self._sending = 1
        return count > 0

    @micropython.native
    def receive(self) -> int:
        size = min(self._held, _PACKET)
        if self.wire is not None and self.wire.queue[COUNT] > CAPACITY - 2 * _EVENTS:
            size = 0  # so the computer waits, and nothing is lost
        if size:
            self._held -= size
            copy(self.events, 0, self._inbox, 0, size >> 2)
            copy(self._inbox, 0, self._inbox, size >> 2, self._held >> 2)
        self.size = size
        self._listen()
        return size

    @micropython.native
    def _listen(self) -> None:
        if self.is_open and not self._listening and self._held <= _INBOX - _PACKET:
            self._listening = self._device.submit_xfer(self._endpoint, self._packet_in)

    @micropython.native
    def _done(self, endpoint: int, result: int, size: int) -> None:
        if endpoint != self._endpoint:
            self._sending = 0
            self.is_heard = self.is_open
            return
        self._listening = False
        if not result:
            copy(self._inbox, self._held >> 2, self._packet_in, 0, size >> 2)
            self._held += size & ~3
        self._listen()  # at once, as many programs send one event in a packet

    def _opened(self, descriptors: bytes) -> None:
        if descriptors[6] == _STREAMING:
            self.outbox.queue[COUNT] = 0
            self.outbox.resend()
            self.is_open = self.is_heard = True

    def _reset(self) -> None:
        self.is_open = self.is_heard = self._listening = False
        self._sending = 0


_made: list[UsbPort] = []


def port() -> UsbPort:
    if not _made:
        _made.append(UsbPort())
    return _made[0]
