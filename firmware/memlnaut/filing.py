"""Gives `remote.change` what the instrument has only as methods. It is borrowed for each use.

A result is the copy that was made of what would be lost, if one was.
"""

from . import session
from .heap import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .store import Store


def save(store: "Store", name: str) -> str | None:
    """Over any slot of that name."""
    store.save(name, True)
    return store.replaced


def forget(_: "Store") -> str | None:
    return session.instrument().gestures.forget()


def unlearn(_: "Store", gesture: str | None) -> str | None:
    return session.instrument().company().unlearn("gestures", gesture)


def set_order(store: "Store", names: list[str]) -> None:
    songs = borrow("songs").Songs()
    songs.set_order(names)
    songs.write(store)
