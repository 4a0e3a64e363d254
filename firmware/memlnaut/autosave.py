"""Decides when to autosave. Writing flash halts the chip, so it waits for a pause in play."""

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
_MOVEMENT = const(1_300)  # 2% of the range, so that a sensor's jitter still counts as rest


class Autosave:
    def __init__(self, store: "Store", notices: "Notices") -> None:
        self._store = store
        self._notices = notices
        self._looked_at = ticks_ms()
        self._wait_ms = _IDLE_MS  # a countdown, as a deadline would not survive the clock's wrap
        self._revision = store.mapper.revision
        self._resting_at = array("i", bytes(4 * MAX_INPUTS))
        self._failing = False

    def poll(self) -> None:
        elapsed = ticks_diff(ticks_ms(), self._looked_at)
        if 0 <= elapsed < _LOOK_MS:
            return
        self._looked_at = ticks_ms()
        self._wait_ms = max(_IDLE_MS if self._played() else 0, self._wait_ms - abs(elapsed))
        if not self._wait_ms and self._store.needs_autosave:
            self._wait_ms = _SPACING_MS
            self._save()

    def _save(self) -> None:
        try:
            self._store.autosave()
            self._failing = False
        except OSError as error:
            if not self._failing:
                self._notices.add(str(error))
            self._failing = True

    def _played(self) -> bool:
        mapper = self._store.mapper
        played = mapper.revision != self._revision
        self._revision = mapper.revision
        for axis in range(mapper.inputs):
            if abs(mapper.position_levels[axis] - self._resting_at[axis]) > _MOVEMENT:
                self._resting_at[axis] = mapper.position_levels[axis]
                played = True
        return played
