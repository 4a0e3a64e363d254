"""The engines that there are, and a song's choice of one."""

import os

from micropython import const

from .. import flash
from ..settings import MAX_OUTPUTS, whole_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SHIPPED = ("paf", "fm", "space")
SUFFIX = ".engine"
_DRONE = const(45)
_LONGEST_NAME = const(16)
_LETTERS = "abcdefghijklmnopqrstuvwxyz0123456789_-"


def available() -> list[str]:
    return list(SHIPPED) + own()


def own() -> list[str]:
    """Those that have been pushed."""
    files = os.listdir(flash.ENGINES) if flash.exists(flash.ENGINES) else []
    stems = [file[: -len(SUFFIX)] for file in files if file.endswith(SUFFIX)]
    return sorted([name for name in stems if _is_name(name) and name not in SHIPPED])


def shipped_path(name: str) -> str:
    return f"{__file__[: __file__.rindex('catalogue')]}engines/{name}{SUFFIX}"


def own_path(name: "Any") -> str:
    if name in SHIPPED:
        raise ValueError(f"{name!r} is the name of an engine that comes with the instrument")
    if not _is_name(name):
        raise ValueError(
            f"an engine's name has up to {_LONGEST_NAME} small letters, digits, - and _, so "
            f"{repr(name)[:40]} will not do"
        )
    return f"{flash.ENGINES}/{name}{SUFFIX}"


def find(name: "Any") -> str:
    if name in SHIPPED:
        return shipped_path(name)
    if name not in own():
        raise ValueError(f"there is no engine {repr(name)[:40]}, only {', '.join(available())}")
    return own_path(name)


def checked(record: "Any") -> "dict[str, Any]":
    """A song's, with what it leaves out."""
    if not isinstance(record, dict) or not isinstance(record.get("outputs", []), list):
        raise ValueError("the song's engine is malformed")
    record = dict({"name": None, "outputs": [], "drone": _DRONE, "channel": 0}, **record)
    for output in record["outputs"]:
        whole_number("an engine's output", output, 1, MAX_OUTPUTS)
    if record["drone"] is not None:
        whole_number("drone", record["drone"], 0, 127)
    whole_number("channel", record["channel"], 0, 16)
    return record


def _is_name(name: "Any") -> bool:
    return isinstance(name, str) and 0 < len(name) <= _LONGEST_NAME and not name.strip(_LETTERS)
