"""Counts MIDI clocks: those that come in, or while there are none, its own."""

from time import ticks_add, ticks_diff, ticks_us

from micropython import const

from .notation import BEAT

_CLOCK = const(0xF8)
_START = const(0xFA)
_SONG_POSITION = const(0xF2)
_GONE_US = const(250_000)  # two clocks at 20 beats a minute


class Pulse:
    """`period_us` is from one clock to the next."""

    def __init__(self, beat_ms: int) -> None:
        self.set_beat(beat_ms)
        self.leader: object = None  # the port whose clock is followed
        self._due = 0
        self._place = 0  # in the beat, of the next clock to be taken
        self._last = self._beat_began = ticks_us()
        self._since_beat = 0

    def set_beat(self, beat_ms: int) -> None:
        self.period_us = beat_ms * 1000 // BEAT

    def hear(self, port: object, status: int, data: int) -> None:
        if self.leader is not None and port is not self.leader:
            return
        if status == _CLOCK:
            self._last = ticks_us()
            self._time_it(self.leader is None)
            self.leader = port
            self._due += 1
        elif status == _START or status == _SONG_POSITION:
            self._due, self._place = 0, 0 if status == _START else data % 4 * 6

    def begin(self) -> None:
        """With no clock to follow, a beat starts now."""
        if self.leader is None:
            self._due, self._place, self._last = 1, 0, ticks_us()

    def take(self) -> int:
        """The place in its beat of a clock that has come, or -1."""
        waited = ticks_diff(ticks_us(), self._last)
        if self.leader is not None and waited > _GONE_US:
            self.leader, self._last = None, ticks_us()
        elif self.leader is None and not self._due and not 0 <= waited < self.period_us:
            # After a stall it goes on from now, and does not rush to catch up.
            late = not 0 <= waited < 3 * self.period_us
            self._last = ticks_us() if late else ticks_add(self._last, self.period_us)
            self._due = 1
        if not self._due:
            return -1
        self._due -= 1
        self._place = (self._place + 1) % BEAT
        return (self._place - 1) % BEAT

    def _time_it(self, is_first: bool) -> None:
        # Over a whole beat, as each clock is seen only at a tick.
        self._since_beat = 0 if is_first else self._since_beat + 1
        if self._since_beat == BEAT:
            self.period_us = max(4_200, ticks_diff(self._last, self._beat_began) // BEAT)
            self._since_beat = 0
        if not self._since_beat:
            self._beat_began = self._last
