"""The instrument's files: where they are, and careful ways to look for and move them."""

import os

from micropython import const

_ENOENT = const(2)
_ENOSPC = const(28)

ROOT = os.getcwd().rstrip("/")
SLOTS = ROOT + "/slots"
AUTOSAVE = ROOT + "/autosave.nisps"
SETTINGS = ROOT + "/settings.json"
PUT_OFF = ROOT + "/put-off.json"
JOURNAL = ROOT + "/journal"
FIELD = ROOT + "/field."  # and a letter and a number
BESIDE = ".journal"  # added to a slot's path, for a journal that was put by with it


def exists(path: str) -> bool:
    try:
        os.stat(path)
    except OSError as error:
        if error.errno != _ENOENT:
            raise
        return False
    return True


def remove(path: str) -> None:
    if exists(path):
        os.remove(path)


def set_aside(path: str, suffix: str) -> str:
    """Move a file to a name of its own, and return that."""
    aside = path + suffix
    number = 1
    while exists(aside):
        number += 1
        aside = f"{path}{suffix}{number}"
    os.rename(path, aside)
    return aside


def make_slots_folder() -> None:
    if not exists(SLOTS):
        os.mkdir(SLOTS)


def explain(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "there is not enough memory"
    if isinstance(error, OSError) and error.errno == _ENOSPC:
        return "the flash is full, so delete() a slot"
    return str(error)
