"""MIDI in: control changes as the mapper's inputs, or as a foot controller."""

from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .gestures import Gestures

_REAL_TIME = const(0xF8)
_NONE = const(-1)
_GESTURES = ("like", "dislike", "randomise", "forget")
_HEEL = const(20)  # expression pedals seldom get down to 0


class MidiParser:
    """Picks the control changes out of a stream, on any channel."""

    def __init__(self, on_control: "Callable[[int, int], None]") -> None:
        self._on_control = on_control
        self._in_control_change = False
        self._controller = _NONE

    def feed(self, data: bytes | bytearray, count: int) -> None:
        for at in range(count):
            byte = data[at]
            if byte >= _REAL_TIME:
                continue  # these may come anywhere, even inside a message
            if byte >= 0x80:
                # Any other status ends running status, so its data, SysEx included, is passed by.
                self._controller = _NONE
                self._in_control_change = byte >> 4 == 0xB
            elif self._in_control_change:
                controller = self._controller
                if controller == _NONE:
                    self._controller = byte
                else:
                    self._controller = _NONE
                    self._on_control(controller, byte)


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
