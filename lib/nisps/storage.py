# Saving and loading. docs/file-format.md gives the bytes.

import binascii
import json
import math
import os
import struct

from micropython import const

from .packing import Reader, Writer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

VERSION = const(2)
_MAGIC = b"NISP"
_PREFIX = "<4sIII"  # magic, version, bytes of header, bytes of arrays
_PREFIX_SIZE = const(16)
_CHECKSUM_SIZE = const(4)
_DEEPEST = const(16)
# Each kind's module is imported only when a file needs it, because code takes heap.
KINDS = {
    "network": ("network", "Sequential"),
    "optimizer": ("optimisers", "Optimizer"),
    "trainer": ("trainer", "Trainer"),
    "classifier": ("classifier", "Classifier"),
    "mapper": ("mapper", "Mapper"),
    "sequence_classifier": ("time.classifier", "SequenceClassifier"),
    "generator": ("time.generator", "Generator"),
}


class DamagedFile(ValueError):
    """What is wrong lies in the file's own bytes, and not in the board that reads it."""


def save(path: "Any", thing: "Any") -> None:
    """Replaces the file whole or not at all, even if the power fails."""
    if not hasattr(thing, "KIND"):
        raise ValueError(
            "save takes a network, an optimiser, a trainer, a classifier, a generator or a "
            f"mapper, not {type(thing).__name__}"
        )
    packed = Writer()
    header = {"kind": thing.KIND, "content": thing.pack(packed)}
    _check_plain(header)
    text = json.dumps(header).encode()
    prefix = struct.pack(
        _PREFIX, _MAGIC, packed.version, len(text), 4 * sum(map(len, packed.arrays))
    )
    temporary = f"{path}.tmp"
    try:
        with open(temporary, "wb") as file:
            checksum = 0
            for part in [prefix, text] + packed.arrays:
                file.write(part)
                checksum = binascii.crc32(part, checksum)
            file.write(struct.pack("<I", checksum))
        os.rename(temporary, str(path))
    except BaseException:
        try:
            os.remove(temporary)
        except OSError:  # it was never made, or has been renamed already
            pass
        raise


def load(
    path: "Any",
    least_capacity: int = 0,
    hurry: bool = False,
    unpack: "Callable[[Any, Reader], Any] | None" = None,
) -> "Any":
    """Whatever was saved. A damaged or foreign file raises DamagedFile, a ValueError.

    A mapper gets room for `least_capacity` likes, if it had less, and in a `hurry` is left
    unfinished. `unpack(header, reader)` reads what it wants of the file, in place of the thing.
    """
    with open(str(path), "rb") as file:
        try:
            header_size, size = _verify(file)
            file.seek(_PREFIX_SIZE)
            header = _parse(file.read(header_size))
            _check_plain(header)
            reader = Reader(file, size, least_capacity, hurry)
            if unpack:
                return unpack(header, reader)
            module, name = KINDS[header["kind"]]
            kind = getattr(__import__("nisps." + module, None, None, (name,)), name)
            thing = kind.unpack(header["content"], reader)
            if reader.left:
                raise ValueError("it has more numbers than its header describes")
            return thing
        except ValueError as error:
            raise DamagedFile(f"cannot load {path}: {error}")
        except (LookupError, TypeError, AttributeError, OverflowError):
            raise DamagedFile(f"cannot load {path}: its header is malformed")


def _parse(text: bytes) -> "Any":
    try:
        return json.loads(text.decode())
    except RuntimeError:  # CPython's parser recurses; MicroPython's does not
        raise ValueError("its header is nested too deeply")


def _check_plain(header: "Any") -> None:
    # MicroPython's json writes anything at all as its repr, and reads {1, 2} back as {1: 2}.
    waiting = [(header, 0)]  # recursion would overflow a board's stack
    while waiting:
        value, depth = waiting.pop()
        if isinstance(value, (dict, list, tuple)):
            plain = depth < _DEEPEST
            for item in value:
                if isinstance(value, dict):
                    plain, item = plain and isinstance(item, str), value[item]
                waiting.append((item, depth + 1))
        elif isinstance(value, float):
            plain = math.isfinite(value)
        else:
            plain = value is None or isinstance(value, (str, int, bool))
        if not plain:
            raise ValueError(
                "metadata may hold only what JSON can: text, finite numbers, lists, and dicts "
                "whose keys are text, a few levels deep"
            )


def _verify(file: "Any") -> tuple[int, int]:
    length = file.seek(0, 2)
    file.seek(0)
    prefix = file.read(_PREFIX_SIZE)
    if prefix[:4] != _MAGIC or len(prefix) < _PREFIX_SIZE:
        raise ValueError("it is not a .nisps file, or its start is damaged")
    _, version, header_size, size = struct.unpack(_PREFIX, prefix)
    if not 1 <= version <= VERSION:
        raise ValueError(
            f"it is damaged or newer: its format is version {version}, and this release reads "
            f"1 to {VERSION}"
        )
    left = header_size + size
    if length != _PREFIX_SIZE + left + _CHECKSUM_SIZE:
        raise ValueError("it is damaged: its length is wrong")
    checksum = binascii.crc32(prefix)
    chunk = bytearray(512)
    for _ in range(left >> 9):
        file.readinto(chunk)
        checksum = binascii.crc32(chunk, checksum)
    checksum = binascii.crc32(file.read(left & 511), checksum)
    if struct.pack("<I", checksum) != file.read(_CHECKSUM_SIZE):
        raise ValueError("it is damaged: its checksum is wrong")
    return header_size, size
