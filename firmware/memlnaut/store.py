"""Owns the mapping that is playing, and sees to it that no work is lost.

The autosave file holds whatever is newer than the last slot, and the board starts from it if it is
there. Each file is replaced by one rename, and the steps are ordered so that a power cut or Ctrl-C
between any two leaves the old mapping or the new one.
"""

import os

import nisps
from micropython import const

from . import flash, mappings
from .heap import packed
from .settings import Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .notices import Notices

_NEVER = const(-1)
_NO_MAPPER: "Any" = None  # only in the middle of a load


class Store:
    def __init__(self, notices: "Notices") -> None:
        self.visits = 0  # counts slow uses of the flash
        self.generation = 0  # counts the mappers that have played
        self.on_slots_changed: Callable[[], None] | None = None
        self._notices = notices
        self._stuck: list[str] = []  # unreadable files that could not be moved out of the way yet
        self.settings: Settings = self._read_at_boot(flash.SETTINGS, Settings.read) or Settings()
        self.mapper: nisps.Mapper = _NO_MAPPER
        self.recover()

    def recover(self) -> None:
        """If there is no mapper, as at boot, take the newest from the flash.

        After a MemoryError there is still none, and only a restart will help.
        """
        if self.mapper:
            return
        self.visits += 1
        mapper = self._read_at_boot(flash.AUTOSAVE, mappings.read)
        unsaved = mapper is not None
        slot = self.settings.slot
        if mapper is None and slot:
            mapper = self._read_at_boot(flash.slot_path(slot), mappings.read)
        if mapper is None:
            mapper, slot = mappings.fresh(), None
        self._name_slot(slot)
        self._likes_kept = _NEVER if unsaved else mapper.likes_revision
        self._revision_on_flash = mapper.revision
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
            self._revision_on_flash = self.mapper.revision

    def save(self, name: str, replace: bool = False) -> None:
        self._write(self._claim(name, replace or name == self.settings.slot), self.mapper)
        self._start_from(name)
        self.mark_kept()

    def rescue(self, spoken_for: str | None = None) -> str | None:
        """Put unsaved work in a slot of its own, and return the name."""
        if not self.unsaved:
            return None
        name = flash.free_slot_name("unsaved-")
        if flash.slot_path(name) == spoken_for:  # a push into the very same name
            name += "b"
        self._write(flash.slot_path(name), self.mapper)
        self.mark_kept()
        return name

    def load(self, name: str) -> str | None:
        """This and the next two replace the mapping, and return what rescue() did."""
        path = self._existing(name)
        try:
            return self._replace(lambda: mappings.read(path), name)
        except mappings.Unplayable as error:
            raise ValueError(f"Cannot play {name!r}: {error}")
        except ValueError as error:
            self._set_aside(path, error)
            if name == self.settings.slot:
                self._lose_slot()
            self._slots_changed()
            raise ValueError(f"The slot {name!r} is damaged, and has been set aside")

    def install(self, path: str, name: str, replace: bool) -> str | None:
        return self._replace(lambda: mappings.read(path), name, self._claim(name, replace))

    def start_afresh(self, inputs: object, outputs: object, seed: int) -> str | None:
        return self._replace(lambda: mappings.fresh(inputs, outputs, seed), None, flash.AUTOSAVE)

    def delete(self, name: str) -> None:
        path = self._existing(name)
        if name == self.settings.slot:
            self._lose_slot()
        os.remove(path)
        self._slots_changed()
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
        self, make: "Callable[[], nisps.Mapper]", name: str | None, path: str | None = None
    ) -> str | None:
        """Play what `make` returns, after writing it to `path` if there is one."""
        self.visits += 1
        mapper = mappings.if_it_fits(make)
        rescued = self.rescue(path)
        try:
            if mapper is None:  # there may be room for one, if not for two
                if not path:  # a slot is then read as at boot, after a restart if need be
                    self.mapper = _NO_MAPPER
                    self._start_from(name)
                    return rescued
                self.autosave()
                self.mapper = _NO_MAPPER  # on MicroPython, `del` would leave it reachable
                mapper = mappings.if_it_fits(make)
                if mapper is None:
                    raise mappings.Unplayable("the mapping does not fit in this board's memory")
            if path:
                self._write(path, mapper)
            self._switch(mapper, name)
        finally:
            mapper = None
            self.recover()
        return rescued

    def _switch(self, mapper: "nisps.Mapper", name: str | None) -> None:
        self._revision_on_flash = _NEVER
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
        self._revision_on_flash = _NEVER
        self._name_slot(name)
        self.write_settings()
        if name:
            self._clear_the_way(flash.AUTOSAVE)
            flash.remove(flash.AUTOSAVE)
        if self.mapper:
            self._revision_on_flash = self.mapper.revision

    def _lose_slot(self) -> None:
        self._likes_kept = self._revision_on_flash = _NEVER
        self._name_slot(None)

    def _name_slot(self, name: str | None) -> None:
        self.settings.slot = name
        self.slot_title = (name or "").encode()  # which the screen can show without allocating

    def _existing(self, name: str) -> str:
        path = flash.slot_path(name)
        if not flash.exists(path):
            raise ValueError(f"There is no slot {name!r}: slots() lists them")
        return path

    def _claim(self, name: str, replace: bool) -> str:
        path = flash.slot_path(name)
        if not replace and flash.exists(path):
            raise ValueError(f"The slot {name!r} holds another mapping: add replace=True")
        return path

    def _write(self, path: str, mapper: "nisps.Mapper") -> None:
        self.visits += 1
        try:
            self._clear_the_way(path)
            if path != flash.AUTOSAVE and not flash.exists(flash.SLOTS):
                os.mkdir(flash.SLOTS)
            packed(nisps.save, path, mapper)
        except (OSError, MemoryError, ValueError) as error:
            raise OSError("Cannot save the mapping: " + flash.explain(error))
        if path != flash.AUTOSAVE:
            self._slots_changed()

    def _slots_changed(self) -> None:
        if self.on_slots_changed:
            self.on_slots_changed()

    def _read_at_boot(self, path: str, read: "Callable[[str], Any]") -> "Any":
        try:
            return read(path) if flash.exists(path) else None
        except Exception as error:  # whatever is wrong with a file, the instrument must start
            if self.generation and isinstance(error, MemoryError):
                raise  # it may well fit in the fresh heap of a restart
            whole = isinstance(error, (MemoryError, mappings.Unplayable))
            if whole and path != flash.AUTOSAVE:  # nothing will overwrite it unasked
                self._notices.add(f"Cannot play {path}: {flash.explain(error)}")
            else:
                self._set_aside(path, error)
            return None

    def _set_aside(self, path: str, reason: Exception) -> None:
        self._stuck.append(path)
        try:
            outcome = "It is kept as " + flash.set_aside(path)[len(flash.ROOT) :]
            self._stuck.remove(path)
        except OSError:
            outcome = "It is left as it is"
        name = path[len(flash.ROOT) :]
        why = flash.explain(reason).replace(f"cannot load {path}: ", "")
        self._notices.add(f"Cannot read {name}: {why}. {outcome}")

    def _clear_the_way(self, path: str) -> None:
        if path in self._stuck:
            if flash.exists(path):
                flash.set_aside(path)
            self._stuck.remove(path)
