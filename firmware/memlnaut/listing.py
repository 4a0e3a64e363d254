"""Lists the slots. However many there are, only a page of names is in memory."""

from micropython import const

from . import flash
from .slots import DIGITS, NAME_LENGTH, PLAIN, SUFFIX, entries, is_copy, path_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

PAGE = const(64)

# Which slots a list has.
SONGS = const(1)
COPIES = const(2)
ALL = const(3)


def count(which: int = SONGS) -> int:
    total = 0
    for entry in entries():
        total += _is_among(name_of(entry[0]), which)
    return total


def page(after: str = "", which: int = SONGS) -> list[str]:
    """The PAGE names that come next in order, or as many as there are."""
    start = _order(after)
    keys: list[tuple[bool, str, int, str]] = []
    for entry in entries():
        key = _order(name_of(entry[0]))
        if key > start and _is_among(key[-1], which) and (len(keys) < PAGE or key < keys[-1]):
            low, high = 0, len(keys)
            while low < high:
                middle = (low + high) // 2
                low, high = (middle + 1, high) if keys[middle] < key else (low, middle)
            keys.insert(low, key)
            del keys[PAGE:]
    return [key[-1] for key in keys]


def names(which: int = SONGS) -> "list[str] | ManyNames":
    return from_first(page("", which), which)


def from_first(first: list[str], which: int = SONGS) -> "list[str] | ManyNames":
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


def _is_among(name: str, which: int) -> bool:
    return bool(name and which & (COPIES if is_copy(name) else SONGS))


def _order(name: str) -> tuple[bool, str, int, str]:
    """Copies come last, and take-2 before take-10."""
    return is_copy(name), name.rstrip(DIGITS).lower(), len(name), name


def name_of(file: str) -> str:
    """Gives "" for a file that is not one of ours."""
    if not file.endswith(SUFFIX):
        return ""
    stem = file[: -len(SUFFIX)]
    if not stem.strip(PLAIN):
        return stem if len(stem) <= NAME_LENGTH else ""
    first, *escaped = stem.split("%")
    try:
        raw = first.encode()
        for part in escaped:
            raw += bytes((int(part[:2], 16),)) + part[2:].encode()
        name = raw.decode()
        return name if path_of(name) == f"{flash.SLOTS}/{file}" else ""
    except ValueError:
        return ""
