"""Owns the mapping that is playing, and sees to it that no work is lost.

The board starts from the autosave file if there is one, or else from the last slot, and adds the
journal's gestures. Each file is replaced by one rename, and the steps are ordered so that a power
cut or Ctrl-C between any two leaves the old mapping or the new one.
"""

import os

from micropython import const
from nisps import Mapper, save

from . import flash, journal, slots
from .heap import IS_ROOMY, Borrowed, Packed, borrow
from .journal import Journal
from .unread import UnreadFiles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .arena import Arena
    from .notices import Notices
    from .routes import Rig

_NEVER = const(-1)
_NOTHING: "Any" = None  # only in the middle of a load


class Store:
    """It has no mapper until `recover` is called."""

    company: "Any" = None  # in_time/company.py's, once a song has had gestures or phrases
    sound: "Any" = None  # sound/player.py's, once one has had an engine or has listened

    def __init__(self, notices: "Notices") -> None:
        self.visits = 0  # counts slow uses of the flash
        self.generation = 0  # counts the mappers that have played
        self.changes = 0  # counts those, and changes to the rig or the settings
        self.slots_revision = 0  # counts changes to the list of slots
        self.arena = new_arena()
        self.mapper: Mapper = _NOTHING
        self.rig: Rig = _NOTHING
        self.journal = Journal()
        self.replaced: str | None = None  # the copy that the last save made of a slot's likes
        self.notices = notices
        self.unread = UnreadFiles(notices)
        self.has_put_off = False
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
        self.name_slot(found.slot)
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

    def mark_unsaved(self) -> None:
        self._likes_kept = _NEVER
        self._outdate_flash()

    def autosave(self) -> None:
        if self.mapper and self.needs_autosave:
            self.write(flash.AUTOSAVE, self.mapper)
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
        path = slots.claim(name, replace or name == self.settings.slot)
        metadata = self.mapper.metadata
        self.mapper.metadata = self.with_own_rig()
        try:
            self.write(path, self.mapper)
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

    def edit(self, change: str, *arguments: object) -> None:
        """Makes one of editing.py's changes. For a Pico, each module goes before the next."""
        self.take_rig(*getattr(borrow("editing"), change)(self, *arguments))

    def take_rig(self, stored: "dict[str, Any]", names: "dict[str, Any] | None" = None) -> None:
        """Checks it whole, plays it, and saves it at once. It is the instrument's, unless the
        mapping has its own or is given `names`."""
        borrow("rig_checks").check(stored)
        if names is None and stored == self.rig.stored:
            return
        with Packed():
            rig = borrow("rig_building").build(stored, self.mapper, self.rig)
        is_own = names is not None or "rig" in self.mapper.metadata
        self.changes += 1
        if is_own:
            self.mark_unsaved()
            rig.stored["edited"] = True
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
                self.write(slots.path_of(name), self.mapper)
            self.mark_kept()
        return name

    def adopt(self, path: str, name: str) -> str | None:
        """Makes a file a slot, and does not play it. Gives the copy made of the old one."""
        slot, kept = slots.path_of(name), None
        self.visits += 1
        self.slots_revision += 1
        flash.make_folder(flash.SLOTS)
        self.clear_the_way(slot)
        if flash.exists(slot):
            if name == self.settings.slot:
                self.lose_slot()
                self.autosave()
                self.write_settings()
            kept = borrow("copies").keep(slot)
        os.rename(path, slot)
        return kept

    def delete(self, name: str) -> None:
        path = slots.existing(name)
        if name == self.settings.slot:
            self.lose_slot()
            try:
                self.autosave()  # first, as the journal may add to this slot
            except OSError:  # the flash is full, and this makes room
                pass
        os.remove(path)
        journal.remove(path + flash.BESIDE)
        self.slots_revision += 1
        if not self.settings.slot:
            self.autosave()
        if flash.exists(flash.PARTS):
            borrow("parts").sweep(self.mapper.metadata)

    def write_settings(self) -> None:
        self.visits += 1
        try:
            self.clear_the_way(flash.SETTINGS)
            self.settings.write()
        except OSError as error:
            raise OSError("Settings not saved: " + flash.explain(error))

    def _restart_journal(self, base: str) -> None:
        try:
            self.unread.move_journal_away()
            self.journal.restart(self.mapper, journal.checksum_of(base))
        except OSError as error:
            raise OSError("Cannot clear the journal: " + flash.explain(error))
        self._revision_on_flash = self.mapper.revision

    def switch(self, mapper: Mapper, rig: "Rig", name: str | None) -> None:
        self._outdate_flash()
        self.name_slot(None)  # the old slot must never be taken for the new mapping's own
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
        self.name_slot(name)
        self.write_settings()
        if name:
            self.clear_the_way(flash.AUTOSAVE)
            flash.remove(flash.AUTOSAVE)
        self._restart_journal(slots.path_of(name) if name else flash.AUTOSAVE)

    def _outdate_flash(self) -> None:
        """Until the mapping has been written whole, no file holds it and no journal can."""
        self._revision_on_flash = _NEVER
        self.journal.base = None

    def lose_slot(self) -> None:
        self.mark_unsaved()
        self.name_slot(None)

    def name_slot(self, name: str | None) -> None:
        self.settings.slot = name
        self.slot_title = (name or "").encode()  # which the screen can show without allocating

    def _slot_path(self) -> str | None:
        return slots.path_of(self.settings.slot) if self.settings.slot else None

    def write(self, path: str, mapper: Mapper) -> None:
        self.visits += 1
        try:
            self._call_off()
            self.clear_the_way(path)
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
        if self.has_put_off:
            flash.remove(flash.PUT_OFF)
            self.has_put_off = False

    def clear_the_way(self, path: str) -> None:
        self.slots_revision += self.unread.move_away(path)


def new_arena() -> "Arena | None":
    """A Pico's buffers are small, and it has no heap to set aside."""
    try:
        if IS_ROOMY:
            from .arena import Arena

            return Arena(flash.exists(flash.PARTS))
    except MemoryError:
        pass
    return None
