"""Follows the synthesiser's own knobs: what comes back on a route sets that output, and holds it.

A value that was sent lately is an echo, and so is the one that is being sent.
"""

from array import array

from micropython import const
from nisps.kernels.words import clear, copy

from .routes import FINE, HEARD, HIGH, LATELY, LOW, NONE, ROUTE, VALUE, key_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .gestures import Gestures
    from .outbox import Port
    from .store import Store

_DATA_ENTRY = const(6)
_DATA_ENTRY_FINE = const(38)
_NRPN_FINE = const(98)
_NRPN = const(99)
_RPN = const(101)
_FINE_BITS = const(128)
ECHOING = const(4)  # echoes, after which a port is taken to have a synthesiser that echoes


class Design:
    """`control_change` and `bend` take a port's event, and say whether a route has its number."""

    def __init__(self, store: "Store", gestures: "Gestures") -> None:
        self._store, self._gestures = store, gestures
        self._nrpns = array("H", [NONE] * 16)  # the one that each channel has selected
        self._index = 0  # the output that the event in hand is for

    def age(self) -> None:
        sent = self._store.rig.routes.sent
        words = len(sent) >> 3
        copy(sent, words, sent, 0, words)
        clear(sent, words)

    def control_change(self, port: "Port", at: int) -> bool:
        controller = port.events[at + 2]
        if not self._find(key_of(port.events[at + 1], controller)):
            if not self._find(self._nrpn_key(port.events, at)):
                return False
        table = self._store.rig.routes.table
        if controller == table[self._index * ROUTE + FINE]:
            self._fine(port, port.events[at + 3])
        elif self._is_coarse(port.events, at):
            self._coarse(port, port.events[at + 3])
        return True

    def bend(self, port: "Port", at: int) -> bool:
        if not self._find(key_of(port.events[at + 1], 0)):
            return False
        self._store.rig.routes.table[self._index * ROUTE + HEARD] = port.events[at + 3]
        self._fine(port, port.events[at + 2])
        return True

    def _find(self, key: int) -> bool:
        self._index = self._store.rig.routes.outputs.get(key, -1)
        return self._index >= 0

    def _is_coarse(self, events: bytearray, at: int) -> bool:
        """False for the fine half of an NRPN that is routed with seven bits."""
        outputs = self._store.rig.routes.outputs
        return events[at + 2] != _DATA_ENTRY_FINE or key_of(events[at + 1], 38) in outputs

    def _nrpn_key(self, events: bytearray, at: int) -> int:
        """That of the NRPN whose value this is, or -1."""
        channel, controller = events[at + 1] & 15, events[at + 2]
        if controller == _DATA_ENTRY or controller == _DATA_ENTRY_FINE:
            if self._nrpns[channel] != NONE:
                return key_of(events[at + 1], self._nrpns[channel], True)
        elif controller == _NRPN:
            self._nrpns[channel] = self._nrpns[channel] & 127 | events[at + 3] << 7
        elif controller == _NRPN_FINE:
            self._nrpns[channel] = self._nrpns[channel] & 0x3F80 | events[at + 3]
        elif _NRPN < controller <= _RPN:
            self._nrpns[channel] = NONE
        return -1

    def _coarse(self, port: "Port", value: int) -> None:
        table, at = self._store.rig.routes.table, self._index * ROUTE
        table[at + HEARD] = value
        if self._was_sent(value):
            port.echoes += port.echoes < ECHOING
        elif value != table[at + VALUE] >> 7:
            self._set(port, value << 7)

    def _fine(self, port: "Port", value: int) -> None:
        table, at = self._store.rig.routes.table, self._index * ROUTE
        coarse = table[at + VALUE] >> 7 if table[at + HEARD] == NONE else table[at + HEARD]
        if not (self._was_sent(coarse) and self._was_sent(_FINE_BITS + value)):
            if coarse << 7 | value != table[at + VALUE]:
                self._set(port, coarse << 7 | value)

    def _was_sent(self, bit: int) -> bool:
        sent, at = self._store.rig.routes.sent, self._index * LATELY + (bit >> 3)
        return (sent[at] | sent[at + (len(sent) >> 1)]) >> (bit & 7) & 1 == 1

    def _can_move(self) -> bool:
        table, at = self._store.rig.routes.table, self._index * ROUTE
        return table[at + LOW] != table[at + HIGH]

    def _set(self, port: "Port", value: int) -> None:
        store = self._store
        if store.settings.teach and not store.settings.locked and self._can_move():
            port.outbox.take_as_sent(self._index, value)
            store.rig.routes.table[self._index * ROUTE + VALUE] = value
            value = store.rig.routes.level_for(self._index, value)
            store.mapper.set_output_level(self._index, value)
            self._gestures.announce(b"designing")
