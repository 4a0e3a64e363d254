"""Cuts the inputs' movement into takes: each runs from one pause to the next."""

from array import array
from time import ticks_add, ticks_diff, ticks_ms

import micropython
from micropython import const
from nisps.kernels.words import copy, zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import ptr32

MOST_FRAMES = const(64)
_MOVED = const(1_300)  # 2% of the travel, over which it is not jitter
_SMALLEST = const(9_800)  # 15%, under which it is no gesture
_LONGEST_MS = const(10_000)  # over which it is only playing


class Strokes:
    """After `poll` has given a count, `levels` has so many frames until it is next called."""

    def __init__(self, channels: int, pause_ms: int, position: "array[int]") -> None:
        self.channels, self._pause_ms = channels, pause_ms
        self.levels = zeros("i", MOST_FRAMES * channels)
        self._anchor = array("i", position)  # where it last moved to
        self.is_moving = False
        self._count = self._moving_count = self._period = self._wait = 0
        self._began_at = self._moved_at = ticks_ms()

    def poll(self, position: "array[int]") -> int:
        if _distance(position, self._anchor, self.channels) > _MOVED:
            self._moved_at = ticks_ms()
            if not self.is_moving:
                self.is_moving, self._began_at = True, self._moved_at
                self._count, self._period = 0, 1
                self._add(self._anchor)
                self._wait = 0
            copy(self._anchor, 0, position, 0, self.channels)
            self._moving_count = self._count + 1
        if not self.is_moving:
            return 0
        self._wait -= 1
        # Once there is a frame of where it stopped, a short pause adds little.
        if self._wait <= 0 and self._count < self._moving_count + 4:
            self._add(position)
        return (
            self._end(position) if ticks_diff(ticks_ms(), self._moved_at) >= self._pause_ms else 0
        )

    def cut_short(self) -> None:
        """The next `poll` ends the take, as if the pause had come."""
        if ticks_diff(ticks_ms(), self._moved_at) < self._pause_ms:
            self._moved_at = ticks_add(ticks_ms(), -self._pause_ms)

    def start_from(self, position: "array[int]") -> None:
        """The way there is no part of a take."""
        copy(self._anchor, 0, position, 0, self.channels)
        self.is_moving = False

    def _add(self, position: "array[int]") -> None:
        copy(self.levels, self._count * self.channels, position, 0, self.channels)
        self._count += 1
        if self._count == MOST_FRAMES:
            _halve(self.levels, self.channels)
            self._count, self._moving_count = MOST_FRAMES // 2, self._moving_count + 1 >> 1
            self._period = min(2 * self._period, 64)
        self._wait = self._period

    def _end(self, position: "array[int]") -> int:
        self.is_moving, count = False, min(self._moving_count, self._count + 1)
        copy(self.levels, (count - 1) * self.channels, position, 0, self.channels)
        if ticks_diff(self._moved_at, self._began_at) > _LONGEST_MS:
            return 0
        return count if _extent(self.levels, count, self.channels) >= _SMALLEST else 0


@micropython.viper
def _distance(a: ptr32, b: ptr32, count: int) -> int:
    most = 0
    for at in range(count):
        apart = a[at] - b[at] if a[at] > b[at] else b[at] - a[at]
        most = apart if apart > most else most
    return most


@micropython.viper
def _halve(levels: ptr32, channels: int) -> int:
    for frame in range(1, MOST_FRAMES // 2):
        for channel in range(channels):
            levels[frame * channels + channel] = levels[2 * frame * channels + channel]
    return 0


@micropython.viper
def _extent(levels: ptr32, count: int, channels: int) -> int:
    most = 0
    for channel in range(channels):
        low = high = levels[channel]
        for frame in range(count):
            level = levels[frame * channels + channel]
            low = level if level < low else low
            high = level if level > high else high
        most = high - low if high - low > most else most
    return most
