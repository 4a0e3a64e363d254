"""Puts another mapping in the place of the one that is playing. It is borrowed for each use.

`load`, `install` and `start_afresh` each give the copy that was made of unsaved work, if any.
"""

import os

import nisps
from micropython import const
from nisps import DamagedFile, Mapper
from nisps.kernels.on_demand import fetch_compiler

from . import flash, journal, slots, vetting
from .heap import Packed, borrow, tidy
from .journal import Journal
from .refusals import NoRoom, Unplayable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .routes import Rig
    from .store import Store

_FILE_ROOM = const(2_400)  # kept in one piece while a mapper is built, for two open files after
_NOTHING: "Any" = None


def load(store: "Store", name: str) -> str | None:
    path = slots.existing(name)
    try:
        vetting.vet(path, store.rig.stored)
        return _replace(store, vetting.to_load(path), name, None)
    except Unplayable as error:
        raise ValueError(f"Cannot play {name!r}: {error}")
    except DamagedFile as error:
        store.unread.note(path, error, True)
        if name == store.settings.slot:
            store.lose_slot()
        store.slots_revision += 1
        raise ValueError(f"The slot {name!r} is damaged, and has been set aside")


def install(store: "Store", path: str, name: str, replace: bool) -> str | None:
    slot = slots.claim(name, replace)
    vetting.vet(path, store.rig.stored)
    return _replace(store, vetting.to_load(path), name, slot, _to_hand_down(store))


def put_off(
    store: "Store", name: str | None, source: "Any" = None, handed_down: "Any" = None
) -> None:
    """After NoRoom, leave it to the next boot, whose heap is whole. The `source` of an install
    is its upload. With no name it is the sizes of a fresh mapping."""
    for path in (flash.AUTOSAVE, flash.SETTINGS) + ((slots.path_of(name),) if name else ()):
        store.clear_the_way(path)  # that boot will not know which files were not read
    store.unread.move_journal_away()
    store.has_put_off = True
    flash.write_json(flash.PUT_OFF, [name, source, source and _to_hand_down(store, handed_down)])


def take_up(store: "Store") -> None:
    """Comes before `Store.recover`, at boot. An upload is removed only if it now plays."""
    try:
        try:
            name, source, handed_down = flash.read_json(flash.PUT_OFF)
        finally:
            os.remove(flash.PUT_OFF)  # first, so that it is tried once
        if not name:
            _replace(store, borrow("mappings").to_make(source), None, flash.AUTOSAVE, handed_down)
            return
        slot = slots.path_of(name)
        vetting.vet(source or slot, store.settings.rig)
        arguments = vetting.to_load(source or slot)
        _replace(store, arguments, name, source and slot, handed_down)
        if source:
            os.remove(source)
    except Exception as error:  # whatever is wrong, the instrument must start
        store.notices.add(flash.explain(error))


def start_afresh(
    store: "Store", sizes: tuple, handed_down: "dict[str, Any] | None" = None
) -> str | None:
    """`sizes` are the inputs, the outputs and the hidden layers. It takes over the rig and
    the names that are playing, unless it is given others."""
    arguments = borrow("mappings").to_make(sizes)
    return _replace(store, arguments, None, flash.AUTOSAVE, _to_hand_down(store, handed_down))


def _make_way(store: "Store", spoken_for: str | None) -> str | None:
    """Drops the mapper, as two seldom fit, once the flash has enough to bring it back."""
    rescued = store.rescue(spoken_for)
    try:
        if spoken_for:  # not for a change of song, which a whole save would make late
            store.autosave()
        while store.journal.is_behind(store.mapper):
            store.write_journal()
    except OSError:  # a full flash is no reason not to play, if there is room for two
        return rescued
    store.mapper = _NOTHING
    return rescued


def _replace(
    store: "Store",
    arguments: tuple,
    name: str | None,
    path: str | None,
    handed_down: "dict[str, Any] | None" = None,
) -> str | None:
    """Plays the file in `arguments` or, with no name, a fresh mapping, after writing it to `path`
    if there is one.

    A failure may leave no mapper, until `Store.recover` brings the old one back from the flash.
    """
    store.visits += 1
    if store.company is not None:
        store.company.hush()
        store.company.workshop.leave_song()
    rescued, spare = None, store.mapper
    if spare:
        rescued = _make_way(store, path)
    try:
        if not spare or store.mapper:
            reused = False
        elif name:
            reused = not path and nisps.load(arguments[0], arguments[1], unpack=spare.refill)
        else:
            reused = borrow("mappings").renew(spare, *arguments)
        rig = _rig_for(store, spare, handed_down) if reused else _NOTHING
    except MemoryError:
        reused = False
    if reused:
        _take_over(store, spare, rig, name, path)
        return rescued
    if store.company is not None:
        store.company.workshop.drop_models()
    if store.sound is not None:  # whose engine has heap that building a mapper needs
        store.sound.release()
        store.changes += 1
    spare, arena = _NOTHING, None if store.mapper else store.arena
    mappings = borrow("mappings")
    for hurry in (True, False) if arena and store.generation and not path else (False,):
        try:
            if arena:
                arena.empty()
            with Packed(arena, hurry):
                fetch_compiler()
                held = [bytearray(_FILE_ROOM)]
                model = (nisps.load if name else mappings.fresh)(*arguments)
                mapper = mappings.fit(model, arena, hurry)
                is_new, model = mapper is not model or not name, None
                rig = _rig_for(store, mapper, handed_down if is_new else None)
            held.clear()
            fits = mappings.has_headroom(mapper, True)
        except MemoryError:
            held, fits = [], False
        if fits:
            _take_over(store, mapper, rig, name, path)
            return rescued
        mapper = model = _NOTHING  # on MicroPython, `del` would leave it reachable
    what = f"Cannot play {name!r}: it" if name else "The mapping"
    refusal = NoRoom(what + " does not fit in this board's memory")
    refusal.rescued = rescued
    tidy()
    raise refusal


def _take_over(
    store: "Store", mapper: Mapper, rig: "Rig", name: str | None, path: str | None
) -> None:
    revision = mapper.revision
    if path:
        store.write(path, mapper)
    elif name:
        _add_gestures_beside(store, slots.path_of(name), mapper)
    store.switch(mapper, rig, name)
    if mapper.revision != revision and not path:
        store.mark_unsaved()


def _rig_for(store: "Store", mapper: Mapper, handed_down: "dict[str, Any] | None") -> "Rig":
    """A file's own has been vetted."""
    if handed_down:
        borrow("inheritance").hand_down(handed_down, mapper)
    return borrow("rig_building").build(
        mapper.metadata.get("rig", store.settings.rig), mapper, store.rig
    )


def _to_hand_down(store: "Store", instead: "Any" = None) -> "dict[str, Any]":
    """It needs no mapper, as a load may have dropped that."""
    return dict(dict(store.rig.names, rig=store.rig.stored), **instead or {})


def _add_gestures_beside(store: "Store", path: str, mapper: Mapper) -> None:
    try:
        if flash.exists(path + flash.BESIDE):
            from .replay import replay

            replay(Journal(), mapper, journal.checksum_of(path), path + flash.BESIDE)
    except ValueError as error:
        store.unread.note(path + flash.BESIDE, error, True)
