"""For `host.change` and `host.consult`: what the instrument has only as methods. It is borrowed
for each use. A change gives the copy that it made of what would be lost, if it made one.
"""

from . import session
from .heap import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .store import Store


def save(store: "Store", name: str) -> str | None:
    """Over any slot of that name."""
    store.save(name, True)
    return store.replaced


def forget(_: "Store") -> str | None:
    return session.instrument().gestures.forget()


def unlearn(_: "Store", gesture: str | None) -> str | None:
    return session.instrument().company().unlearn("gestures", gesture)


def set_route(store: "Store", output: int, options: "dict[str, Any]") -> None:
    store.edit("set_route", output, options)


def set_source(store: "Store", source: str) -> None:
    store.edit("set_source", source, session.instrument().inputs.sources())


def set_list() -> "dict[str, Any]":
    """As /songs.json has it, and under "steps", the songs that next_song() goes through."""
    songs = borrow("songs").Songs()
    return dict(songs.stored(), steps=songs.set_list())


def set_order(store: "Store", names: list[str]) -> None:
    songs = borrow("songs").Songs()
    songs.set_order(names)
    songs.write(store)
