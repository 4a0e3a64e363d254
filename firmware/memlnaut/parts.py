"""The files that a song's gestures and phrases are kept in, apart from the song, as they are large
and seldom change. A part is named after its contents and never altered, so songs can share it.

The model that is learnt from a part has the same name and LEARNT, and can always be made again.
"""

import os
from binascii import hexlify
from hashlib import sha256

from micropython import const

from . import flash, slots

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LEARNT = ".learnt"
DRAFT = flash.PARTS + "/draft"
EXAMPLES = {"gestures": "takes", "phrases": "heard"}  # the key of each record's part
_NAME = const(12)  # characters
_CHUNK = const(512)
_LONGEST_HEADER = const(32_768)


def path_of(name: object) -> str:
    stem = name[:_NAME] if isinstance(name, str) else ""
    if len(stem) != _NAME or stem.strip("0123456789abcdef") or name not in (stem, stem + LEARNT):
        raise ValueError(f"{name!r} is not the name of a part")
    return f"{flash.PARTS}/{name}"


def name_for(path: str) -> str:
    digest = sha256()
    with open(path, "rb") as file:
        while chunk := file.read(_CHUNK):
            digest.update(chunk)
    return hexlify(digest.digest()).decode()[:_NAME]


def open_draft() -> "Any":
    flash.make_folder(flash.PARTS)
    return open(DRAFT, "wb")


def copy_into(draft: "Any", name: str | None, size: int = -1) -> None:
    """All of a part, or its first bytes."""
    if name:
        with open(path_of(name), "rb") as file:
            while size and (chunk := file.read(_CHUNK if size < 0 else min(size, _CHUNK))):
                draft.write(chunk)
                size -= len(chunk)


def keep(path: str = DRAFT) -> str:
    """Makes a file a part, and gives its name."""
    name = name_for(path)
    os.rename(path, path_of(name))
    return name


def take_in(path: str, name: str) -> None:
    """Makes a file from elsewhere the part of that name."""
    target = path_of(name)
    if not name.endswith(LEARNT) and name_for(path) != name:
        os.remove(path)
        raise ValueError(f"the part {name} is damaged")
    flash.make_folder(flash.PARTS)
    os.rename(path, target)


def names() -> list[str]:
    found = os.listdir(flash.PARTS) if flash.exists(flash.PARTS) else []
    return [name for name in found if len(name) >= _NAME]


def would_lose(before: "Any", after: "Any") -> bool:
    """Whether the first metadata has takes or phrases that the second does not start with."""
    for family in EXAMPLES:
        old, new = _examples_path(before, family), _examples_path(after, family)
        if old and old != new:
            if not new:
                return True
            with open(old, "rb") as first, open(new, "rb") as second:
                while chunk := first.read(_CHUNK):
                    if second.read(len(chunk)) != chunk:
                        return True
    return False


def _examples_path(metadata: "Any", family: str) -> str | None:
    """None if they are not on the flash, or if the record is malformed."""
    try:
        path = path_of(metadata[family][EXAMPLES[family]])
    except (KeyError, TypeError, ValueError):
        return None
    return path if flash.exists(path) else None


def sweep(playing: "Any") -> None:
    """Removes the parts that no song names, nor the metadata that is playing. A song that has
    been set aside still counts."""
    records = repr([playing.get(family) for family in EXAMPLES])
    unused = [name for name in names() if name[:_NAME] not in records]
    songs = [f"{flash.SLOTS}/{entry[0]}" for entry in slots.entries()] if unused else []
    songs += [f"{flash.ROOT}/{name}" for name in os.listdir(flash.ROOT or "/") if ".nisps" in name]
    for path in songs:
        if unused and os.stat(path)[0] & 0x8000:
            unused = _not_named_in(path, unused)
    for name in unused:
        os.remove(f"{flash.PARTS}/{name}")
    if flash.exists(flash.PARTS) and not names():
        for name in os.listdir(flash.PARTS):
            os.remove(f"{flash.PARTS}/{name}")
        os.rmdir(flash.PARTS)  # so that the next boot gives the mapping its whole arena


def _not_named_in(path: str, wanted: list[str]) -> list[str]:
    with open(path, "rb") as file:
        left = min(int.from_bytes(file.read(16)[8:12], "little"), _LONGEST_HEADER)
        text = b""
        while left > 0 and (chunk := file.read(_CHUNK)):
            text, left = text[-_NAME:] + chunk, left - _CHUNK
            wanted = [name for name in wanted if name[:_NAME].encode() not in text]
    return wanted
