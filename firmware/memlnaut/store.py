"""Owns the mapping that is playing, and sees to it that no work is lost.

The board starts from the autosave file if there is one, or else from the last slot, and adds the
journal's gestures. Each file is replaced by one rename, and the steps are ordered so that a power
cut or Ctrl-C between any two leaves the old mapping or the new one.
"""

import os

from micropython import const
from nisps import DamagedFile, Mapper, load, save
from nisps.kernels.on_demand import fetch_compiler

from . import flash, journal, mappings, slots
from .heap import Borrowed, Packed, borrow
from .journal import Journal
from .unread import UnreadFiles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .notices import Notices
    from .routes import Rig

_NEVER = const(-1)
_FILE_ROOM = const(2_400)  # kept in one piece while a mapper is built, for two open files after
_NOTHING: "Any" = None  # only in the middle of a load


class Store:
    """It has no mapper until `recover` is called."""

    def __init__(self, notices: "Notices") -> None:
        self.visits = 0  # counts slow uses of the flash
        self.generation = 0  # counts the mappers that have played
        self.changes = 0  # counts those, and changes to the rig or the settings
        self.slots_revision = 0  # counts changes to the list of slots
        self.arena = mappings.new_arena()
        self.mapper: Mapper = _NOTHING
        self.rig: Rig = _NOTHING
        self.journal = Journal()
        self.replaced: str | None = None  # the copy that the last save made of a slot's likes
        self.notices = notices
        self.unread = UnreadFiles(notices)
        self._has_put_off = False
        with Borrowed():
            from . import settings_file

        self.settings = settings_file.read(self.unread)
        self.programs = bytearray(16)  # a bit for each that a song has

    def recover(self) -> None:
        """If there is no mapper, as at boot, take the newest from the flash."""
        if self.mapper:
            return
        self.visits += 1
        with Borrowed():
            from .recovery import Recovery

        found = Recovery(self.settings, self.unread, self.arena)
        self.journal, self.rig = found.journal, found.rig
        self._name_slot(found.slot)
        self._likes_kept = _NEVER if found.unsaved else found.mapper.likes_revision
        self._revision_on_flash = found.revision
        self.generation += 1
        self.changes += 1
        self.mapper = found.mapper

    @property
    def unsaved(self) -> bool:
        """Has a gesture been made that no slot holds? A knob or further learning is not one."""
        return self.mapper.likes_revision != self._likes_kept

    @property
    def needs_autosave(self) -> bool:
        return self.mapper.revision != self._revision_on_flash

    def mark_kept(self) -> None:
        self._likes_kept = self.mapper.likes_revision

    def autosave(self) -> None:
        if self.mapper and self.needs_autosave:
            self._write(flash.AUTOSAVE, self.mapper)
            self._restart_journal(flash.AUTOSAVE)

    def write_journal(self) -> None:
        """One short write of the gestures that are not in the flash, if the journal has room."""
        if not self.journal.has_room():
            self._revision_on_flash = _NEVER
            return self.autosave()
        self.visits += 1
        try:
            self._call_off()
            self.journal.write_some(self.mapper)
        except (OSError, MemoryError) as error:
            raise OSError("Cannot save the last gesture: " + flash.explain(error))

    def save(self, name: str, replace: bool = False) -> None:
        path, metadata = (
            self._claim(name, replace or name == self.settings.slot),
            self.mapper.metadata,
        )
        self.mapper.metadata = self.with_own_rig()
        try:
            self._write(path, self.mapper)
        except OSError:
            self.mapper.metadata = metadata
            raise
        self._start_from(name)
        self.mark_kept()

    def with_own_rig(self) -> "dict[str, Any]":
        """The metadata with which the mapping would play as it does now, on any instrument."""
        rig = dict(self.rig.stored)
        rig.pop("edited", None)
        return dict(self.mapper.metadata, rig=rig)

    def take_rig(self, rig: "Rig", names: "dict[str, list[str]] | None" = None) -> None:
        """Plays it, and saves it at once. It is the instrument's, unless the mapping has its own
        or is given `names`."""
        is_own = names is not None or "rig" in self.mapper.metadata
        self.changes += 1
        if is_own:
            self._outdate_flash()
            self._likes_kept, rig.stored["edited"] = _NEVER, True
            rig.names.update(names or {})
            self.mapper.metadata.update(names or {}, rig=rig.stored)
        else:
            self.settings.rig = rig.stored
        self.rig = rig
        if is_own:
            self.autosave()
        else:
            self.write_settings()

    def set(self, **settings: object) -> None:
        """Changes some of the instrument's settings, and saves them at once."""
        self.changes += 1
        for name, value in settings.items():
            setattr(self.settings, name, value)
        self.write_settings()

    def rescue(self, spoken_for: str | None = None) -> str | None:
        """Put unsaved work in a copy, and return its name."""
        name = None
        if self.unsaved:
            self.visits += 1
            # A slot that is about to be replaced cannot be counted on.
            own = self._slot_path()
            if borrow("copies").is_worth_keeping(self.mapper, None if own == spoken_for else own):
                name = slots.free_name("unsaved-", spoken_for)
                self._write(slots.path_of(name), self.mapper)
            self.mark_kept()
        return name

    def load(self, name: str) -> str | None:
        """This and the next two replace the mapping, and return what rescue() did."""
        path = self._existing(name)
        try:
            mappings.vet(path, self.rig.stored)
            return self._replace(load, mappings.to_load(path), name, None)
        except mappings.NoRoom:
            raise
        except mappings.Unplayable as error:
            raise ValueError(f"Cannot play {name!r}: {error}")
        except DamagedFile as error:
            self.unread.note(path, error, True)
            if name == self.settings.slot:
                self._lose_slot()
            self.slots_revision += 1
            raise ValueError(f"The slot {name!r} is damaged, and has been set aside")

    def install(self, path: str, name: str, replace: bool) -> str | None:
        slot = self._claim(name, replace)
        mappings.vet(path, self.rig.stored)
        return self._replace(load, mappings.to_load(path), name, slot, self._to_hand_down())

    def adopt(self, path: str, name: str) -> str | None:
        """Makes a file a slot, and does not play it. Gives the copy made of the old one."""
        slot, kept = slots.path_of(name), None
        self.visits += 1
        self.slots_revision += 1
        flash.make_folder(flash.SLOTS)
        self._clear_the_way(slot)
        if flash.exists(slot):
            if name == self.settings.slot:
                self._lose_slot()
                self.autosave()
                self.write_settings()
            kept = borrow("copies").keep(slot)
        os.rename(path, slot)
        return kept

    def put_off(self, name: str | None, source: "Any" = None, handed_down: "Any" = None) -> None:
        """After NoRoom, leave it to the next boot, whose heap is whole. The `source` of an install
        is its upload. With no name it is the sizes of a fresh mapping."""
        for path in (flash.AUTOSAVE, flash.SETTINGS) + ((slots.path_of(name),) if name else ()):
            self._clear_the_way(path)  # that boot will not know which files were not read
        self.unread.move_journal_away()
        self._has_put_off = True
        flash.write_json(flash.PUT_OFF, [name, source, source and self._to_hand_down(handed_down)])

    def take_up(self) -> None:
        """Comes before `recover`, at boot. An upload is removed only if it now plays."""
        try:
            if not flash.exists(flash.PUT_OFF):
                return
            try:
                name, source, handed_down = flash.read_json(flash.PUT_OFF)
            finally:
                os.remove(flash.PUT_OFF)  # first, so that it is tried once
            if not name:
                self._replace(
                    mappings.fresh, mappings.to_make(source), None, flash.AUTOSAVE, handed_down
                )
                return
            slot = slots.path_of(name)
            mappings.vet(source or slot, self.settings.rig)
            arguments = mappings.to_load(source or slot)
            self._replace(load, arguments, name, source and slot, handed_down)
            if source:
                os.remove(source)
        except Exception as error:  # whatever is wrong, the instrument must start
            self.notices.add(flash.explain(error))

    def start_afresh(
        self, sizes: tuple, handed_down: "dict[str, Any] | None" = None
    ) -> str | None:
        """`sizes` are the inputs, the outputs and the hidden layers. It takes over the rig and
        the names that are playing, unless it is given others."""
        handed_down = self._to_hand_down(handed_down)
        return self._replace(
            mappings.fresh, mappings.to_make(sizes), None, flash.AUTOSAVE, handed_down
        )

    def delete(self, name: str) -> None:
        path = self._existing(name)
        if name == self.settings.slot:
            self._lose_slot()
            try:
                self.autosave()  # first, as the journal may add to this slot
            except OSError:  # the flash is full, and this makes room
                pass
        os.remove(path)
        journal.remove(path + flash.BESIDE)
        self.slots_revision += 1
        if not self.settings.slot:
            self.autosave()

    def write_settings(self) -> None:
        self.visits += 1
        try:
            self._clear_the_way(flash.SETTINGS)
            self.settings.write()
        except OSError as error:
            raise OSError("Settings not saved: " + flash.explain(error))

    def _make_way(self, spoken_for: str | None) -> str | None:
        """Drops the mapper, as two seldom fit, once the flash has enough to bring it back."""
        rescued = self.rescue(spoken_for)
        try:
            if spoken_for:  # not for a change of song, which a whole save would make late
                self.autosave()
            while self.journal.is_behind(self.mapper):
                self.write_journal()
        except OSError:  # a full flash is no reason not to play, if there is room for two
            return rescued
        self.mapper = _NOTHING
        return rescued

    def _replace(
        self,
        make: "Callable[..., Any]",
        arguments: tuple,
        name: str | None,
        path: str | None,
        handed_down: "dict[str, Any] | None" = None,
    ) -> str | None:
        """Play what `make` returns, after writing it to `path` if there is one.

        A failure may leave no mapper, until `recover` brings the old one back from the flash.
        """
        self.visits += 1
        rescued, spare = None, self.mapper
        if spare:
            rescued = self._make_way(path)
        if spare and not (path or self.mapper) and make(*arguments, unpack=spare.refill):
            self._take_over(spare, self._rig_for(spare, None), name, None)
            return rescued
        spare, arena = _NOTHING, None if self.mapper else self.arena
        for hurry in (True, False) if arena and self.generation and not path else (False,):
            try:
                if arena:
                    arena.empty()
                with Packed(arena, hurry):
                    fetch_compiler()
                    held = [bytearray(_FILE_ROOM)]
                    model = make(*arguments)
                    mapper = mappings.fit(model, arena, hurry)
                    is_new, model = mapper is not model or not name, None
                    rig = self._rig_for(mapper, handed_down if is_new else None)
                held.clear()
                fits = mappings.has_headroom(mapper, not self.generation)
            except MemoryError:
                held, fits = [], False
            if fits:
                self._take_over(mapper, rig, name, path)
                return rescued
            mapper = model = _NOTHING  # on MicroPython, `del` would leave it reachable
        what = f"Cannot play {name!r}: it" if name else "The mapping"
        refusal = mappings.NoRoom(what + " does not fit in this board's memory")
        refusal.rescued = rescued
        mappings.tidy()
        raise refusal

    def _take_over(self, mapper: Mapper, rig: "Rig", name: str | None, path: str | None) -> None:
        revision = mapper.revision
        if path:
            self._write(path, mapper)
        elif name:
            self._add_gestures_beside(slots.path_of(name), mapper)
        self._switch(mapper, rig, name)
        if mapper.revision != revision and not path:
            self._likes_kept = _NEVER
            self._outdate_flash()

    def _rig_for(self, mapper: Mapper, handed_down: "dict[str, Any] | None") -> "Rig":
        """A file's own has been vetted."""
        if handed_down:
            borrow("inheritance").hand_down(handed_down, mapper)
        return borrow("rigs").build(
            mapper.metadata.get("rig", self.settings.rig), mapper, self.rig
        )

    def _to_hand_down(self, instead: "Any" = None) -> "dict[str, Any]":
        """It needs no mapper, as a load may have dropped that."""
        return dict(dict(self.rig.names, rig=self.rig.stored), **instead or {})

    def _add_gestures_beside(self, path: str, mapper: Mapper) -> None:
        try:
            if flash.exists(path + flash.BESIDE):
                from .replay import replay

                replay(Journal(), mapper, journal.checksum_of(path), path + flash.BESIDE)
        except ValueError as error:
            self.unread.note(path + flash.BESIDE, error, True)

    def _restart_journal(self, base: str) -> None:
        try:
            self.unread.move_journal_away()
            self.journal.restart(self.mapper, journal.checksum_of(base))
        except OSError as error:
            raise OSError("Cannot clear the journal: " + flash.explain(error))
        self._revision_on_flash = self.mapper.revision

    def _switch(self, mapper: Mapper, rig: "Rig", name: str | None) -> None:
        self._outdate_flash()
        self._name_slot(None)  # the old slot must never be taken for the new mapping's own
        self.generation += 1
        self.changes += 1
        self.mapper = _NOTHING  # until it has its own rig
        self.rig = rig
        self.mapper = mapper
        self.mark_kept()
        try:
            self._start_from(name)
        except OSError as error:  # a full flash is no reason not to play
            self.notices.add(str(error))

    def _start_from(self, name: str | None) -> None:
        """Have the next boot play this slot, or with None, the autosave file."""
        self._outdate_flash()
        self._call_off()
        self._name_slot(name)
        self.write_settings()
        if name:
            self._clear_the_way(flash.AUTOSAVE)
            flash.remove(flash.AUTOSAVE)
        self._restart_journal(slots.path_of(name) if name else flash.AUTOSAVE)

    def _outdate_flash(self) -> None:
        """Until the mapping has been written whole, no file holds it and no journal can."""
        self._revision_on_flash = _NEVER
        self.journal.base = None

    def _lose_slot(self) -> None:
        self._likes_kept = _NEVER
        self._outdate_flash()
        self._name_slot(None)

    def _name_slot(self, name: str | None) -> None:
        self.settings.slot = name
        self.slot_title = (name or "").encode()  # which the screen can show without allocating

    def _slot_path(self) -> str | None:
        return slots.path_of(self.settings.slot) if self.settings.slot else None

    def _existing(self, name: str) -> str:
        path = slots.path_of(name)
        if not flash.exists(path):
            raise ValueError(f"There is no slot {name!r}: slots() and copies() list them")
        return path

    def _claim(self, name: str, replace: bool) -> str:
        path = slots.path_of(name)
        if not replace and flash.exists(path):
            raise ValueError(f"The slot {name!r} holds another mapping: add replace=True")
        return path

    def _write(self, path: str, mapper: Mapper) -> None:
        self.visits += 1
        try:
            self._call_off()
            self._clear_the_way(path)
            if path != flash.AUTOSAVE:
                self.slots_revision += 1
                flash.make_folder(flash.SLOTS)
                self.replaced = borrow("copies").keep_before_replacing(path, mapper)
            # The journal may add to the file that goes. If the save fails, that is still there.
            base, self.journal.base = self.journal.base, None
            try:
                save(path, mapper)
            except (OSError, MemoryError):
                self.journal.base = base
                raise
            if path != flash.AUTOSAVE and path != self._slot_path():
                self.journal.base = base
        except (OSError, MemoryError, ValueError) as error:
            raise OSError("Cannot save the mapping: " + flash.explain(error))

    def _call_off(self) -> None:
        """Comes before new work is written, which a load that was put off would replace."""
        if self._has_put_off:
            flash.remove(flash.PUT_OFF)
            self._has_put_off = False

    def _clear_the_way(self, path: str) -> None:
        self.slots_revision += self.unread.move_away(path)
