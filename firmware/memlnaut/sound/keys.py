"""Gives the notes that come in to an engine's voices."""

from micropython import const

from .page import BEND, DRONING, GATE, HELD, MOST_VOICES, STRIKES, VELOCITY, VOICE, VOICES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

_NOTE_OFF = const(8)
_NOTE_ON = const(9)
_CONTROL_CHANGE = const(0xB)
_PITCH_BEND = const(0xE)
_SUSTAIN = const(64)
_ALL_SOUND_OFF = const(120)
_ALL_NOTES_OFF = const(123)
_A = const(69)
_NO_KEY = const(127)  # above any note, counted from _A
_MOST_KEYS = const(12)
_LAST_STRIKE = const(0xFFFFFFF)


class Keys:
    """A new note takes the voice that has longest been free, or else the oldest. A voice whose
    key goes up moves to one that is down and has none. A voice is its place in the page."""

    def __init__(self, page: "array[int]") -> None:
        self._page = page
        self._down = [_NO_KEY] * _MOST_KEYS  # the newest first
        self._end = VOICES
        self._channel = self._strikes = 0
        self._sustains = self.has_heard = False

    def begin(self, voices: int, drone: int | None, channel: int) -> None:
        """For a new program. `channel` is 0 for any. Keys that are down sound again."""
        page, self._end = self._page, VOICES + voices * VOICE
        if channel != self._channel:
            self.end_notes()
        self._channel = channel
        for voice in range(VOICES, VOICES + MOST_VOICES * VOICE, VOICE):
            if voice >= self._end or page[voice + GATE] != HELD:
                page[voice + GATE] = 0
        if drone is not None and not self.has_heard:
            page[VOICES], page[VOICES + VELOCITY], page[VOICES + GATE] = drone - _A, 127, DRONING
        self._free_voices()  # as an effect, which has none, frees none
        self.forget_strikes()

    def forget_strikes(self) -> None:
        """A program that starts afresh would take an old note for a new one."""
        for voice in range(VOICES, VOICES + MOST_VOICES * VOICE, VOICE):
            if self._page[voice + GATE] != HELD:
                self._page[voice + STRIKES] = 0

    def hear(self, event: bytearray) -> None:
        kind = event[1] >> 4
        if self._channel and self._channel != (event[1] & 15) + 1:
            return
        if kind == _NOTE_ON and event[3]:
            self._strike(event[2] - _A, event[3])
        elif kind == _NOTE_ON or kind == _NOTE_OFF:
            self._lift(event[2] - _A)
            self._free_voices()
        elif kind == _PITCH_BEND:
            self._page[BEND] = (event[3] << 7 | event[2]) - 8192
        elif kind == _CONTROL_CHANGE and event[2] == _SUSTAIN:
            self._sustains = event[3] >= 64
            self._free_voices()
        elif kind == _CONTROL_CHANGE and (
            event[2] == _ALL_SOUND_OFF or event[2] >= _ALL_NOTES_OFF
        ):
            self.end_notes()

    def end_notes(self) -> None:
        while self._down[0] != _NO_KEY:
            self._lift(self._down[0])
        self._sustains = False
        self._free_voices()

    def _strike(self, note: int, velocity: int) -> None:
        self._lift(note)
        voice = _MOST_KEYS - 1
        while voice:
            self._down[voice] = self._down[voice - 1]
            voice -= 1
        self._down[0], self.has_heard = note, True
        self._strikes = self._strikes % _LAST_STRIKE + 1
        page, voice = self._page, self._voice_of(note) or self._least_missed()
        page[voice] = note
        page[voice + VELOCITY] = velocity
        page[voice + GATE] = HELD
        page[voice + STRIKES] = self._strikes

    def _lift(self, note: int) -> None:
        if note in self._down:
            at = self._down.index(note)
            while at < _MOST_KEYS - 1:
                self._down[at] = self._down[at + 1]
                at += 1
            self._down[at] = _NO_KEY

    def _free_voices(self) -> None:
        page, voice = self._page, VOICES
        while voice < self._end and not self._sustains:
            if page[voice + GATE] == HELD and page[voice] not in self._down:
                note = self._unvoiced_key()
                if note == _NO_KEY:
                    page[voice + GATE] = 0
                else:
                    page[voice] = note
            voice += VOICE

    def _unvoiced_key(self) -> int:
        at = 0
        while at < _MOST_KEYS - 1 and self._voice_of(self._down[at]):
            at += 1
        return self._down[at]

    def _voice_of(self, note: int) -> int:
        """Or 0."""
        voice = self._end
        while voice > VOICES:
            voice -= VOICE
            if self._page[voice] == note and self._page[voice + GATE] == HELD:
                return voice
        return 0

    def _least_missed(self) -> int:
        best = voice = VOICES
        while voice < self._end:
            if self._worth(voice) < self._worth(best):
                best = voice
            voice += VOICE
        return best

    def _worth(self, voice: int) -> int:
        if self._page[voice + GATE] == DRONING:
            return -1
        rank = self._page[voice + GATE] and 1 + (self._page[voice] in self._down)
        return rank << 28 | self._page[voice + STRIKES]
