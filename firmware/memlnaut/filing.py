"""For a computer: saves, renames and orders songs, and drops what one was taught. It is borrowed
for each use. What a function gives is the copy that it made of something, if any.
"""

import os

from . import flash, session, slots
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


def rename(store: "Store", name: str, new: str) -> None:
    """It keeps its program and its place in the set list.

    The old file goes last, so a power cut may leave both but never neither. The copy has the
    same checksum, so the journal goes on adding to it.
    """
    path, new_path = slots.existing(name), slots.path_of(new)
    if flash.exists(new_path):
        raise ValueError(f"There is a slot {new!r} already")
    songs = borrow("songs").Songs()
    store.visits += 1
    store.slots_revision += 1
    try:
        borrow("copies").copy(path, new_path)
    except OSError as error:
        raise OSError("Not renamed: " + flash.explain(error))
    if name == store.settings.slot:
        store.name_slot(new)
        store.write_settings()
    before = songs.stored()
    songs.order = [new if other == name else other for other in songs.order if other != new]
    songs.programs = {
        new if other == name else other: program
        for other, program in songs.programs.items()
        if other != new
    }
    if songs.stored() != before:
        songs.write(store)
    os.remove(path)
