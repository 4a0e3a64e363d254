"""Slots' names, and their files."""

import os

from micropython import const

from . import flash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NAME_LENGTH = const(32)
_FILE_NAME_LENGTH = const(240)  # littlefs allows 255, and suffixes are added
DIGITS = "0123456789"
PLAIN = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_" + DIGITS
SUFFIX = ".nisps"
_COPY_PREFIXES = ("unsaved-", "replaced-", "unread-")


def path_of(name: object) -> str:
    """Any text makes a name, as everything but letters, digits, - and _ is percent-encoded."""
    if not isinstance(name, str):
        raise ValueError(f'A slot\'s name is text in quotes, such as "pad", not {name!r}')
    if not name.strip() or min(name) < " ":
        raise ValueError("A slot's name cannot be blank or hold control characters")
    if len(name) <= NAME_LENGTH:
        stem = ""
        for byte in name.encode():
            stem += chr(byte) if chr(byte) in PLAIN else f"%{byte:02X}"
        if len(stem) <= _FILE_NAME_LENGTH:
            return f"{flash.SLOTS}/{stem}{SUFFIX}"
    raise ValueError(f"A slot's name has at most {NAME_LENGTH} characters, or 20 wide ones")


def is_copy(name: str) -> bool:
    """Whether the instrument gives such names to what it keeps from being lost."""
    stem = name.rstrip(DIGITS)
    return stem != name and stem in _COPY_PREFIXES


def highest(prefix: str) -> int:
    """Of the numbers that follow `prefix` in the names. It is the newest's."""
    found = 0
    for entry in entries():
        if entry[0].startswith(prefix) and entry[0].endswith(SUFFIX):
            ending = entry[0][len(prefix) : -len(SUFFIX)]
            if ending.isdigit() and len(ending) < 9:
                found = max(found, int(ending))
    return found


def free_name(prefix: str, spoken_for: str | None = None) -> str:
    """`spoken_for` is a path that is about to be written."""
    number = highest(prefix) + 1
    if path_of(prefix + str(number)) == spoken_for:
        number += 1
    return prefix + str(number)


def entries() -> "Any":
    return os.ilistdir(flash.SLOTS) if flash.exists(flash.SLOTS) else ()


def existing(name: str) -> str:
    path = path_of(name)
    if not flash.exists(path):
        raise ValueError(f"There is no slot {name!r}: slots() and copies() list them")
    return path


def claim(name: str, replace: bool) -> str:
    path = path_of(name)
    if not replace and flash.exists(path):
        raise ValueError(f"The slot {name!r} holds another mapping: add replace=True")
    return path
