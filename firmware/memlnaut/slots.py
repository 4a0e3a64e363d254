"""Slots' names, and their files. However many there are, only a page of names is in memory."""

import os

from micropython import const

from . import flash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

PAGE = const(64)
_NAME_LENGTH = const(32)
_FILE_NAME_LENGTH = const(240)  # littlefs allows 255, and suffixes are added
_DIGITS = "0123456789"
_PLAIN = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_" + _DIGITS
_SUFFIX = ".nisps"
_COPY_PREFIXES = ("unsaved-", "replaced-", "unread-")

# Which slots a list has.
SONGS = const(1)
COPIES = const(2)
ALL = const(3)


def path_of(name: object) -> str:
    """Any text makes a name, as everything but letters, digits, - and _ is percent-encoded."""
    if not isinstance(name, str):
        raise ValueError(f'A slot\'s name is text in quotes, such as "pad", not {name!r}')
    if not name.strip() or min(name) < " ":
        raise ValueError("A slot's name cannot be blank or hold control characters")
    if len(name) <= _NAME_LENGTH:
        stem = ""
        for byte in name.encode():
            stem += chr(byte) if chr(byte) in _PLAIN else f"%{byte:02X}"
        if len(stem) <= _FILE_NAME_LENGTH:
            return f"{flash.SLOTS}/{stem}{_SUFFIX}"
    raise ValueError(f"A slot's name has at most {_NAME_LENGTH} characters, or 20 wide ones")


def is_copy(name: str) -> bool:
    """Whether the instrument gives such names to what it keeps from being lost."""
    stem = name.rstrip(_DIGITS)
    return stem != name and stem in _COPY_PREFIXES


def highest(prefix: str) -> int:
    """Of the numbers that follow `prefix` in the names. It is the newest's."""
    found = 0
    for entry in _entries():
        if entry[0].startswith(prefix) and entry[0].endswith(_SUFFIX):
            ending = entry[0][len(prefix) : -len(_SUFFIX)]
            if ending.isdigit() and len(ending) < 9:
                found = max(found, int(ending))
    return found


def free_name(prefix: str, spoken_for: str | None = None) -> str:
    """`spoken_for` is a path that is about to be written."""
    number = highest(prefix) + 1
    if path_of(prefix + str(number)) == spoken_for:
        number += 1
    return prefix + str(number)


def count(which: int = SONGS) -> int:
    total = 0
    for entry in _entries():
        total += _is_among(_name_of(entry[0]), which)
    return total


def page(after: str = "", which: int = SONGS) -> list[str]:
    """The PAGE names that come next in order, or as many as there are."""
    start = _order(after)
    keys: list[tuple[bool, str, int, str]] = []
    for entry in _entries():
        key = _order(_name_of(entry[0]))
        if key > start and _is_among(key[-1], which) and (len(keys) < PAGE or key < keys[-1]):
            low, high = 0, len(keys)
            while low < high:
                middle = (low + high) // 2
                low, high = (middle + 1, high) if keys[middle] < key else (low, middle)
            keys.insert(low, key)
            del keys[PAGE:]
    return [key[-1] for key in keys]


def names(which: int = SONGS) -> "list[str] | ManyNames":
    return listing(page("", which), which)


def listing(first: list[str], which: int = SONGS) -> "list[str] | ManyNames":
    """All the names, given their first page. It spares a command one call on the stack."""
    return first if len(first) < PAGE else ManyNames(which)


class ManyNames:
    """Stands for the list of names, and reads them from the flash as they are asked for."""

    def __init__(self, which: int) -> None:
        self._which = which

    def __iter__(self) -> "Iterator[str]":
        found = page("", self._which)
        while found:
            yield from found
            found = page(found[-1], self._which) if len(found) == PAGE else []

    def __len__(self) -> int:
        return count(self._which)

    def __getitem__(self, index: "Any") -> "Any":
        places = range(len(self))[index]
        wanted = range(places, places + 1) if isinstance(places, int) else places
        found: list[str] = []
        for place, name in enumerate(self):
            if len(found) == len(wanted):
                break
            if place in wanted:
                found.append(name)
        return found[0] if isinstance(places, int) else found[:: 1 if wanted.step > 0 else -1]

    def __eq__(self, other: "Any") -> bool:
        if not isinstance(other, (list, ManyNames)) or len(other) != len(self):
            return False
        return all(mine == theirs for mine, theirs in zip(self, other))

    def __repr__(self) -> str:
        more = len(self) - PAGE
        command = "copies" if self._which == COPIES else "slots"
        rest = f" and {more} more. To see all: for name in {command}(): print(name)"
        return repr(page("", self._which)) + (rest if more else "")


def _entries() -> "Any":
    return os.ilistdir(flash.SLOTS) if flash.exists(flash.SLOTS) else ()


def _is_among(name: str, which: int) -> bool:
    return bool(name and which & (COPIES if is_copy(name) else SONGS))


def _order(name: str) -> tuple[bool, str, int, str]:
    """Copies come last, and take-2 before take-10."""
    return is_copy(name), name.rstrip(_DIGITS).lower(), len(name), name


def _name_of(file: str) -> str:
    """Gives "" for a file that is not one of ours."""
    if not file.endswith(_SUFFIX):
        return ""
    stem = file[: -len(_SUFFIX)]
    if not stem.strip(_PLAIN):
        return stem if len(stem) <= _NAME_LENGTH else ""
    first, *escaped = stem.split("%")
    try:
        raw = first.encode()
        for part in escaped:
            raw += bytes((int(part[:2], 16),)) + part[2:].encode()
        name = raw.decode()
        return name if path_of(name) == f"{flash.SLOTS}/{file}" else ""
    except ValueError:
        return ""
