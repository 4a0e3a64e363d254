"""The instrument's files: where they are, and how slot names become file names."""

import os

from micropython import const

_ENOENT = const(2)
_ENOSPC = const(28)
_NAME_LENGTH = const(32)
_FILE_NAME_LENGTH = const(240)  # littlefs allows 255, and suffixes are added
_PLAIN = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
_SUFFIX = ".nisps"

ROOT = os.getcwd().rstrip("/")
SLOTS = ROOT + "/slots"
AUTOSAVE = ROOT + "/autosave.nisps"
SETTINGS = ROOT + "/settings.json"


def slot_path(name: object) -> str:
    """Any text makes a name, as everything but letters, digits, - and _ is percent-encoded."""
    if not isinstance(name, str):
        raise ValueError(f'A slot\'s name is text in quotes, such as "pad", not {name!r}')
    if not name.strip() or min(name) < " ":
        raise ValueError("A slot's name cannot be blank or hold control characters")
    if len(name) <= _NAME_LENGTH:
        stem = "".join([chr(b) if bytes((b,)) in _PLAIN else f"%{b:02X}" for b in name.encode()])
        if len(stem) <= _FILE_NAME_LENGTH:
            return f"{SLOTS}/{stem}{_SUFFIX}"
    raise ValueError(f"A slot's name has at most {_NAME_LENGTH} characters, or 20 wide ones")


def slot_names() -> list[str]:
    names = []
    for file in os.listdir(SLOTS) if exists(SLOTS) else ():
        try:
            first, *escaped = file[: -len(_SUFFIX)].split("%")
            parts = [bytes((int(part[:2], 16),)) + part[2:].encode() for part in escaped]
            name = first + b"".join(parts).decode()
            if slot_path(name) == f"{SLOTS}/{file}":
                names.append(name)
        except ValueError:
            pass  # a file that is not one of ours
    return sorted(names, key=lambda name: (name.rstrip("0123456789").lower(), len(name), name))


def free_slot_name(prefix: str) -> str:
    """`prefix` and a number above any that it has now, so that the highest is the newest."""
    endings = [name[len(prefix) :] for name in slot_names() if name.startswith(prefix)]
    numbers = [int(ending) for ending in endings if ending.isdigit() and len(ending) < 9]
    return prefix + str(max([0] + numbers) + 1)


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


def set_aside(path: str) -> str:
    """Move a file that cannot be read to a name of its own, and return that."""
    aside = path + ".damaged"
    number = 1
    while exists(aside):
        number += 1
        aside = f"{path}.damaged{number}"
    os.rename(path, aside)
    return aside


def explain(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "there is not enough memory"
    if isinstance(error, OSError) and error.errno == _ENOSPC:
        return "the flash is full, so delete() a slot"
    return str(error)
