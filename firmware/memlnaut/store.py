"""Owns the mapping that is playing, and sees to it that no work is lost.

The autosave file holds whatever is newer than the last slot, and the board starts from it if it is
there. Each file is replaced by one rename, and the steps are ordered so that a power cut or Ctrl-C
between any two leaves the old mapping or the new one.
"""

import os

import nisps
from micropython import const

from . import flash, mappings
from .settings import Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .notices import Notices

_NEVER = const(-1)


class Store:
    def __init__(self, notices: "Notices") -> None:
        self.visits = 0  # counts slow uses of the flash
        self.on_slots_changed: Callable[[], None] | None = None
        self._notices = notices
        self._stuck: list[str] = []  # unreadable files that could not be moved out of the way yet
        self.settings: Settings = self._read_at_boot(flash.SETTINGS, Settings.read) or Settings()
        mapper = self._read_at_boot(flash.AUTOSAVE, mappings.read)
        unsaved = mapper is not None
        if mapper is None and self.settings.slot:
            mapper = self._read_at_boot(flash.slot_path(self.settings.slot), mappings.read)
        if mapper is None:
            mapper = mappings.fresh()
            self.settings.slot = None
        self._name_slot(self.settings.slot)
        self.mapper: nisps.Mapper = mapper
        self._likes_kept = _NEVER if unsaved else mapper.likes_revision
        self._revision_on_flash = mapper.revision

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
        if self.needs_autosave:
            self._write(flash.AUTOSAVE, self.mapper)
            self._revision_on_flash = self.mapper.revision

    def save(self, name: str, replace: bool = False) -> None:
        self._write(self._claim(name, replace or name == self.settings.slot), self.mapper)
        self._start_from(name)
        self.mark_kept()

    def rescue(self) -> str | None:
        """Put unsaved work in a slot of its own, and return the name."""
        if not self.unsaved:
            return None
        name = flash.free_slot_name("unsaved-")
        self._write(flash.slot_path(name), self.mapper)
        self.mark_kept()
        return name

    def load(self, name: str) -> str | None:
        """This and the next two replace the mapping, and return what rescue() did."""
        path = self._existing(name)
        self.visits += 1
        try:
            mapper = mappings.read(path)
        except mappings.Unplayable as error:
            raise ValueError(f"Cannot play {name!r}: {error}")
        except ValueError as error:
            self._set_aside(path, error)
            if name == self.settings.slot:
                self._lose_slot()
            self._slots_changed()
            raise ValueError(f"The slot {name!r} is damaged, and has been set aside")
        rescued = self.rescue()
        self._switch(mapper, name)
        return rescued

    def install(self, path: str, name: str, replace: bool) -> str | None:
        self._claim(name, replace)
        mapper = mappings.read(path)
        rescued = self.rescue()
        self._write(self._claim(name, replace), mapper)
        self._switch(mapper, name)
        return rescued

    def start_afresh(self, mapper: "nisps.Mapper") -> str | None:
        rescued = self.rescue()
        self._write(flash.AUTOSAVE, mapper)
        self._switch(mapper, None)
        return rescued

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

    def _switch(self, mapper: "nisps.Mapper", name: str | None) -> None:
        self._revision_on_flash = _NEVER
        self._name_slot(None)  # the old slot must never be taken for the new mapping's own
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
            nisps.save(path, mapper)
        except (OSError, MemoryError) as error:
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
        self._notices.add(f"Cannot read {name}: {flash.explain(reason)}. {outcome}")

    def _clear_the_way(self, path: str) -> None:
        if path in self._stuck:
            if flash.exists(path):
                flash.set_aside(path)
            self._stuck.remove(path)
