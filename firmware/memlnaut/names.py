"""The names of a song's engine, inputs and outputs. Those with none go by x1... or y1...."""

from micropython import const

from .settings import whole_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .store import Store

_LONGEST = const(40)
_LETTERS = {"inputs": "x", "outputs": "y"}


def given(metadata: "dict[str, Any]", side: str, count: int) -> list[str]:
    """`side` is "inputs" or "outputs". Each that has no name of its own gives ""."""
    stored = metadata.get(side)
    found = [""] * count
    for index, name in enumerate(stored[:count] if isinstance(stored, list) else ()):
        if name != f"{_LETTERS[side]}{index + 1}":
            found[index] = str(name)
    return found


def engine(metadata: "dict[str, Any]") -> "dict[str, Any]":
    """The record that names a song's engine. It is empty for none, and for a malformed one."""
    record = metadata.get("engine")
    return record if isinstance(record, dict) else {}


def to_store(side: str, names: list[str]) -> list[str]:
    return [name or f"{_LETTERS[side]}{index + 1}" for index, name in enumerate(names)]


def check(names: list[str], index: int) -> None:
    """That one is fit to head a column in a file of likes."""
    name = names[index]
    if not isinstance(name, str):
        raise ValueError(f'A name is text in quotes, such as "cutoff", not {name!r}')
    if name and (len(name) > _LONGEST or name != name.strip() or min(name) < " "):
        raise ValueError(
            f"A name has at most {_LONGEST} characters, no control characters, and no space at "
            f"either end: {name[:_LONGEST]!r} will not do"
        )
    for other in range(len(names)):
        if name and other != index and str(names[other]).lower() == name.lower():
            raise ValueError(f"Number {other + 1} is called {name!r} already")


def number_of(store: "Store", side: str, which: object) -> int:
    count = getattr(store.mapper, side)
    if not isinstance(which, str):
        return whole_number(side[:-1], which, 1, count)
    for index, name in enumerate(given(store.mapper.metadata, side, count)):
        if name and name.lower() == which.lower():
            return index + 1
    raise ValueError(f"No {side[:-1]} is called {which!r}")
