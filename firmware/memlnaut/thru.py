"""Passes notes and clock from MIDI in to MIDI out, with their pedal, pressure and bend."""

from array import array

from micropython import const

from .design import ECHOING
from .outbox import CAPACITY, COUNT, EVENTS, Port

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .notices import Notices

_NOTE_OFF = const(8)
_CLOCK = const(0xF8)
_SUSTAIN = const(64)
_FIRST_MODE = const(120)
_ALL_NOTES_OFF = const(123)
_ECHO_TICKS = const(12)
_EXPECTED = const(32)
_SECOND = const(200)  # ticks
_MOST_CLOCKS = const(400)  # in a second: 1,000 beats a minute
_RUNAWAY = "The clock is coming back from the synthesiser, so it is no longer passed to it"


class Thru:
    """The first of the ports is the DIN sockets, if the board has them. A computer is never sent
    its own events, as it would pass them round again."""

    def __init__(self, ports: "list[Port]", notices: "Notices") -> None:
        self._ports, self._notices = ports, notices
        self._channels = 0  # a bit for each that has had a note
        self._event = bytearray(4)
        # What has gone out of the DIN socket and may come back, and at which tick.
        self._expected, self._times = array("i", [0] * _EXPECTED), array("i", [0] * _EXPECTED)
        self._oldest = self._waiting = self._now = self._clocks = 0
        self._clock_loops = False

    def tick(self) -> None:
        self._now = self._now + 1 & 0xFFFFFFF
        if not self._now % _SECOND:
            self._clocks = 0
        while self._waiting and self._now - self._times[self._oldest] & 0xFFFFFFF > _ECHO_TICKS:
            self._stop_expecting()
        index = len(self._ports)
        while index:
            index -= 1
            if self._ports[index].lost and self._ports[index].is_heard:
                self._end_notes_on(self._ports[index])

    def pass_on(self, port: "Port", at: int) -> None:
        status = port.events[at + 1]
        if status >> 4 == 0xB and _SUSTAIN != port.events[at + 2] < _FIRST_MODE:
            return
        if port.IS_WIRE and self._is_echo(port, at):
            return
        if status >> 4 == 9:
            self._channels |= 1 << (status & 15)
        port.events[at] &= 15  # we have one cable
        status = len(self._ports)
        while status:
            status -= 1
            self._send(self._ports[status], port, at)

    def end_notes(self) -> None:
        for port in self._ports:
            queue, kept = port.outbox.queue, 0
            for at in range(EVENTS, EVENTS + queue[COUNT]):
                if queue[at] & 15 == _NOTE_OFF and kept < 16:  # it may end a note of our own
                    queue[EVENTS + kept] = queue[at]
                    kept += 1
            queue[COUNT] = kept
            port.outbox.resend()
            self._end_notes_on(port)

    def _send(self, to: "Port", port: "Port", at: int) -> None:
        if to is port and (not to.IS_WIRE or self._clock_loops and port.events[at + 1] == _CLOCK):
            return
        if not to.is_heard or not to.outbox.add(port.events, at >> 2):
            to.lost = True
        elif to.IS_WIRE and port.events[at + 1] != _CLOCK:
            self._expect(_word(port.events, at))

    def _expect(self, word: int) -> None:
        if self._waiting == _EXPECTED:
            self._stop_expecting()
        at = (self._oldest + self._waiting) % _EXPECTED
        self._expected[at], self._times[at] = word, self._now
        self._waiting += 1

    def _stop_expecting(self) -> None:
        self._oldest = (self._oldest + 1) % _EXPECTED
        self._waiting -= 1

    def _is_echo(self, port: "Port", at: int) -> bool:
        if port.events[at + 1] == _CLOCK:
            self._count_clock(port)
        elif port.echoes == ECHOING and self._waiting:
            if self._expected[self._oldest] == _word(port.events, at):
                self._stop_expecting()
                return True
        return False

    def _count_clock(self, port: "Port") -> None:
        # One clock is like another, so an echo shows only as more of them than any music has.
        self._clocks += 1
        if self._clocks > _MOST_CLOCKS and port.echoes == ECHOING and not self._clock_loops:
            self._clock_loops = True
            self._notices.add(_RUNAWAY)

    def _end_notes_on(self, port: "Port") -> None:
        """For when a note's end may not have reached it."""
        if port.outbox.queue[COUNT] <= CAPACITY - 32:
            port.lost, channel = False, 16
            while channel:
                channel -= 1
                if self._channels >> channel & 1:
                    self._send_zero(port, channel, _SUSTAIN)
                    self._send_zero(port, channel, _ALL_NOTES_OFF)

    def _send_zero(self, port: "Port", channel: int, controller: int) -> None:
        self._event[0], self._event[1], self._event[2] = 0xB, 0xB0 | channel, controller
        port.outbox.add(self._event, 0)
        if port.IS_WIRE:
            self._expect(_word(self._event, 0))


def _word(events: bytearray, at: int) -> int:
    return events[at + 1] << 16 | events[at + 2] << 8 | events[at + 3]
