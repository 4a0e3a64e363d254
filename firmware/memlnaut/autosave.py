"""Decides when to save. Writing flash halts the chip, so during play only the journal is written,
and the whole mapping waits for a pause."""

from array import array
from time import ticks_diff, ticks_ms

from micropython import const

from .settings import MAX_INPUTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .notices import Notices
    from .store import Store

_LOOK_MS = const(100)
_IDLE_MS = const(5_000)
_SPACING_MS = const(30_000)
_GESTURE_MS = const(3_000)  # so that a burst of gestures is written as one
_MOVEMENT = const(2_600)  # 4% of the range, so that a sensor's jitter still counts as rest


class Autosave:
    def __init__(self, store: "Store", notices: "Notices") -> None:
        self._store = store
        self._notices = notices
        self._looked_at = ticks_ms()
        self._wait_ms = _IDLE_MS  # a countdown, as a deadline would not survive the clock's wrap
        self._revision = store.mapper.revision
        self._resting_at = array("i", bytes(4 * MAX_INPUTS))
        self._gesture_ms = _GESTURE_MS
        self._whole = self._failing = False

    def is_due(self) -> bool:
        elapsed = ticks_diff(ticks_ms(), self._looked_at)
        return not 0 <= elapsed < _LOOK_MS and self._look(abs(elapsed))

    def catch_up(self) -> None:
        """Writes every gesture now, for when there are no ticks to do it."""
        store, self._whole = self._store, False
        while store.journal.is_behind(store.mapper) and self.save():
            pass

    def save(self) -> bool:
        saved = False
        try:
            if self._whole:
                self._store.autosave()
            else:
                self._store.write_journal()
            saved, self._failing = True, False
        except OSError as error:
            if not self._failing:
                self._notices.add(str(error))
            self._failing, self._gesture_ms = True, _SPACING_MS
        except MemoryError:
            pass  # with none even to say so, the heap is locked: the next look tries again
        self._looked_at = ticks_ms()
        return saved

    def _look(self, elapsed: int) -> bool:
        store = self._store
        self._looked_at = ticks_ms()
        self._wait_ms = max(_IDLE_MS if self._played() else 0, self._wait_ms - elapsed)
        self._whole = not self._wait_ms and store.needs_autosave
        if self._whole:
            self._wait_ms = _SPACING_MS
        elif store.journal.is_behind(store.mapper):
            self._gesture_ms = max(0, self._gesture_ms - elapsed)
        else:
            self._gesture_ms = _GESTURE_MS
        return self._whole or not self._gesture_ms

    def _played(self) -> bool:
        mapper = self._store.mapper
        played = mapper.revision != self._revision
        self._revision = mapper.revision
        for axis in range(mapper.inputs):
            if abs(mapper.position_levels[axis] - self._resting_at[axis]) > _MOVEMENT:
                self._resting_at[axis] = mapper.position_levels[axis]
                played = True
        return played
