"""MIDI in: control changes as the mapper's inputs, or as a foot controller."""

from array import array

import micropython
from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import ptr8, ptr32

    from .gestures import Gestures

_REAL_TIME = const(0xF8)
_GESTURES = ("like", "dislike", "randomise", "forget")
_HEEL = const(20)  # expression pedals seldom get down to 0

# What a parser waits for, unless it has a controller's number and waits for the value.
_STATUS = const(128)
_CONTROLLER = const(129)


@micropython.viper
def _keep_control_changes(data: ptr8, count: int, state: ptr32, changes: ptr8) -> int:
    waiting_for = state[0]
    kept = 0
    for at in range(count):
        byte = data[at]
        if byte >= _REAL_TIME:
            continue  # these may come anywhere, even inside a message
        if byte >= 0x80:
            # Any other status ends running status, so its data, SysEx included, is passed by.
            waiting_for = _CONTROLLER if byte >> 4 == 0xB else _STATUS
        elif waiting_for == _CONTROLLER:
            waiting_for = byte
        elif waiting_for != _STATUS:
            changes[kept] = waiting_for
            changes[kept + 1] = byte
            kept += 2
            waiting_for = _CONTROLLER
    state[0] = waiting_for
    return kept


class MidiParser:
    """Picks the control changes out of a stream, on any channel."""

    def __init__(self, data: bytearray) -> None:
        self._data = data
        self.changes = bytearray(len(data) + 1)  # controller, value, controller, value...
        self._state = array("i", (_STATUS,))

    def parse(self, count: int) -> int:
        """Takes the first `count` bytes of `data`, and gives how many of `changes` it filled."""
        return _keep_control_changes(self._data, count, self._state, self.changes)


class Pedal:
    def __init__(self, gestures: "Gestures") -> None:
        self._gestures = gestures
        self._values = bytearray(len(_GESTURES))

    def control_change(self, controller: int, value: int) -> None:
        if 1 <= controller <= 4:
            # Some switches send only their presses. A wheel's sweep is one press, not a hundred.
            before = self._values[controller - 1]
            self._values[controller - 1] = value
            if value and (not before or before == value):
                self._gestures.switch(_GESTURES[controller - 1], True)
        elif 5 <= controller <= 6:
            level = max(0, value - _HEEL) * 65535 // (127 - _HEEL)
            self._gestures.knob("noise" if controller == 5 else "rate", level)
