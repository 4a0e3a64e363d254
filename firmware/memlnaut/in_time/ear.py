"""Gathers the notes that come in into phrases, each of which ends in a silence."""

from time import ticks_diff, ticks_ms

from micropython import const
from nisps.kernels.words import copy, zeros

from .notation import BEAT, FINE, FIRST_LENGTH, tokens_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MOST_NOTES = const(96)
_SILENCE_MS = const(1_500)
_STUCK_MS = const(6_000)  # after which a note whose end was lost holds up no phrase
_CHORD_MS = const(35)
_HELD = const(-1)

# The words of a note.
_BEGAN = const(0)
_LASTED = const(1)
_PITCH = const(2)
_NOTE = const(3)


class Ear:
    """It has the latest phrase. `channel` counts from 0."""

    def __init__(self) -> None:
        self._notes = zeros("i", _NOTE * _MOST_NOTES)
        self.count = self.channel = self._held = 0
        self.velocity = 90
        self.is_open = False  # whether the phrase may go on
        self._heard_at: Any = ticks_ms()

    def note(self, channel: int, pitch: int, velocity: int) -> None:
        if not self.is_open:
            self.count, self._held, self.is_open = 0, 0, True
        if self.count == _MOST_NOTES:
            self.count -= 1
            self._held -= self._notes[_LASTED] == _HELD
            copy(self._notes, 0, self._notes, _NOTE, _NOTE * self.count)
        self.release(pitch)
        self.channel, self.velocity = channel, (3 * self.velocity + velocity + 2) // 4
        self._heard_at = self._notes[_NOTE * self.count + _BEGAN] = ticks_ms()
        self._notes[_NOTE * self.count + _LASTED] = _HELD
        self._notes[_NOTE * self.count + _PITCH] = pitch
        self.count += 1
        self._held += 1

    def has_ended(self, or_filled: bool) -> bool:
        """True once for each phrase."""
        waited = ticks_diff(ticks_ms(), self._heard_at)
        if self.is_open and (
            waited > (_STUCK_MS if self._held else _SILENCE_MS)
            or (or_filled and self.count > _MOST_NOTES - 16)
        ):
            self.is_open = False
            return True
        return False

    def period_us(self, standing: int) -> int:
        """Of a clock, if the phrase's usual note is a quaver, or twice or half that: whichever
        comes nearest to the standing one."""
        starts = [start for start, _, _ in self._timed()]
        gaps = sorted([b - a for a, b in zip(starts, starts[1:]) if b - a > _CHORD_MS])
        if len(gaps) < 3:
            return standing
        usual = [
            gap for gap in gaps if 4 * abs(gap - gaps[len(gaps) // 2]) <= gaps[len(gaps) // 2]
        ]
        period = 1000 * sum(usual) // (len(usual) * FIRST_LENGTH)
        while 7 * standing < 5 * period:
            period //= 2
        while 7 * period < 5 * standing:
            period *= 2
        return min(max(period, 100_000 // BEAT + 1), 3_000_000 // BEAT)

    def tokens(self, period_us: int) -> "list[Any]":
        notes, began = [], -_CHORD_MS - 1
        for start, end, pitch in self._timed():
            began = start if start - began > _CHORD_MS else began
            notes.append(
                (
                    began * 100 * FINE // (period_us // 10),
                    end * 100 * FINE // (period_us // 10),
                    pitch,
                )
            )
        return tokens_of(notes)

    def _timed(self) -> list[tuple[int, int, int]]:
        """Each note's start and end in ms, and its pitch."""
        found, notes = [], self._notes
        for at in range(0, _NOTE * self.count, _NOTE):
            start, lasted = ticks_diff(notes[at], notes[0]), notes[at + _LASTED]
            found.append((start, start + (250 if lasted == _HELD else lasted), notes[at + _PITCH]))
        return found

    def release(self, pitch: int) -> None:
        at = _NOTE * self.count
        while at and self._held:
            at -= _NOTE
            if self._notes[at + _PITCH] == pitch and self._notes[at + _LASTED] == _HELD:
                self._heard_at = ticks_ms()
                self._notes[at + _LASTED] = ticks_diff(self._heard_at, self._notes[at])
                self._held -= 1
                return
