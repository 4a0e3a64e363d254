"""Copies of likes that would otherwise be lost, and the test that spares a second of the same.

A mapping's file ends in its dislikes and then its likes, so they are compared as bytes.
"""

import os

from micropython import const
from nisps import DamagedFile, load
from nisps.mapper.pins import RANDOMISED, STRAYED

from . import flash, slots

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from nisps import Mapper

_COMPARED = const(16)  # of the newest copies of each kind: opening a file takes milliseconds
_CHUNK = const(1024)
_WHOLE = const(0x3FFFFFFF)


def is_worth_keeping(mapper: "Mapper", slot_path: str | None) -> bool:
    """Whether its slot and the copies lack its pins, its randomised field or a changed rig."""
    pinned, page = _pinned(mapper), mapper.pins.page
    randomised = page[STRAYED] == RANDOMISED
    edited = "edited" in mapper.metadata.get("rig", ())
    if not pinned and not randomised and not edited:
        return False
    counts = mapper.like_count, mapper.dislike_count
    for path in ([slot_path] if slot_path else []) + _newest():
        if flash.exists(path) and _tail(path, len(pinned)) == pinned:
            header = _header(path)
            if edited and _set_up(header.get("network", {}).get("metadata")) != _set_up(
                mapper.metadata
            ):
                continue
            if (header.get("likes"), header.get("dislikes", 0)) == counts:
                if not randomised or bytes(mapper.mapping.weights) in _tail(path, _WHOLE):
                    return False
    return True


def keep_before_replacing(path: str, mapper: "Mapper") -> str | None:
    """Copies the slot at `path` if it has likes that `mapper` and the copies lack."""
    if not flash.exists(path):
        return None
    header = _header(path)
    if not header:
        flash.set_aside(path, ".damaged")
        return None
    missing = b""
    if "likes" in header:  # a plain network has none
        width = 4 * (header["inputs"] + header["network"]["shape"][-1])
        likes = _tail(path, width * header["likes"])
        missing = _not_in(_pinned(mapper), likes, width)
    for other in _newest() if missing else ():
        if other != path and flash.exists(other):
            if not _not_in(_tail(other, 2 * len(likes) + _CHUNK), missing, width):
                if _header(other):
                    missing = b""
                    break
    if not missing and not flash.exists(path + flash.BESIDE):
        return None
    return keep(path)


def keep(path: str) -> str:
    name = slots.free_name("replaced-")
    _copy(path, slots.path_of(name))
    return name


def _set_up(metadata: "Any") -> object:
    metadata = metadata or {}
    return dict(metadata.get("rig", {}), edited=0), metadata.get("inputs"), metadata.get("outputs")


def _newest() -> list[str]:
    paths = []
    for prefix in ("unsaved-", "replaced-"):
        highest = slots.highest(prefix)
        for number in range(highest, max(0, highest - _COMPARED), -1):
            paths.append(slots.path_of(f"{prefix}{number}"))
    return paths


def _pinned(mapper: "Mapper") -> bytearray:
    found = bytearray()
    for contents in mapper.pins.in_file_order():
        found.extend(bytes(contents))
    return found


def _not_in(among: "Any", likes: bytes, width: int) -> bytes:
    among = bytes(among)
    rows = [likes[at : at + width] for at in range(0, len(likes), width)]
    return b"".join([row for row in rows if row not in among])


def _tail(path: str, size: int) -> bytes:
    with open(path, "rb") as file:
        end = max(0, file.seek(0, 2) - 4)  # before the checksum
        return file.read(end - file.seek(max(0, end - size)))


def _header(path: str) -> "dict[str, Any]":
    """Empty for a damaged file."""
    try:
        return load(path, unpack=lambda header, _: header["content"])
    except DamagedFile:
        return {}


def _copy(path: str, to: str) -> None:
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
