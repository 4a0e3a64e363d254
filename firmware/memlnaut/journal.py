"""The gestures made since the mapping was last written whole. docs/file-format.md gives the bytes.

Erasing a block halts the chip for 45 ms, but littlefs keeps a small file in its folder's own log.
So the pins' changes go into small files, and a new field is written a block at a time.
"""

import os
import struct
from array import array
from binascii import crc32

from micropython import const
from nisps.mapper.pins import FIELD, LIKES, STRAYED

from . import flash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nisps import Mapper

NO_FILE = bytes(4)  # in place of a base's checksum, for the mapping that a blank board starts with
MAGIC = b"NSJ1"
OPENING = "<4s4sHH"  # magic, the base's checksum, inputs, outputs
CHANGE = "<IIHHHH"  # field, draws, strayed, likes, pins removed, pins added
_INLINE = const(512)
PIECE = const(4088)  # with a record's length and checksum, one block
_MOST_PAGES = const(64)


class Journal:
    """`base` is the checksum of the file that it adds to. With None it can take no gesture."""

    def __init__(self) -> None:
        self.base: bytes | None = None
        self.pages = self._page_size = self.checksum = 0
        self.field = 0  # counts the fields that have been written whole

    def begin(self, mapper: "Mapper", base: bytes) -> None:
        """Takes the mapper as it stands to be what is in the flash."""
        pins = mapper.pins
        self._serials = array("i", [pins.serials[row] for row in pins.rows()])
        self._likes_revision = mapper.likes_revision
        self._field_stamp, self._strayed = pins.page[FIELD], pins.page[STRAYED]
        self._weights = b""  # a field that is being written
        self._piece = 0
        self.base = base

    def restart(self, mapper: "Mapper", base: bytes) -> None:
        """Comes after the mapper has been written whole."""
        self.base = None
        self.pages = self._page_size = self.checksum = self.field = 0
        _clear()
        try:
            flash.make_folder(flash.JOURNAL)  # its erase is better now than at a gesture
        except OSError:  # the flash is full, which the first gesture will tell
            pass
        self.begin(mapper, base)

    def is_behind(self, mapper: "Mapper") -> bool:
        if mapper.likes_revision != self._likes_revision or self._weights:
            return True
        return mapper.pins.page[FIELD] != self._field_stamp and not mapper.jolting

    def has_room(self) -> bool:
        return self.base is not None and self.pages < _MOST_PAGES

    def write_some(self, mapper: "Mapper") -> None:
        """Makes one small write. The likes go first."""
        if not flash.exists(flash.JOURNAL):
            os.mkdir(flash.JOURNAL)
        elif mapper.likes_revision != self._likes_revision:
            self._add_change(mapper)
        elif not self._weights:
            self._weights, self._piece = bytes(mapper.mapping.weights), 0
            self._field_stamp = mapper.pins.page[FIELD]
        elif self._piece * PIECE < len(self._weights):
            piece = self._weights[self._piece * PIECE : (self._piece + 1) * PIECE]
            with open(piece_path(self.field + 1, self._piece), "wb") as file:
                file.write(_record(piece, self.field + 1))
            self._piece += 1
        else:
            self._add_change(mapper, True)

    def _add_change(self, mapper: "Mapper", ends_field: bool = False) -> None:
        pins, known = mapper.pins, set(self._serials)
        serials: list[int] = []
        added = b""
        likes = count = 0
        for index, row in enumerate(pins.rows()):
            if pins.serials[row] not in known:
                if len(added) + 4 * pins.width > PIECE // 2:  # the rest go in the next
                    continue
                added += struct.pack("<H", len(serials)) + bytes(pins.contents(row))
                count += 1
            serials.append(pins.serials[row])
            likes += index < pins.page[LIKES]
        known = set(serials)
        gone = array("H", [at for at, serial in enumerate(self._serials) if serial not in known])
        field, strayed = self.field + ends_field, pins.page[STRAYED]
        if strayed and (pins.page[FIELD] != self._field_stamp or self._weights and not ends_field):
            strayed = self._strayed  # the field that has strayed is not in the flash yet
        counts = field, mapper.randomiser.key[1], strayed, likes, len(gone), count
        base, self.base = self.base, None  # if this is cut short, nothing more can be added
        opens = struct.pack(OPENING, MAGIC, base, pins.inputs, pins.outputs)
        self._append(opens, struct.pack(CHANGE, *counts) + bytes(gone) + added)
        self._serials, self.field, self._strayed = array("i", serials), field, strayed
        if len(serials) == len(pins.rows()):
            self._likes_revision = mapper.likes_revision
        if ends_field:
            self._weights = b""
        self.base = base

    def _append(self, opens: bytes, body: bytes) -> None:
        data = b""
        if not self.pages:
            _clear_folder(flash.JOURNAL)
            data, self.checksum = _record(opens, 0), crc32(opens)
        data += _record(body, self.checksum)
        if not 0 < self._page_size <= _INLINE - len(data):
            self.pages, self._page_size = self.pages + 1, 0
        with open(f"{flash.JOURNAL}/{self.pages - 1}", "ab") as file:
            file.write(data)
        self._page_size += len(data)
        self.checksum = crc32(body, self.checksum)


def checksum_of(path: str) -> bytes:
    """That of a .nisps file."""
    with open(path, "rb") as file:
        file.seek(-4, 2)
        return file.read(4)


def remove(folder: str) -> None:
    if flash.exists(folder):
        _clear_folder(folder)
        os.rmdir(folder)


def _record(body: bytes, checksum: int) -> bytes:
    return struct.pack("<II", len(body), crc32(body, checksum)) + body


def piece_path(field: int, piece: int) -> str:
    # Two sets, so that the last field stays whole while the next is written.
    return f"{flash.FIELD}{'ab'[field & 1]}{piece}"


def _clear_folder(folder: str) -> None:
    # The first page goes first, as the rest mean nothing without it.
    for name in sorted(os.listdir(folder)):
        os.remove(f"{folder}/{name}")


def _clear() -> None:
    if flash.exists(flash.JOURNAL):
        _clear_folder(flash.JOURNAL)
    for field in (0, 1):
        pieces = 0
        while flash.exists(piece_path(field, pieces)):
            pieces += 1
        while pieces:
            pieces -= 1
            os.remove(piece_path(field, pieces))
