"""The instrument's files: where they are, and careful ways to look for and move them."""

import json
import os

from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ENOENT = const(2)
_ENOSPC = const(28)
_LONGEST_JSON = const(32_768)

ROOT = os.getcwd().rstrip("/")
SLOTS = ROOT + "/slots"
AUTOSAVE = ROOT + "/autosave.nisps"
SETTINGS = ROOT + "/settings.json"
SONGS = ROOT + "/songs.json"
CHARTS = ROOT + "/charts"
ENGINES = ROOT + "/engines"
PARTS = ROOT + "/parts"
TO_LEARN = ROOT + "/to-learn.json"
UPLOAD = ROOT + "/from-card.part"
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


def make_folder(path: str) -> None:
    if not exists(path):
        os.mkdir(path)


def read_json(path: str) -> "Any":
    if os.stat(path)[6] > _LONGEST_JSON:
        raise ValueError("it is too long")
    with open(path) as file:
        return json.load(file)


def write_json(path: str, value: object) -> None:
    """Replaces the file whole or not at all."""
    text = json.dumps(value).encode()
    if len(text) > _LONGEST_JSON:
        raise OSError("there is too much to save")
    with open(path + ".tmp", "wb") as file:
        file.write(text)
    os.rename(path + ".tmp", path)


def explain(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "there is not enough memory"
    if isinstance(error, OSError) and error.errno == _ENOSPC:
        return "the flash is full, so delete() a slot"
    return str(error)
