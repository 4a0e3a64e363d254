# Runs on the board: what it is, and file transfers that a cut link cannot leave half done.

import binascii
import gc
import hashlib
import os
import sys

_DIRECTORY = 0x4000
_MOST_GPIOS = 48


def describe() -> dict:
    implementation = sys.implementation
    volume = os.statvfs("/")
    gc.collect()
    return {
        "version": implementation.version[:3],
        "mpy": getattr(implementation, "_mpy", 0),
        "machine": os.uname().machine if hasattr(os, "uname") else sys.platform,
        "block_bytes": volume[0],
        "free_bytes": volume[0] * volume[4],
    }


def free_heap() -> int:
    gc.collect()
    return gc.mem_free()


def count_gpios() -> int:
    from machine import Pin

    for number in range(_MOST_GPIOS):
        try:
            Pin(number)  # With no mode given, this leaves the pin as it is.
        except ValueError:
            return number
    return _MOST_GPIOS


def exists(path: str) -> bool:
    try:
        os.stat(path)
    except OSError:
        return False
    return True


def digest(path: str) -> str:
    hashed = hashlib.sha256()
    with open(path, "rb") as file:
        while block := file.read(256):
            hashed.update(block)
    return binascii.hexlify(hashed.digest()).decode()


def inventory(path: str) -> dict:
    # The size and digest of `path`, or of each file under it.
    if not exists(path):
        return {}
    status = os.stat(path)
    if not status[0] & _DIRECTORY:
        return {path: (status[6], digest(path))}
    found = {}
    for name in os.listdir(path):
        found.update(inventory(path + "/" + name))
    return found


def read(path: str, offset: int, count: int) -> str:
    with open(path, "rb") as file:
        file.seek(offset)
        return binascii.b2a_base64(file.read(count)).decode()


def remove(path: str) -> None:
    if exists(path):
        os.remove(path)


def remove_if_empty(folder: str) -> None:
    if exists(folder) and not os.listdir(folder):
        os.rmdir(folder)


def rename(old: str, new: str) -> None:
    os.rename(old, new)


def append(path: str, encoded: bytes, first: bool) -> None:
    with open(path, "wb" if first else "ab") as file:
        file.write(binascii.a2b_base64(encoded))


def commit(partial: str, path: str, expected: str) -> bool:
    if digest(partial) != expected:
        os.remove(partial)
        return False
    folder = ""
    for name in path.split("/")[1:-1]:
        folder += "/" + name
        if not exists(folder):
            os.mkdir(folder)
    os.rename(partial, path)
    return True
