"""Reads a journal, and makes a mapper that was loaded from its base catch up."""

import struct
from array import array
from binascii import crc32

from nisps import DamagedFile, checks
from nisps.kernels.words import zeros
from nisps.mapper.pins import RANDOMISED

from . import flash
from .journal import CHANGE, MAGIC, OPENING, PIECE, Journal, piece_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from nisps import Mapper


def opening(folder: str = flash.JOURNAL) -> "tuple[bytes | None, int, int]":
    """The checksum of the journal's base, or None if it is empty; its inputs and its outputs."""
    start = b""
    if flash.exists(folder + "/0"):
        with open(folder + "/0", "rb") as file:
            start = file.read(struct.calcsize(OPENING) + 8)
    if not start:
        return None, 0, 0
    body = _body(start, 0)
    if body is None or not body.startswith(MAGIC):
        raise DamagedFile("it is damaged or newer")
    return struct.unpack(OPENING, body)[1:]


def replay(journal: Journal, mapper: "Mapper", base: bytes, folder: str = flash.JOURNAL) -> bool:
    """Leaves a new `journal` at its end. False if there was nothing for this base. After
    DamagedFile, the mapper has all that came before the damage."""
    pins, last = mapper.pins, None
    if opening(folder)[0] != base:
        return False
    rows = [array("f", pins.contents(row)) for row in pins.rows()]
    try:
        for index, body in enumerate(_bodies(journal, folder)):
            if index:
                rows, last = _changed(rows, body, pins.width), body
    finally:
        if last:
            journal.field, draws, strayed, likes = struct.unpack_from(CHANGE, last)[:4]
            if journal.field and folder == flash.JOURNAL:
                _read_field(journal.field, mapper.mapping.weights)
            mapper.randomiser.key[1] = draws & checks.LARGEST_SEED
            rows, strayed = rows[likes:] + rows[:likes], min(strayed, RANDOMISED)
            mapper.restore(rows, likes, len(rows) - likes, strayed, likes > 0 and not strayed)
    return last is not None


def _bodies(journal: Journal, folder: str) -> "Iterator[bytes]":
    while flash.exists(f"{folder}/{journal.pages}"):
        with open(f"{folder}/{journal.pages}", "rb") as file:
            page = file.read()
        while page:
            body = _body(page, journal.checksum)
            if body is None:
                raise DamagedFile("its checksum is wrong")
            journal.checksum, page = crc32(body, journal.checksum), page[len(body) + 8 :]
            yield body
        journal.pages += 1


def _body(data: bytes, checksum: int) -> bytes | None:
    """That of the first record, if it is whole."""
    size, expected = struct.unpack_from("<II", data) if len(data) > 8 else (0, None)
    body = data[8 : 8 + min(size, len(data))]
    return body if len(body) == size and crc32(body, checksum) == expected else None


def _changed(rows: list[array], body: bytes, width: int) -> list[array]:
    removed, added = struct.unpack_from(CHANGE, body)[4:]
    at = struct.calcsize(CHANGE)
    gone = struct.unpack_from(f"<{removed}H", body, at) if removed else ()
    rows = [row for index, row in enumerate(rows) if index not in gone]
    at += 2 * removed
    for _ in range(added):
        row = array("f", body[at + 2 : at + 2 + 4 * width])
        if len(row) != width:
            raise DamagedFile("a change is cut short")
        rows.insert(body[at] | body[at + 1] << 8, row)
        at += 2 + 4 * width
    return rows


def _read_field(field: int, weights: array) -> None:
    """Pins hold the likes over any field, so one that is not whole is only passed by."""
    read = zeros("f", 0)
    for piece in range(-(-4 * len(weights) // PIECE)):
        if flash.exists(piece_path(field, piece)):
            with open(piece_path(field, piece), "rb") as file:
                read.extend(array("f", _body(file.read(), field) or b""))
    if len(read) == len(weights):
        checks.all_finite("the weights", read)
        weights[:] = read
