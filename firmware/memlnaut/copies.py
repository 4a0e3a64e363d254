"""Copies of likes that would otherwise be lost, and the test that spares a second of the same.

A mapping's file ends in its dislikes and then its likes, so they are compared as bytes, a row at a
time: the heap may have no piece large enough for them all.
"""

import os
from hashlib import sha256

from micropython import const
from nisps import DamagedFile, load
from nisps.mapper.pins import RANDOMISED, STRAYED

from . import flash, slots
from .heap import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from nisps import Mapper

_COMPARED = const(16)  # of the newest copies of each kind: opening a file takes milliseconds
_CHUNK = const(512)
_CHECKSUM = const(4)


def is_worth_keeping(mapper: "Mapper", slot_path: str | None) -> bool:
    """Whether its slot and the copies lack its pins, its randomised field, a changed rig, or its
    gestures and phrases."""
    pins, randomised = mapper.pins.in_file_order(), mapper.pins.page[STRAYED] == RANDOMISED
    edited = "edited" in mapper.metadata.get("rig", ()) or any(_set_up(mapper.metadata)[4:])
    if not pins and not randomised and not edited:
        return False
    counts = mapper.like_count, mapper.dislike_count
    for path in ([slot_path] if slot_path else []) + _newest():
        if flash.exists(path) and _ends_in(path, pins):
            header = _header(path)
            if (header.get("likes"), header.get("dislikes", 0)) != counts:
                continue
            if edited and _set_up(header["network"]["metadata"]) != _set_up(mapper.metadata):
                continue
            if not randomised or _has_field(path, header, mapper.mapping.weights):
                return False
    return True


def keep_before_replacing(path: str, mapper: "Mapper") -> str | None:
    """Copies the slot at `path` if it has likes, takes or phrases that would be lost."""
    if not flash.exists(path):
        return None
    header = _header(path)
    if not header:
        flash.set_aside(path, ".damaged")
        return None
    missing = set()
    if "likes" in header:  # a plain network has none
        width = 4 * (header["inputs"] + header["network"]["shape"][-1])
        missing = _last_rows(path, width, header["likes"])
        for contents in mapper.pins.in_file_order():
            missing.discard(_digest(contents))
    for other in _newest() if missing else ():
        if other != path and flash.exists(other):
            if not missing - _last_rows(other, width, 2 * header["likes"] + _COMPARED):
                if _header(other):
                    missing.clear()
                    break
    before = header.get("network", header).get("metadata", {})
    if any(_set_up(before)[4:]) and borrow("parts").would_lose(before, mapper.metadata):
        return keep(path)
    if not missing and not flash.exists(path + flash.BESIDE):
        return None
    return keep(path)


def keep(path: str) -> str:
    name = slots.free_name("replaced-")
    copy(path, slots.path_of(name))
    return name


def _set_up(metadata: "Any") -> "list[Any]":
    rig = dict(metadata.get("rig", {}), edited=0)
    keys = "inputs", "outputs", "engine", "gestures", "phrases"
    return [rig] + [metadata.get(key) for key in keys]


def _newest() -> list[str]:
    paths = []
    for prefix in ("unsaved-", "replaced-"):
        highest = slots.highest(prefix)
        for number in range(highest, max(0, highest - _COMPARED), -1):
            paths.append(slots.path_of(f"{prefix}{number}"))
    return paths


def _digest(row: "Any") -> bytes:
    return sha256(row).digest()[:12]


def _ends_in(path: str, rows: "list[Any]") -> bool:
    with open(path, "rb") as file:
        size = 4 * len(rows[0]) * len(rows) if rows else 0
        start = file.seek(0, 2) - _CHECKSUM - size
        return start >= 0 and _has(file, start, rows)


def _has_field(path: str, header: "dict[str, Any]", weights: "Any") -> bool:
    shape, scaled = header["network"]["shape"], header["network"]["scaled"]
    parts = [
        memoryview(weights)[at : at + _CHUNK // 4] for at in range(0, len(weights), _CHUNK // 4)
    ]
    with open(path, "rb") as file:
        header_end = 16 + int.from_bytes(file.read(12)[8:], "little")
        return _has(file, header_end + 8 * (shape[0] * scaled[0] + shape[-1] * scaled[1]), parts)


def _has(file: "Any", start: int, parts: "list[Any]") -> bool:
    file.seek(start)
    for part in parts:
        if file.read(4 * len(part)) != bytes(part):
            return False
    return True


def _last_rows(path: str, width: int, count: int) -> set[bytes]:
    """The digest of each."""
    found = set()
    with open(path, "rb") as file:
        end = max(0, file.seek(0, 2) - _CHECKSUM)
        count = min(count, end // width)
        file.seek(end - count * width)
        for _ in range(count):
            found.add(_digest(file.read(width)))
    return found


def _header(path: str) -> "dict[str, Any]":
    """Empty for a damaged file."""
    try:
        return load(path, unpack=lambda header, _: header["content"])
    except DamagedFile:
        return {}


def copy(path: str, to: str) -> None:
    # Not a rename, as a power cut must never find the slot missing.
    try:
        with open(path, "rb") as source, open(to + ".tmp", "wb") as target:
            while chunk := source.read(_CHUNK):
                target.write(chunk)
        os.rename(to + ".tmp", to)
    finally:
        flash.remove(to + ".tmp")
    if flash.exists(path + flash.BESIDE):
        os.rename(path + flash.BESIDE, to + flash.BESIDE)
