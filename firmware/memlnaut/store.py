"""Owns the mapping that is playing, and sees to it that no work is lost.

The board starts from the autosave file if there is one, or else from the last slot, and adds the
journal's gestures. Each file is replaced by one rename, and the steps are ordered so that a power
cut or Ctrl-C between any two leaves the old mapping or the new one.
"""

import json
import os

from micropython import const
from nisps import DamagedFile, Mapper, load, save

from . import copies, flash, journal, mappings, slots
from .heap import Borrowed, Packed
from .journal import Journal
from .settings import Settings
from .unread import UnreadFiles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .notices import Notices

_NEVER = const(-1)
_FILE_ROOM = const(2_400)  # kept in one piece while a mapper is built, for two open files after
_NO_MAPPER: "Any" = None  # only in the middle of a load


class Store:
    """It has no mapper until `recover` is called."""

    def __init__(self, notices: "Notices") -> None:
        self.visits = 0  # counts slow uses of the flash
        self.generation = 0  # counts the mappers that have played
        self.slots_revision = 0  # counts changes to the list of slots
        self.mapper: Mapper = _NO_MAPPER
        self.settings = Settings()
        self.journal = Journal()
        self.replaced: str | None = None  # the copy that the last save made of a slot's likes
        self._has_put_off = False
        self._notices = notices
        self._unread = UnreadFiles(notices)
        try:
            if flash.exists(flash.SETTINGS):
                self.settings = Settings.read(flash.SETTINGS)
        except Exception as error:
            self._unread.note(flash.SETTINGS, error, isinstance(error, ValueError))

    def recover(self) -> None:
        """If there is no mapper, as at boot, take the newest from the flash."""
        if self.mapper:
            return
        self.visits += 1
        slot, mapper, base = self.settings.slot, None, journal.NO_FILE
        self.journal, adds_to, all_read = Journal(), self._journal_opening(), True
        for path in (flash.AUTOSAVE, slots.path_of(slot)) if slot else (flash.AUTOSAVE,):
            try:
                if flash.exists(path):
                    mapper = mappings.fit(load(path, mappings.capacity()))
                    base = journal.checksum_of(path)
                    break
            except Exception as error:  # whatever is wrong with a file, the instrument must start
                mapper, damaged = None, isinstance(error, DamagedFile)
                self._unread.note(path, error, damaged)
                if adds_to[0] and all_read:
                    self._unread.leave_journal_to(path, damaged)
                all_read = False
        unsaved = mapper is not None and path == flash.AUTOSAVE
        if mapper is None:
            sizes = adds_to[1:] if adds_to[0] == base and all_read else ()
            mapper, slot = mappings.fit(mappings.fresh(*sizes)), None
        revision = mapper.revision
        try:
            if all_read and adds_to[0]:
                with Borrowed():
                    from .replay import replay

                    unsaved = replay(self.journal, mapper, base) or unsaved
        except Exception as error:
            damaged = isinstance(error, ValueError)
            self._unread.note(flash.JOURNAL, error, damaged)
            unsaved, all_read = True, False
        self.journal.begin(mapper, base)
        if not all_read or self._unread.blocks(flash.JOURNAL):
            self.journal.base = None  # the next boot might not start from the same file
        self._name_slot(slot)
        self._likes_kept = _NEVER if unsaved else mapper.likes_revision
        self._revision_on_flash = revision
        self.generation += 1
        self.mapper = mapper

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
        self._write(self._claim(name, replace or name == self.settings.slot), self.mapper)
        self._start_from(name)
        self.mark_kept()

    def rescue(self, spoken_for: str | None = None) -> str | None:
        """Put unsaved work in a copy, and return its name."""
        name = None
        if self.unsaved:
            self.visits += 1
            # A slot that is about to be replaced cannot be counted on.
            own = self._slot_path()
            if copies.is_worth_keeping(self.mapper, None if own == spoken_for else own):
                name = slots.free_name("unsaved-", spoken_for)
                self._write(slots.path_of(name), self.mapper)
            self.mark_kept()
        return name

    def load(self, name: str) -> str | None:
        """This and the next two replace the mapping, and return what rescue() did."""
        path = self._existing(name)
        try:
            return self._replace(load, (path, mappings.capacity()), name, None)
        except mappings.NoRoom:
            raise
        except mappings.Unplayable as error:
            raise ValueError(f"Cannot play {name!r}: {error}")
        except DamagedFile as error:
            self._unread.note(path, error, True)
            if name == self.settings.slot:
                self._lose_slot()
            self.slots_revision += 1
            raise ValueError(f"The slot {name!r} is damaged, and has been set aside")

    def install(self, path: str, name: str, replace: bool) -> str | None:
        return self._replace(load, (path, mappings.capacity()), name, self._claim(name, replace))

    def put_off(self, name: str, upload: str | None = None) -> None:
        """After NoRoom, leave that load or install to the next boot, whose heap is whole."""
        for path in (flash.AUTOSAVE, flash.SETTINGS, slots.path_of(name)):
            self._clear_the_way(path)  # that boot will not know which files were not read
        self._unread.move_journal_away()
        self._has_put_off = True
        with open(flash.PUT_OFF, "w") as file:
            json.dump([name, upload], file)

    def take_up(self) -> None:
        """Comes before `recover`, at boot. An upload is removed only if it now plays."""
        try:
            if not flash.exists(flash.PUT_OFF):
                return
            with open(flash.PUT_OFF) as file:
                text = file.read()
            os.remove(flash.PUT_OFF)  # first, so that it is tried once
            name, upload = json.loads(text)
            slot = slots.path_of(name)
            self._replace(load, (upload or slot, mappings.capacity()), name, upload and slot)
            if upload:
                os.remove(upload)
        except Exception as error:  # whatever is wrong, the instrument must start
            self._notices.add(flash.explain(error))

    def start_afresh(
        self, inputs: object, outputs: object, hidden: object, seed: int
    ) -> str | None:
        return self._replace(mappings.fresh, (inputs, outputs, hidden, seed), None, flash.AUTOSAVE)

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

    def _replace(
        self, make: "Callable[..., Any]", arguments: tuple, name: str | None, path: str | None
    ) -> str | None:
        """Play what `make` returns, after writing it to `path` if there is one.

        A failure may leave no mapper, until `recover` brings the old one back from the flash.
        """
        self.visits += 1
        rescued = None
        held: list[bytearray] = []
        while True:
            try:
                with Packed():
                    held.append(bytearray(_FILE_ROOM))
                    mapper = mappings.fit(make(*arguments))
                held.clear()
                if mappings.has_headroom(not self.generation):
                    break
            except MemoryError:
                held.clear()
            mapper = _NO_MAPPER  # on MicroPython, `del` would leave it reachable
            if not self.mapper:
                refusal = mappings.NoRoom(
                    f"Cannot play {name!r}: it does not fit in this board's memory"
                    if name
                    else "The mapping does not fit in this board's memory"
                )
                refusal.rescued = rescued
                raise refusal
            rescued = self.rescue(path)  # there may be room for one, if not for two
            self.autosave()
            self.mapper = _NO_MAPPER
        if self.mapper:
            rescued = self.rescue(path)
        revision = mapper.revision
        if path:
            self._write(path, mapper)
        elif name:
            self._add_gestures_beside(slots.path_of(name), mapper)
        self._switch(mapper, name)
        if mapper.revision != revision and not path:
            self._likes_kept = _NEVER
            self._outdate_flash()
        return rescued

    def _add_gestures_beside(self, path: str, mapper: Mapper) -> None:
        try:
            if flash.exists(path + flash.BESIDE):
                from .replay import replay

                replay(Journal(), mapper, journal.checksum_of(path), path + flash.BESIDE)
        except ValueError as error:
            self._unread.note(path + flash.BESIDE, error, True)

    def _journal_opening(self) -> "tuple[bytes | None, int, int]":
        try:
            if flash.exists(flash.JOURNAL + "/0"):
                with Borrowed():
                    from .replay import opening

                    return opening()
        except Exception as error:
            self._unread.note(flash.JOURNAL, error, isinstance(error, DamagedFile))
        return None, 0, 0

    def _restart_journal(self, base: str) -> None:
        try:
            self._unread.move_journal_away()
            self.journal.restart(self.mapper, journal.checksum_of(base))
        except OSError as error:
            raise OSError("Cannot clear the journal: " + flash.explain(error))
        self._revision_on_flash = self.mapper.revision

    def _switch(self, mapper: Mapper, name: str | None) -> None:
        self._outdate_flash()
        self._name_slot(None)  # the old slot must never be taken for the new mapping's own
        self.generation += 1
        self.mapper = mapper
        self.mark_kept()
        try:
            self._start_from(name)
        except OSError as error:  # a full flash is no reason not to play
            self._notices.add(str(error))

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
                flash.make_slots_folder()
                self.replaced = copies.keep_before_replacing(path, mapper)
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
        self.slots_revision += self._unread.move_away(path)
