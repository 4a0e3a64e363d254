"""Hears phrases on MIDI in, and plays on from the last of them."""

import json
from time import ticks_diff, ticks_ms

from micropython import const

from .. import parts
from . import notation
from .ear import Ear
from .pulse import Pulse
from .voice import Voice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..outbox import Port
    from ..store import Store

MOST_HEARD = const(16_000)  # bytes: some 3,000 notes
_PROMPT = const(16)  # the last tokens of a phrase, which an answer goes on from
_DRAWS = const(6)  # for one note, as it could draw lengths for ever
_ECHO_MS = const(100)
_NOTE_OFF = const(8)
_NOTE_ON = const(9)
_SYSTEM = const(15)
_STOP = const(0xFC)
_REST = const(128)  # as a token's meaning. A note's is its pitch, and a length's is negative


class Answerer:
    """`wanted` is the beats of an answer that is yet to start, and `left` the clocks of one that
    has. `has_phrase` says that one has ended which is to be kept."""

    def __init__(self, record: "dict[str, Any]", store: "Store", ports: "list[Port]") -> None:
        self.record, self._store = record, store
        self.ear, self.pulse, self.voice = Ear(), Pulse(record["beat_ms"]), Voice(ports)
        self.model: Any = None
        self.is_listening = self.has_phrase = False
        self.wanted = self.left = 0
        self._tokens: Any = ()
        self._meanings: list[int] = []
        self._has_begun = False
        self._length = self._clocks = self._gap = 0
        self._echo, self._echo_at = -1, ticks_ms()

    def follow(self, record: "dict[str, Any]") -> None:
        if record["heard"] != self.record["heard"] and not self.is_listening:
            self.pulse.set_beat(record["beat_ms"])
        self.record = record

    def has_heard(self) -> bool:
        is_coming = self.has_phrase or self.is_listening and self.ear.is_open
        return bool(is_coming or self.record["heard"] or self.record["model"])

    def is_taught(self) -> bool:
        return self.is_listening or self.has_phrase

    def channels(self) -> set[int]:
        return {self.record["channel"] - 1}

    def take_model(self, sampler: "Any", tokens: "Any") -> None:
        self._tokens = tokens
        self._meanings = [
            t if notation.is_note(t) else -notation.length_in(t) or _REST for t in tokens
        ]
        self.model = sampler

    def drop_model(self) -> None:
        self.left, self.model = 0, None
        self.voice.end()

    def hear(self, port: "Port", at: int) -> None:
        status = port.events[at + 1]
        if status >> 4 == _SYSTEM:
            self.pulse.hear(port, status, port.events[at + 2])
            if status == _STOP:
                self.stop()
        elif status >> 4 == _NOTE_OFF:
            self.ear.release(port.events[at + 2])
        elif status >> 4 == _NOTE_ON:
            self._note_on(status & 15, port.events[at + 2], port.events[at + 3])

    def poll(self) -> None:
        self.voice.tick()
        if self.ear.is_open and self.ear.has_ended(self.is_listening):
            self.has_phrase = self.is_listening
        while (place := self.pulse.take()) >= 0:
            if self.left and (self._has_begun or not place):
                self._clock()

    def stop(self) -> None:
        self.wanted = self.left = 0
        self.voice.end()

    def begin(self) -> None:
        """The answer that is wanted starts on the next beat."""
        beats, self._length = self.wanted, notation.FIRST_LENGTH
        self.stop()
        self.model.restart()
        if self.ear.count:
            known = [token for token in self._phrase() if token in self._tokens]
            for index, token in enumerate(known):
                self._length = notation.length_in(token) or self._length
                if index >= len(known) - _PROMPT:
                    self.model.feed(self._tokens.index(token))
        self.left, self._clocks, self._has_begun = beats * notation.BEAT + 1, 0, False
        self.pulse.begin()

    def with_phrase(self) -> "dict[str, Any] | None":
        """The record with the latest phrase added, or None if that is only one note."""
        self.has_phrase = self.ear.is_open = False
        tokens = self._phrase()
        if len([token for token in tokens if notation.is_note(token)]) < 2:
            return None
        with parts.open_draft() as draft:
            parts.copy_into(draft, self.record["heard"])
            draft.write(json.dumps(tokens).encode() + b"\n")
            is_full = draft.tell() > MOST_HEARD
        if is_full:
            self.is_listening = False
            raise ValueError("This song can hold no more phrases, so it has stopped listening")
        beat_ms = min(max(self.pulse.period_us * notation.BEAT // 1000, 100), 3000)
        record = dict(self.record, heard=parts.keep(), model=None, beat_ms=beat_ms)
        is_set = self.record["heard"] or self.record["channel"] != 1
        return record if is_set else dict(record, channel=self.ear.channel + 1)

    def _phrase(self) -> "list[Any]":
        if self.pulse.leader is None:
            self.pulse.period_us = self.ear.period_us(self.pulse.period_us)
        return self.ear.tokens(self.pulse.period_us)

    def _note_on(self, channel: int, pitch: int, velocity: int) -> None:
        if not velocity:
            self.ear.release(pitch)
        elif pitch == self._echo and 0 <= ticks_diff(ticks_ms(), self._echo_at) < _ECHO_MS:
            self._echo = -1  # a synthesiser has sent back what it was played
        else:
            self.ear.note(channel, pitch, velocity)

    def _clock(self) -> None:
        self._has_begun = True
        self.left -= 1
        self._clocks -= 1
        if self._clocks <= self._gap or not self.left:
            self.voice.end()
        if self._clocks <= 0 and self.left:
            meaning = self._next()
            self._clocks, self._gap = self._length, (self._length + 4) // 8
            if meaning < _REST:
                self.voice.play(self.record["channel"] - 1, meaning, self.ear.velocity)
                self._echo, self._echo_at = meaning, ticks_ms()

    def _next(self) -> int:
        draws = _DRAWS
        while draws:
            draws -= 1
            number = self._draw()
            self.model.feed(number)
            if self._meanings[number] >= 0:
                return self._meanings[number]
            self._length = -self._meanings[number]
        return _REST

    def _draw(self) -> int:
        levels, output = self._store.mapper.output_levels, self.record["output"]
        if 0 < output <= len(levels):
            return self.model.draw(levels[output - 1], 32768)
        return self.model.draw(self.record["temperature"], 100)
