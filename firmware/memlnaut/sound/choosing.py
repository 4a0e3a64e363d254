"""Gives the song that is playing another engine, or none. Its parameters name the outputs."""

import os

from .. import flash, names
from ..heap import Borrowed, borrow
from . import catalogue
from .following import open_path, player_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


def choose(instrument: "Any", record: "dict[str, Any]", file: str = "") -> tuple[int, str | None]:
    """`file` is to be the engine of that name, if it can be played. Gives the outputs that it
    takes, and the copy that was made of unsaved work if the mapping gave way to a larger one."""
    store = instrument.store
    store.visits += 1
    playing = names.engine(store.mapper.metadata)
    if playing.get("name") == record["name"]:
        record = dict(playing, **record)
    try:
        player_of(instrument)
        parameters = _try_out(instrument, catalogue.checked(record), file)
    except (OSError, ValueError) as error:
        raise ValueError(f"Cannot play {repr(record['name'])[:40]}: {error}")
    if file:
        flash.make_folder(flash.ENGINES)
        os.rename(file, catalogue.own_path(record["name"]))
    count = max([0] + [index + 1 for index in parameters])
    is_resized = count > store.mapper.outputs and _is_untaught(store)
    titles = _titles(store, parameters, count if is_resized else store.mapper.outputs)
    store.sound.built_for, store.sound.keys.has_heard = None, False
    changes = {"engine": record, "outputs": titles}
    if is_resized:
        sizes = store.mapper.inputs, count, None
        return count, borrow("loading").start_afresh(store, sizes, changes)
    store.take_rig(dict(store.rig.stored), changes)
    return count, None


def switch_off(store: "Any") -> None:
    if store.mapper.metadata.get("engine"):
        titles = _titles(store, {}, store.mapper.outputs)
        store.take_rig(dict(store.rig.stored), {"engine": None, "outputs": titles})


def from_the_screen(instrument: "Any", name: str | None) -> "Iterator[None]":
    """A job, as it needs most of the stack."""
    yield
    if name:
        choose(instrument, {"name": name})
    else:
        switch_off(instrument.store)
    instrument.gestures.announce(b"engine chosen" if name else b"MIDI only")


def _try_out(instrument: "Any", record: "dict[str, Any]", file: str) -> dict[int, str]:
    """Gives its parameters, by their outputs."""
    with Borrowed():
        from . import image, room, starting

    if file:
        catalogue.own_path(record["name"])
    header = image.header_of(file or catalogue.find(record["name"]))
    image.check_input(header)
    open_path(instrument)
    headers = [header]
    if instrument.store.rig.source in ("audio", "both"):
        headers.append(image.header_of(catalogue.shipped_path("listening")))
    room.plan(instrument.store, headers)
    return dict(zip(starting.outputs_of(record, len(header["parameters"])), header["parameters"]))


def _is_untaught(store: "Any") -> bool:
    mapper = store.mapper
    has_models = "gestures" in mapper.metadata or "phrases" in mapper.metadata
    return not (store.settings.slot or mapper.like_count or mapper.dislike_count or has_models)


def _titles(store: "Any", parameters: dict[int, str], count: int) -> list[str]:
    """A name that the player gave stays, unless its output comes to move something else."""
    before = dict(zip(store.sound.outputs, store.sound.parameters)) if store.sound else {}
    titles = names.given(store.mapper.metadata, "outputs", count)
    taken = [name.lower() for name in parameters.values()]
    for index in range(count):
        name = parameters.get(index, "")
        if name != before.get(index, "") and (name or titles[index] == before[index]):
            titles[index] = name
        elif titles[index].lower() in taken:
            titles[index] = name
    return names.to_store("outputs", titles)
