"""Hands each event that comes in to what it is for: an input, a pedal, a song, a designed sound,
or the synthesiser."""

from micropython import const

from .design import Design

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .gestures import Gestures
    from .inputs import Inputs
    from .notices import Notices
    from .outbox import Port
    from .pedal import Pedal
    from .store import Store
    from .thru import Thru

# Kinds of event, and then statuses.
_THREE_BYTES = const(3)
_CONTROL_CHANGE = const(0xB)
_PROGRAM_CHANGE = const(0xC)
_PITCH_BEND = const(0xE)
_SINGLE_BYTE = const(0xF)
_SONG_POSITION = const(0xF2)
_CLOCK = const(0xF8)
_STOP = const(0xFC)

_ECHO_TICKS = const(40)  # an echo is expected for between one and two of these
_FULL_WIRE = const(20)  # bytes of events in a tick


class MidiIn:
    def __init__(
        self,
        store: "Store",
        gestures: "Gestures",
        inputs: "Inputs",
        ports: "list[Port]",
        nap: bytearray,
    ) -> None:
        self._nap = nap
        self._store, self._gestures, self._inputs, self._ports = store, gestures, inputs, ports
        self._design = Design(store, gestures)
        self._pedal: Pedal | None = None
        self.thru: Thru | None = None
        self._ticks = bytearray(1)

    def follow_settings(self, notices: "Notices") -> None:
        settings = self._store.settings
        if not settings.pedal:
            self._pedal = None
        elif self._pedal is None:
            from .pedal import Pedal

            self._pedal = Pedal(self._store, self._gestures)
        if self.thru is not None and not settings.thru:
            self.thru.end_notes()
            self.thru = None
        elif self.thru is None and settings.thru:
            from .thru import Thru

            self.thru = Thru(self._ports, notices)

    def poll(self) -> None:
        index = len(self._ports)
        while index:
            index -= 1
            port, at = self._ports[index], 0
            if port.receive():
                self._nap[0] = 0
                if port.size >= _FULL_WIRE and port.IS_WIRE and self._ticks[0]:
                    self._ticks[0] -= 1  # echoes are queueing for it, and will be late
                while at < port.size:
                    self._take(port, at)
                    at += 4
                    # A gesture is made from here, where the stack is shallow.
                    if self._pedal is not None and self._pedal.pressed:
                        self._gestures.switch(self._pedal.take_press(), True)
        if self.thru is not None:
            self.thru.tick()
        self._ticks[0] += 1
        if self._ticks[0] >= _ECHO_TICKS:
            self._ticks[0] = 0
            self._design.age()

    def _take(self, port: "Port", at: int) -> None:
        events = port.events
        # Over USB a byte can be anything, and its kind need not match its status.
        if events[at + 1] > 127 and events[at + 2] | events[at + 3] < 128:
            if self._store.company is not None:
                self._store.company.hear(port, at)
            if self._use(port, events, at):
                return
            if self.thru is not None:  # the sound is among its ports
                self.thru.pass_on(port, at)
            elif self._store.sound is not None:
                self._store.sound.take(events, at)

    def _use(self, port: "Port", events: bytearray, at: int) -> bool:
        """False for what is left to be passed on."""
        kind = events[at] & 15
        if kind != events[at + 1] >> 4:
            return events[at + 1] != _SONG_POSITION or kind != _THREE_BYTES
        if kind == _SINGLE_BYTE:
            return not _CLOCK <= events[at + 1] <= _STOP
        if kind == _CONTROL_CHANGE:
            return self._control_change(port, events, at)
        if kind == _PITCH_BEND:
            return self._design.bend(port, at)
        if kind == _PROGRAM_CHANGE:
            self._gestures.program_change(events[at + 1] & 15, events[at + 2])
            return True
        return False

    def _control_change(self, port: "Port", events: bytearray, at: int) -> bool:
        if self._inputs.control_change(events[at + 2], events[at + 3]):
            return True
        if self._pedal is not None and self._pedal.teach(events[at + 2], events[at + 3]):
            return True
        if self._design.control_change(port, at):
            return True
        return self._pedal is not None and self._pedal.step(events[at + 2], events[at + 3])
