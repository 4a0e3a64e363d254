"""The gestures made since the mapping was last written whole. docs/file-format.md gives the bytes.

Erasing a block halts the chip for 45 ms, but littlefs keeps a small file in its folder's own log.
So the pins' changes go into small files, and a new field is written a block at a time.
"""

import os
import struct
from array import array
from binascii import crc32

from micropython import const
from nisps import DamagedFile, checks
from nisps.kernels.words import zeros
from nisps.mapper.pins import FIELD, LIKES, RANDOMISED, STRAYED

from . import flash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from nisps import Mapper

NO_FILE = bytes(4)  # in place of a base's checksum, for the mapping that a blank board starts with
_MAGIC = b"NSJ1"
_OPENING = "<4s4sHH"  # magic, the base's checksum, inputs, outputs
_CHANGE = "<IIHHHH"  # field, draws, strayed, likes, pins removed, pins added
_CHANGE_SIZE = const(16)
_INLINE = const(512)
_PIECE = const(4088)  # with a record's length and checksum, one block
_MOST_PAGES = const(64)


class Journal:
    """`base` is the checksum of the file that it adds to. With None it can take no gesture."""

    def __init__(self) -> None:
        self.base: bytes | None = None
        self._pages = self._page_size = self._checksum = 0
        self._field = 0  # counts the fields that have been written whole

    def begin(self, mapper: "Mapper", base: bytes) -> None:
        """Takes the mapper as it stands to be what is in the flash."""
        pins = mapper.pins
        self._serials = [pins.serials[row] for row in pins.rows()]
        self._likes_revision = mapper.likes_revision
        self._field_stamp, self._strayed = pins.page[FIELD], pins.page[STRAYED]
        self._weights = b""  # a field that is being written
        self._piece = 0
        self.base = base

    def restart(self, mapper: "Mapper", base: bytes) -> None:
        """Comes after the mapper has been written whole."""
        self.base = None
        self._pages = self._page_size = self._checksum = self._field = 0
        _clear()
        self.begin(mapper, base)

    def is_behind(self, mapper: "Mapper") -> bool:
        if mapper.likes_revision != self._likes_revision or self._weights:
            return True
        return mapper.pins.page[FIELD] != self._field_stamp and not mapper.jolting

    def has_room(self) -> bool:
        return self.base is not None and self._pages < _MOST_PAGES

    def write_some(self, mapper: "Mapper") -> None:
        """Makes one small write. The likes go first."""
        if not flash.exists(flash.JOURNAL):
            os.mkdir(flash.JOURNAL)
        elif mapper.likes_revision != self._likes_revision:
            self._add_change(mapper)
        elif not self._weights:
            self._weights, self._piece = bytes(mapper.mapping.weights), 0
            self._field_stamp = mapper.pins.page[FIELD]
        elif self._piece * _PIECE < len(self._weights):
            piece = self._weights[self._piece * _PIECE : (self._piece + 1) * _PIECE]
            with open(_piece_path(self._field + 1, self._piece), "wb") as file:
                file.write(_record(piece, self._field + 1))
            self._piece += 1
        else:
            self._add_change(mapper, True)

    def replay(self, mapper: "Mapper", base: bytes, folder: str = flash.JOURNAL) -> bool:
        """Makes a mapper that was read from `base` catch up. False if there was nothing for it.
        After DamagedFile, the mapper has all that came before the damage."""
        pins, last = mapper.pins, None
        if opening(folder)[0] != base:
            return False
        rows = [array("f", pins.contents(row)) for row in pins.rows()]
        self._pages = self._page_size = self._checksum = 0
        try:
            for index, body in enumerate(self._read(folder)):
                if index:
                    rows, last = _changed(rows, body, pins.width), body
        finally:
            if last:
                self._field, draws, strayed, likes = struct.unpack_from(_CHANGE, last)[:4]
                if self._field and folder == flash.JOURNAL:
                    _read_field(self._field, mapper.mapping.weights)
                mapper.randomiser.key[1] = draws & checks.LARGEST_SEED
                mapper.restore(rows, likes, min(strayed, RANDOMISED), likes > 0 and not strayed)
        return last is not None

    def _read(self, folder: str) -> "Iterator[bytes]":
        while flash.exists(f"{folder}/{self._pages}"):
            with open(f"{folder}/{self._pages}", "rb") as file:
                page = file.read()
            while page:
                body = _body(page, self._checksum)
                if body is None:
                    raise DamagedFile("its checksum is wrong")
                self._checksum, page = crc32(body, self._checksum), page[len(body) + 8 :]
                yield body
            self._pages += 1

    def _add_change(self, mapper: "Mapper", ends_field: bool = False) -> None:
        pins, known = mapper.pins, set(self._serials)
        serials: list[int] = []
        added = b""
        likes = count = 0
        for index, row in enumerate(pins.rows()):
            if pins.serials[row] not in known:
                if len(added) + 4 * pins.width > _PIECE // 2:  # the rest go in the next
                    continue
                added += struct.pack("<H", len(serials)) + bytes(pins.contents(row))
                count += 1
            serials.append(pins.serials[row])
            likes += index < pins.page[LIKES]
        known = set(serials)
        gone = array("H", [at for at, serial in enumerate(self._serials) if serial not in known])
        field, strayed = self._field + ends_field, pins.page[STRAYED]
        if strayed and (pins.page[FIELD] != self._field_stamp or self._weights and not ends_field):
            strayed = self._strayed  # the field that has strayed is not in the flash yet
        counts = field, mapper.randomiser.key[1], strayed, likes, len(gone), count
        base, self.base = self.base, None  # if this is cut short, nothing more can be added
        opens = struct.pack(_OPENING, _MAGIC, base, pins.inputs, pins.outputs)
        self._append(opens, struct.pack(_CHANGE, *counts) + bytes(gone) + added)
        self._serials, self._field, self._strayed = serials, field, strayed
        if len(serials) == len(pins.rows()):
            self._likes_revision = mapper.likes_revision
        if ends_field:
            self._weights = b""
        self.base = base

    def _append(self, opens: bytes, body: bytes) -> None:
        data = b""
        if not self._pages:
            _clear_folder(flash.JOURNAL)
            data, self._checksum = _record(opens, 0), crc32(opens)
        data += _record(body, self._checksum)
        if not 0 < self._page_size <= _INLINE - len(data):
            self._pages, self._page_size = self._pages + 1, 0
        with open(f"{flash.JOURNAL}/{self._pages - 1}", "ab") as file:
            file.write(data)
        self._page_size += len(data)
        self._checksum = crc32(body, self._checksum)


def opening(folder: str = flash.JOURNAL) -> "tuple[bytes | None, int, int]":
    """The checksum of the journal's base, or None if it is empty; its inputs and its outputs."""
    start = b""
    if flash.exists(folder + "/0"):
        with open(folder + "/0", "rb") as file:
            start = file.read(struct.calcsize(_OPENING) + 8)
    if not start:
        return None, 0, 0
    body = _body(start, 0)
    if body is None or not body.startswith(_MAGIC):
        raise DamagedFile("it is damaged or newer")
    return struct.unpack(_OPENING, body)[1:]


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


def _body(data: bytes, checksum: int) -> bytes | None:
    """That of the first record, if it is whole."""
    size, expected = struct.unpack_from("<II", data) if len(data) > 8 else (0, None)
    body = data[8 : 8 + min(size, len(data))]
    return body if len(body) == size and crc32(body, checksum) == expected else None


def _changed(rows: list[array], body: bytes, width: int) -> list[array]:
    removed, added = struct.unpack_from(_CHANGE, body)[4:]
    at = _CHANGE_SIZE + 2 * removed
    gone = struct.unpack_from(f"<{removed}H", body, _CHANGE_SIZE) if removed else ()
    rows = [row for index, row in enumerate(rows) if index not in gone]
    for _ in range(added):
        rows.insert(body[at] | body[at + 1] << 8, array("f", body[at + 2 : at + 2 + 4 * width]))
        at += 2 + 4 * width
    return rows


def _piece_path(field: int, piece: int) -> str:
    # Two sets, so that the last field stays whole while the next is written.
    return f"{flash.FIELD}{'ab'[field & 1]}{piece}"


def _read_field(field: int, weights: array) -> None:
    """Pins hold the likes over any field, so one that is not whole is only passed by."""
    read = zeros("f", 0)
    for piece in range(-(-4 * len(weights) // _PIECE)):
        if flash.exists(_piece_path(field, piece)):
            with open(_piece_path(field, piece), "rb") as file:
                read.extend(array("f", _body(file.read(), field) or b""))
    if len(read) == len(weights):
        checks.all_finite("the weights", read)
        weights[:] = read


def _clear_folder(folder: str) -> None:
    # The first page goes first, as the rest mean nothing without it.
    for name in sorted(os.listdir(folder)):
        os.remove(f"{folder}/{name}")


def _clear() -> None:
    if flash.exists(flash.JOURNAL):
        _clear_folder(flash.JOURNAL)
    for field in (0, 1):
        pieces = 0
        while flash.exists(_piece_path(field, pieces)):
            pieces += 1
        while pieces:
            pieces -= 1
            os.remove(_piece_path(field, pieces))
