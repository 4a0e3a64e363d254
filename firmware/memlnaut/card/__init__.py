"""The SD card. It has no switch to say that it is there, so each job starts it afresh."""

import os

import board
import vfs
from micropython import const

from .sd import BLOCK, NoCard, SdCard

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator
    from typing import Any

__all__ = ("NoCard", "open_card", "try_out")

_ENOSPC = const(28)
_FOLDER = const(0x4000)
_EXFAT_PARTITION = const(7)
_FIRST_PARTITION = const(450)  # where its type is


def open_card() -> "Generator[None, None, Any]":
    """Ends with its file system, which is not mounted, so a pulled card leaves nothing behind."""
    card = SdCard(board.CARD)
    yield from card.wake()
    disk: Any = vfs.VfsFat(card)  # type: ignore
    try:
        disk.ilistdir("/")
    except OSError as error:
        if not isinstance(error.args[0], int):
            raise
        start = bytearray(BLOCK)
        card.readblocks(0, start)
        is_exfat = start[3:8] == b"EXFAT" or start[_FIRST_PARTITION] == _EXFAT_PARTITION
        problem = "is exFAT, which the board cannot read" if is_exfat else "has no FAT file system"
        raise OSError(f"The SD card {problem}. Format it as FAT32 on a computer")
    return disk


def names_in(disk: "Any", folder: str, of_folders: bool) -> list[str]:
    """Without the hidden files that a Mac leaves."""
    found = [entry[0] for entry in disk.ilistdir(folder) if (entry[1] == _FOLDER) == of_folders]
    return sorted([name for name in found if name[0] != "."])


def explained(error: OSError) -> OSError:
    """The file system's errors are only numbers."""
    if not isinstance(error.args[0], int):
        return error
    if error.args[0] == _ENOSPC:
        return OSError("The SD card is full")
    return OSError(f"The SD card's file system has a fault, or is full: error {error.args[0]}")


def try_out() -> None:
    """Writes a file, reads it and removes it."""
    opening = open_card()
    try:
        while True:
            next(opening)
    except StopIteration as end:
        disk = end.value
    data = os.urandom(2 * BLOCK)
    path = f"/selftest-{data[:4].hex()}.tmp"
    try:
        with disk.open(path, "wb") as file:
            file.write(data)
        with disk.open(path, "rb") as file:
            if file.read() != data:
                raise OSError("A file came back changed")
        disk.remove(path)
    except OSError as error:
        raise explained(error)
