"""`rp2.DMA`, for words: rings, chains and endless counts."""

import weakref
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from ...arm.cpu import RAM

CHANNELS = 16
ENDLESS = 0xF << 28
UNPACED = 63
_USUAL = {"inc_read": True, "inc_write": True, "ring_size": 0, "ring_sel": False}
_USUAL |= {"treq_sel": UNPACED, "high_pri": False}


class Controller:
    """A channel that nothing refers to closes, as the collector would have it."""

    def __init__(self, before_a_change: Callable[[], None]) -> None:
        self.before_a_change = before_a_change
        self.channels: weakref.WeakValueDictionary[int, Channel] = weakref.WeakValueDictionary()
        self.DMA = type("DMA", (Channel,), {"controller": self})

    def addresses(self) -> list[int]:
        ends = [end for channel in self.channels.values() for end in (channel.read, channel.write)]
        return [end for end in ends if isinstance(end, int) and end >> 28 == RAM >> 28]

    def register(self, offset: int) -> int:
        channel = self.channels.get(offset // 64)
        end = channel and (channel.read, channel.write)[offset % 64 // 4]
        return end if isinstance(end, int) else 0

    def pull(self, ram: memoryview, request: int, into: object, size: int) -> bytes:
        """What a peripheral gets when it asks for so many bytes."""
        data = b""
        while len(data) < size and (channel := self._serving(request)) and channel.write == into:
            data += channel.take(ram, size - len(data))
            self._chain(ram, channel)
        return data

    def push(self, ram: memoryview, request: int, source: object, data: bytes) -> None:
        while data and (channel := self._serving(request)) and channel.read == source:
            data = data[channel.put(ram, data) :]
            self._chain(ram, channel)

    def _serving(self, request: int) -> "Channel | None":
        for channel in self.channels.values():
            if channel.left and channel.control.treq_sel == request:
                return channel
        return None

    def _chain(self, ram: memoryview, channel: "Channel") -> None:
        while not channel.left and channel.control.chain_to != channel.channel:
            following = self.channels.get(channel.control.chain_to)
            if following is None:
                return
            channel = following
            channel.left = channel.count
            while channel.left and channel.control.treq_sel == UNPACED:
                at = channel.read - RAM
                if channel.control.inc_read:
                    raise NotImplementedError("the virtual DMA copies no memory: it only fills it")
                channel.put(ram, bytes(ram[at : at + 4]) * channel.left)


class Channel:
    controller: Controller

    def __init__(self) -> None:
        free = [number for number in range(CHANNELS) if number not in self.controller.channels]
        if not free:
            raise OSError(16)
        self.channel = free[0]
        self.read: Any = 0
        self.write: Any = 0
        self.count = self.left = 0
        self.control = self.pack_ctrl()
        self.controller.channels[self.channel] = self

    def pack_ctrl(self, **fields: int) -> Any:
        usual = dict(_USUAL, chain_to=self.channel)
        if fields.keys() - usual.keys():
            raise TypeError
        return SimpleNamespace(**usual | fields)

    def config(
        self, *, read: Any, write: Any, count: int, ctrl: Any, trigger: bool = False
    ) -> None:
        if self.controller.channels.get(self.channel) is not self:
            raise ValueError("channel closed")
        self.controller.before_a_change()
        self.read, self.write, self.count, self.control = read, write, count, ctrl
        self.left = count if trigger else 0

    def close(self) -> None:
        self.controller.before_a_change()
        if self.controller.channels.get(self.channel) is self:
            del self.controller.channels[self.channel]

    def take(self, ram: memoryview, size: int) -> bytes:
        at, size, self.read = self._span(self.read, size, False)
        return bytes(ram[at : at + size])

    def put(self, ram: memoryview, data: bytes) -> int:
        at, size, self.write = self._span(self.write, len(data), True)
        ram[at : at + size] = data[:size]
        return size

    def _span(self, address: int, size: int, is_write: bool) -> tuple[int, int, int]:
        """Where in RAM, how many bytes before it wraps or ends, and the address after them."""
        control = self.control
        if not (control.inc_write if is_write else control.inc_read):
            raise NotImplementedError("the virtual DMA moves on through memory")
        has_ring = control.ring_size and control.ring_sel == is_write
        mask = (1 << control.ring_size) - 1 if has_ring else 0xFFFFFFFF
        size = min(size, 4 * self.left, mask + 1 - (address & mask))
        if self.left < ENDLESS:
            self.left -= size // 4
        return address - RAM, size, address & ~mask | address + size & mask
