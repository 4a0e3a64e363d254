"""Lends training the part of the arena that the mapper needs only to be taught. What was there
waits in a file."""

from micropython import const

from .. import flash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator
    from typing import Any

    from ..store import Store

_FILE = flash.ROOT + "/lent.part"
_BLOCK = const(1024)  # words, which halt play for one erase


class Loan:
    """It stands among the mapper's unfinished parts, all of which a gesture lays out first. So a
    gesture calls `recall`, and finds everything as it was."""

    def __init__(self, store: "Store", recall: "Callable[[], None]") -> None:
        self._mapper, self._recall = store.mapper, recall
        teaching = store.mapper.lesson.buffers() + store.mapper.snapshots.buffers()
        self._words: Any = store.arena.stretch_of(teaching) if store.arena else ()
        self._is_lent = False
        self._mapper.unfinished.append(self)

    def take(self) -> "Generator[bool, None, Any]":
        """Ends with the words."""
        with open(_FILE, "wb") as file:
            for at in range(0, len(self._words), _BLOCK):
                file.write(self._words[at : at + _BLOCK])
                yield True
        self._is_lent = len(self._words) > 0
        return self._words

    def lay_out(self) -> None:
        self._recall()
        if self._is_lent:
            with open(_FILE, "rb") as file:
                file.readinto(self._words)
            self._is_lent = False

    def give_back(self) -> None:
        self.lay_out()
        if self in self._mapper.unfinished:
            self._mapper.unfinished.remove(self)
        flash.remove(_FILE)
