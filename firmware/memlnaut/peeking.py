"""Answers the studio's frequent questions, and allocates nothing for them.

Whatever is sent to the prompt leaves garbage, and each collection halts play for up to 50 ms. So
this loop takes the prompt's place until it is sent Enter or Ctrl-C. A request is a letter and 16
numbers, and a reply is 0x80, numbers and END. A number is three bytes of seven bits, the highest
first, each with its top bit set so that none is a control character.
"""

import sys
from array import array
from time import sleep_ms

import micropython
from micropython import const
from nisps.kernels.words import zeros
from nisps.mapper.lesson import KNOB
from nisps.mapper.points import Point

from . import remote, session, viewing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# In lower case, the first four ask for MIDI too. SOUND gives only the outputs at a position.
_LOOK = const(76)  # L
_MOVE = const(77)  # M
_KEEP = const(75)  # K: a move that ignores the joystick, as host.move does
_SET = const(79)  # O: an output, and its level
_SOUND = const(83)  # S
_LOWER_CASE = const(32)
_END = b"\x04"


def serve() -> None:
    """An empty reply says that there is news, which takes `remote.exchange` to tell."""
    peeker = Peeker()
    read, answer = sys.stdin.buffer.readinto, peeker.answer
    letter, numbers = memoryview(peeker.request)[:1], memoryview(peeker.request)[1:]
    while read(letter) and letter[0] >= _KEEP:
        read(numbers)
        peeker.is_due = True
        _schedule(answer)
        while peeker.is_due:
            sleep_ms(0)
        sys.stdout.buffer.write(peeker.reply, peeker.size)


def _schedule(answer: "Any") -> None:
    while True:
        try:
            return micropython.schedule(answer, None)
        except RuntimeError:  # the queue is full, and each turn takes one callback from it
            sleep_ms(0)


class Peeker:
    """It keeps no mapper, whose memory a change of song needs."""

    def __init__(self) -> None:
        self._instrument = session.instrument()
        inputs, outputs = self._instrument.mapper.inputs, self._instrument.mapper.outputs
        self.request, self.is_due, self.size = bytearray(1 + 3 * 16), False, 0
        self.reply = bytearray(2 + 3 * (7 + inputs + outputs + len(remote.midi_events) // 4))
        self._levels = array("i", range(inputs))
        self._spot, self._sound = Point(inputs), Point(outputs)
        self._played, self._sums = zeros("f", outputs), zeros("f", outputs + 1)

    def answer(self, _: object) -> None:
        """It runs between two ticks."""
        self.reply[0], self.size = 128, 1
        try:
            self._heed(self.request[0] & ~_LOWER_CASE, self._instrument.store.mapper)
        except Exception:  # the exchange that follows will meet it too, and can tell of it
            self.size = 1
        self.reply[self.size] = _END[0]
        self.size += 1
        self.is_due = False

    def _heed(self, letter: int, mapper: "Any") -> None:
        if mapper.inputs != self._spot.size or mapper.outputs != self._sound.size:
            return
        self._read_levels()
        if letter == _SOUND:
            return self._tell_sound(mapper)
        if letter == _SET:
            mapper.set_output_level(self._number(0), self._number(1))
        elif letter != _LOOK:
            mapper.move_levels(self._levels)
            self._instrument.inputs.keep_position()
        self._instrument.inputs.lease(letter != _KEEP)
        if letter != _LOOK:
            self._instrument.wake()
        if not viewing.has_news():
            self._tell_state(mapper)

    def _number(self, index: int) -> int:
        at = 1 + 3 * index
        high = (self.request[at] & 127) << 14 | (self.request[at + 1] & 127) << 7
        return high | self.request[at + 2] & 127

    def _read_levels(self) -> None:
        axis = len(self._levels)
        while axis:
            axis -= 1
            self._levels[axis] = min(self._number(axis), 65535)

    def _tell_sound(self, mapper: "Any") -> None:
        """As a tick would play it: `predict` is exact, and so can take many times as long."""
        self._spot.overlay(self._levels)
        if not mapper.corrections.play(self._spot, self._played, self._sums):
            self._sound.take(self._played)
            self._put_all(self._sound.levels)

    def _tell_state(self, mapper: "Any") -> None:
        mapper.playback.catch_up()
        self._put(mapper.revision)
        self._put(mapper.learning)
        self._put(mapper.loss_level)
        self._put(mapper.push.strength)
        self._put(mapper.lesson.progress[KNOB])
        self._put(mapper.playback.noise)
        self._put(mapper.playback.smoothing)
        self._put_all(mapper.position_levels)
        self._put_all(mapper.output_levels)
        self._tell_midi(4 * remote.collect_midi(self.request[0] & _LOWER_CASE > 0))

    def _tell_midi(self, size: int) -> None:
        events, at = remote.midi_events, 0
        while at < size:
            self._put(events[at + 1] << 14 | events[at + 2] << 7 | events[at + 3])
            at += 4

    def _put_all(self, numbers: "array[int]") -> None:
        index = 0
        while index < len(numbers):
            self._put(numbers[index])
            index += 1

    def _put(self, number: int) -> None:
        """Its low 21 bits."""
        reply, at = self.reply, self.size
        reply[at] = number >> 14 & 127 | 128
        reply[at + 1] = number >> 7 & 127 | 128
        reply[at + 2] = number & 127 | 128
        self.size = at + 3
