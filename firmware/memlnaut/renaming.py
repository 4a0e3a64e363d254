"""Gives a slot another name. It is borrowed for each use."""

import os

from . import flash, slots
from .heap import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .store import Store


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
