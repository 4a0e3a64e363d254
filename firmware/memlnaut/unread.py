"""Looks after files that could not be read, so that none is lost or wrongly called damaged."""

import os

from . import flash, journal, slots

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .notices import Notices

_REWRITTEN = (flash.AUTOSAVE, flash.SETTINGS, flash.JOURNAL)  # no slot is overwritten unasked


class UnreadFiles:
    def __init__(self, notices: "Notices") -> None:
        self._notices = notices
        self._in_the_way: dict[str, bool] = {}  # for each path, whether the file is damaged
        self._journal_of: str | None = None  # the unread file that the journal adds to

    def note(self, path: str, error: Exception, damaged: bool) -> None:
        """A damaged file is set aside. Any other stays, to be tried again at the next boot."""
        outcome = "It is left as it is"
        if damaged or path in _REWRITTEN:
            self._in_the_way[path] = damaged
        if damaged:
            try:
                outcome = "It is kept as " + _shown(flash.set_aside(path, ".damaged"))
                del self._in_the_way[path]
            except OSError:
                pass
        why = flash.explain(error).replace(f"cannot load {path}: ", "")
        self._notices.add(f"Cannot read {_shown(path)}: {why}. {outcome}")

    def blocks(self, path: str) -> bool:
        return path in self._in_the_way

    def leave_journal_to(self, path: str, damaged: bool) -> None:
        """The journal adds to a file that was not read, and so it goes where that goes."""
        if damaged:
            self.note(flash.JOURNAL, ValueError("it adds to that file"), True)
        else:
            self._journal_of = path

    def move_journal_away(self) -> None:
        """Comes before the journal is cleared."""
        self.move_away(flash.JOURNAL)
        if self._journal_of and flash.exists(flash.JOURNAL):
            journal.remove(self._journal_of + flash.BESIDE)
            os.rename(flash.JOURNAL, self._journal_of + flash.BESIDE)
        self._journal_of = None

    def move_away(self, path: str) -> bool:
        """Comes before `path` is replaced or removed. True if the file there became a slot."""
        if path not in self._in_the_way:
            return False
        damaged, became_slot = self._in_the_way[path], False
        if flash.exists(path):
            if damaged or path != flash.AUTOSAVE:
                kept = _shown(flash.set_aside(path, ".damaged" if damaged else ".bak"))
            else:
                name, became_slot = slots.free_name("unread-"), True
                flash.make_folder(flash.SLOTS)
                os.rename(path, slots.path_of(name))
                if self._journal_of == path:
                    self._journal_of = slots.path_of(name)
                    self.move_journal_away()
                kept = f"the copy {name!r}"
            self._notices.add(f"The old {_shown(path)} is kept as {kept}")
        del self._in_the_way[path]
        return became_slot


def _shown(path: str) -> str:
    return path[len(flash.ROOT) :]
