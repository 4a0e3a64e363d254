"""Gives each Python buffer one address in an emulated core's RAM, for as long as it lives.

CPython will not keep a buffer where we ask, and mapping its own pages would let a stray store
wreck the interpreter. So a buffer's bytes are lent to its address whenever machine code can reach
it, and are back in the object whenever Python runs. Neither side can tell that from shared
memory. At other times the address holds poison.

Machine code can reach what it is given, and whatever an aligned word of those buffers points
into, much as MicroPython's collector reasons. Only arrays of floats are not searched.
"""

import gc
import sys
from typing import Any

import numpy as np

from .cpu import RAM, Cpu, EmulationError

Spans = tuple[tuple[int, int], ...]
"""Ranges of a buffer's bytes, in order and apart."""

_POISON = b"\xa5\xa5\xc5\x7f"  # a NaN, so that reading it shows as well
_GUARD = 32  # bytes of poison on each side of a buffer, and the unit of allocation
_GUARD_POISON = _POISON * (_GUARD // 4)
_LEAST_SWEEP = 4 << 20  # the heap grows to this before an address is used again
_IS_RAM = bytes(top >> 4 == RAM >> 28 for top in range(256))  # by a word's top byte


class Block:
    """The place of one buffer. It outlasts the buffer, to catch the use of a stale address."""

    def __init__(self, owner: Any, room: memoryview, start: int, serial: int) -> None:
        self.owner, self.length, self.serial = owner, len(owner), serial
        self.start, self.end, self.address = start, start + len(room), RAM + start + _GUARD
        self.size = _bytes_of(owner).nbytes
        self.whole: Spans = ((0, self.size),)
        self.given: Spans = ()
        """The parts whose addresses machine code has ever had."""
        self.spans: Spans = ()
        """The parts that are lent, or last were."""
        self.may_point = getattr(owner, "typecode", None) != "f"
        room[:] = _POISON * (len(room) // 4)
        self._room, self._window = room, room[: self.size + 3 + 2 * _GUARD & ~3]
        self._image = self._poison = bytes(self._window)
        self._poison_after = _POISON[self.size % 4 or 4 :] + _GUARD_POISON

    def holders(self) -> int:
        return sys.getrefcount(self.owner)

    def lend(self, spans: Spans) -> bytes:
        """Puts the spans in RAM, with poison around them, and returns all that."""
        if spans != self.spans:
            low, high = (spans[0][0], spans[-1][1]) if spans else (0, self.size)
            self.spans, self._window = spans, self._room[low & ~3 : high + 3 + 2 * _GUARD & ~3]
            self._poison = _POISON * (len(self._window) // 4)
        if not self._poison.startswith(self._window):  # much the quickest way to compare
            self._window[:] = self._poison
            raise EmulationError("found that earlier code wrote outside a buffer")
        self._image = self._window[:] = self._expected()
        return self._image

    def take_back(self) -> str | None:
        """Returns a complaint if more than the spans has changed."""
        sound = self._image.startswith(self._window)
        if not sound and self.spans and not (whole := _bytes_of(self.owner)).readonly:
            for first, last in self.spans:
                whole[first:last] = self._room[_GUARD + first : _GUARD + last]
            sound = self._expected().startswith(self._window)
        self._image = self._window[:] = self._poison
        if sound:
            return None
        if self.spans:
            return "wrote outside a buffer, or to one that is read-only"
        return "wrote to a buffer that has been freed or resized"

    def _expected(self) -> bytes:
        if self.spans == self.whole and not isinstance(self.owner, str):
            return b"".join((_GUARD_POISON, self.owner, self._poison_after))
        image = bytearray(self._poison)
        for first, last in self.spans:
            at = _GUARD + first - (self.spans[0][0] & ~3)
            image[at : at + last - first] = _bytes_of(self.owner)[first:last]
        return bytes(image)


class Heap:
    def __init__(self, cpu: Cpu, floor: int) -> None:
        self._ram = memoryview(cpu.ram)
        self._floor = self._cursor = floor
        self._limit = min(_LEAST_SWEEP, len(self._ram))
        self._serial = 0
        self._by_owner: dict[int, Block] = {}
        self._by_start: dict[int, Block] = {}
        self._starts = np.zeros(len(self._ram) // _GUARD, np.uint32)
        self._targets: dict[bytes, list[Block]] = {}
        self._lent: dict[Block, Spans] = {}
        # A bytearray takes no weak reference. So a block holds it, and sees when it alone does.
        probe = Block(bytearray(), memoryview(bytearray()), 0, 0)
        self._only_the_block = probe.holders()

    def lend(self, buffer: Any) -> tuple[Block, Spans]:
        """Lets machine code at a buffer or a view. Returns its block, and its one span there."""
        owner: Any = buffer.obj if isinstance(buffer, memoryview) else buffer
        block = self._by_owner.get(id(owner))
        if block is None or block.length != len(owner):
            if block:
                self._release(block)
            block = self._allocate(owner)
        spans = block.whole
        if owner is not buffer and buffer.nbytes < block.size:
            first = _host_address(buffer) - _host_address(owner) if buffer.nbytes else 0
            spans = ((first, first + buffer.nbytes),)
        if block.given != block.whole:
            block.given = _merged(block.given + spans)
        self._reach([(block, spans)])
        return block, spans

    def follow(self, word: int) -> None:
        """The same for a number that may be an address."""
        self._reach(self._pointed_to(word.to_bytes(4, "little")))

    def take_back(self) -> dict[Block, Spans]:
        """Before Python runs. Returns what was lent, for `lend_again`."""
        lent, self._lent = self._lent, {}
        for complaint in [block.take_back() for block in lent]:
            if complaint:
                raise EmulationError(complaint)
        return lent

    def lend_again(self, lent: dict[Block, Spans]) -> None:
        self._reach([(b, spans if self._is_live(b) else ()) for b, spans in lent.items()])

    def is_lent(self, address: int, size: int) -> bool:
        block = self._by_start.get(int(self._starts[(address - RAM) // _GUARD]))
        if block not in self._lent:
            return False
        at = address - block.address
        return any(first <= at and at + size <= last for first, last in block.spans)

    def _reach(self, waiting: list[tuple[Block, Spans]]) -> None:
        while waiting:
            block, spans = waiting.pop()
            if block in self._lent:
                if spans == block.spans or (spans := _merged(block.spans + spans)) == block.spans:
                    continue
                if complaint := block.take_back():
                    raise EmulationError(complaint)
            self._lent[block] = spans
            image = block.lend(spans)
            if block.may_point:
                waiting += self._pointed_to(image)

    def _pointed_to(self, image: bytes) -> list[tuple[Block, Spans]]:
        chosen = image[3::4].translate(_IS_RAM)
        if 1 not in chosen:
            return []
        addresses = np.frombuffer(image, "<u4")[np.frombuffer(chosen, bool)]
        blocks = self._targets.get(key := addresses.tobytes())
        if blocks is None:
            if len(self._targets) > 1000:
                self._targets.clear()
            offsets = addresses[addresses < RAM + len(self._ram)] - RAM
            blocks = self._targets[key] = self._blocks_at(offsets // _GUARD)
        return [
            (block, block.given if self._is_live(block) else ())
            for block in blocks
            if self._lent.get(block) != block.given
        ]

    def _blocks_at(self, units: Any) -> list[Block]:
        return [self._by_start[start] for start in set(self._starts[units].tolist()) if start]

    def _is_live(self, block: Block) -> bool:
        if block.owner is not None and block not in self._lent:
            if block.holders() <= self._only_the_block or len(block.owner) != block.length:
                self._release(block)
        return block.owner is not None

    def _release(self, block: Block) -> None:
        del self._by_owner[id(block.owner)]
        block.owner = None

    def _allocate(self, owner: Any) -> Block:
        room = -(-_bytes_of(owner).nbytes // _GUARD) * _GUARD + 2 * _GUARD
        start = self._find_room(room)
        self._cursor, self._serial = start + room, self._serial + 1
        block = Block(owner, self._ram[start : self._cursor], start, self._serial)
        self._by_owner[id(owner)] = self._by_start[start] = block
        self._starts[start // _GUARD : block.end // _GUARD] = start
        self._targets.clear()
        return block

    def _find_room(self, room: int) -> int:
        """Next fit, so that a freed buffer's address stays unused for as long as can be."""
        for attempt in range(3):
            if attempt == 2:
                gc.collect()
            if attempt:
                live = sum(b.end - b.start for b in self._by_start.values() if self._is_live(b))
                wanted = max(_LEAST_SWEEP, 3 * (live + room)) if attempt == 1 else len(self._ram)
                self._cursor, self._limit = self._floor, min(wanted, len(self._ram))
            while (end := self._cursor + room) <= self._limit:
                there = self._blocks_at(slice(self._cursor // _GUARD, end // _GUARD))
                if busy := [b.end for b in there if b in self._lent or self._is_live(b)]:
                    self._cursor = max(busy)
                    continue
                for block in there:
                    del self._by_start[block.start]
                    self._starts[block.start // _GUARD : block.end // _GUARD] = 0
                return self._cursor
        raise MemoryError(f"the emulated chip has no room for {room} more bytes")


def _bytes_of(owner: Any) -> memoryview:
    return memoryview(owner.encode() if isinstance(owner, str) else owner).cast("B")


def _host_address(buffer: Any) -> int:
    return np.frombuffer(buffer, np.uint8).__array_interface__["data"][0]


def _merged(spans: Spans) -> Spans:
    merged: list[tuple[int, int]] = []
    for first, last in sorted(spans):
        if merged and first <= merged[-1][1]:
            first, earlier_last = merged.pop()
            last = max(last, earlier_last)
        merged.append((first, last))
    return tuple(merged)
