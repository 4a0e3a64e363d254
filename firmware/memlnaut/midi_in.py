"""Picks the control changes out of a MIDI stream, on any channel."""

from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_REAL_TIME = const(0xF8)
_NONE = const(-1)


class MidiParser:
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
