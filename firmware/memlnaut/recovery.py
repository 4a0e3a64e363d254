"""Finds what to play at boot: the autosave file if there is one, or else the last slot, with the
journal's gestures added. Whatever is wrong with a file, the instrument must start."""

import board
from nisps import DamagedFile, kernels, load
from nisps.kernels.on_demand import fetch_compiler

from . import flash, journal, mappings, slots, vetting
from .heap import Borrowed, Packed, borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nisps import Mapper

    from .arena import Arena
    from .settings import Settings
    from .unread import UnreadFiles


class Recovery:
    """`revision` is the mapper's as its file has it, before the journal."""

    def __init__(self, settings: "Settings", unread: "UnreadFiles", arena: "Arena | None") -> None:
        self._settings, self._unread = settings, unread
        self.slot, base = settings.slot, journal.NO_FILE
        self.journal, adds_to, all_read = journal.Journal(), self._journal_opening(), True
        mapper = None
        for path in (flash.AUTOSAVE, slots.path_of(self.slot)) if self.slot else (flash.AUTOSAVE,):
            try:
                if flash.exists(path):
                    with _room_in(arena):
                        mapper = mappings.fit(load(*vetting.to_load(path)), arena)
                    if not mappings.has_headroom(mapper, False):
                        raise MemoryError
                    self._take(mapper)
                    base = journal.checksum_of(path)
                    break
            except Exception as error:
                mapper, damaged = None, isinstance(error, DamagedFile)
                unread.note(path, error, damaged)
                if adds_to[0] and all_read:
                    unread.leave_journal_to(path, damaged)
                all_read = False
        self.unsaved = mapper is not None and path == flash.AUTOSAVE
        if mapper is None:
            sizes = adds_to[1:] if adds_to[0] == base and all_read else ()
            self.slot = None
            with _room_in(arena):
                mapper = mappings.fit(mappings.fresh(mappings.sizes(*sizes)), arena)
            if "engine" in getattr(board, "AUDIO", ()) and "fpu" in kernels.available():
                mapper.metadata["engine"] = {"name": board.AUDIO["engine"]}
            self._take(mapper)
        if all_read and adds_to[0]:
            all_read = self._replay(base)
        self.journal.begin(self.mapper, base)
        if not all_read or unread.blocks(flash.JOURNAL):
            self.journal.base = None  # the next boot might not start from the same file

    def _take(self, mapper: "Mapper") -> None:
        stored = mapper.metadata.get("rig", self._settings.rig)
        borrow("rig_checks").check(stored)
        self.rig = borrow("rig_building").build(stored, mapper)
        self.mapper, self.revision = mapper, mapper.revision

    def _replay(self, base: bytes) -> bool:
        try:
            with Borrowed():
                from .replay import replay

            self.unsaved = replay(self.journal, self.mapper, base) or self.unsaved
        except Exception as error:
            self._unread.note(flash.JOURNAL, error, isinstance(error, ValueError))
            self.unsaved = True
            return False
        return True

    def _journal_opening(self) -> "tuple[bytes | None, int, int]":
        try:
            if flash.exists(flash.JOURNAL + "/0"):
                with Borrowed():  # and again later, as a Pico needs the room in between
                    from .replay import opening

                return opening()
        except Exception as error:
            self._unread.note(flash.JOURNAL, error, isinstance(error, DamagedFile))
        return None, 0, 0


def _room_in(arena: "Arena | None") -> Packed:
    fetch_compiler()
    if arena:
        arena.empty()
    return Packed(arena)
