"""Switches and analogue inputs, with the bounce and the noise taken out."""

from time import ticks_diff, ticks_ms

from machine import ADC, Pin
from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_LOCKOUT_MS = const(50)

_MOVEMENT = const(40 * 16)  # 40 counts of the 12-bit converter, as read_u16() scales them
_END_ZONE = const(16 * 16)  # so that both ends can be reached
_SETTLING_READS = const(40)
_FIRST_READS = const(16)


class Switch:
    """A switch to ground. Its first edge counts at once, and the bounce after it is ignored."""

    def __init__(self, name: str, gpio: int) -> None:
        self.name = name
        self.read = Pin(gpio, Pin.IN, Pin.PULL_UP).value
        self.level = 1
        self.changed_at: Any = None  # ticks_ms, while the switch is locked out


class Switches:
    def __init__(self, pins: dict[str, int]) -> None:
        self._switches = [Switch(name, gpio) for name, gpio in pins.items()]
        self.accept()

    def accept(self) -> None:
        """Take the levers as they stand: one that was left on Forget is not a gesture."""
        for switch in self._switches:
            switch.level = switch.read()

    def poll(self, on_change: "Callable[[str, bool], None]") -> None:
        for switch in self._switches:
            if switch.changed_at is not None:
                if 0 <= ticks_diff(ticks_ms(), switch.changed_at) < _LOCKOUT_MS:
                    continue
                switch.changed_at = None
            if switch.read() != switch.level:
                switch.changed_at = ticks_ms()
                switch.level ^= 1
                on_change(switch.name, not switch.level)


class Analogue:
    """A pot or a joystick axis, as a `level` of 0..65535 that is perfectly still at rest.

    A median of three removes spikes. A real movement is followed at once and then finely, until
    none has come for a while. After that the level is frozen.
    """

    def __init__(self, gpio: int) -> None:
        self._read = ADC(gpio).read_u16  # by GPIO: a channel number would skip the pad's set-up
        readings = sorted([self._read() for _ in range(_FIRST_READS)])
        self._older = self._old = self._anchor = self._smooth = readings[_FIRST_READS // 2]
        self._awake = 0
        self._publish()

    def poll(self) -> bool:
        """Take a reading. True while the control is being moved."""
        new, old, older = self._read(), self._old, self._older
        self._older, self._old = old, new
        median = max(min(new, old), min(max(new, old), older))
        if abs(median - self._anchor) > _MOVEMENT:
            self._awake = _SETTLING_READS
            self._anchor = self._smooth = median
        elif self._awake:
            self._smooth += (median - self._smooth) >> 3
            if self._awake == 1:
                self.rest()
            else:
                self._awake -= 1
        else:
            return False
        self._publish()
        return True

    def rest(self) -> None:
        """Stop following, until the next real movement."""
        self._anchor = self._smooth
        self._awake = 0

    def _publish(self) -> None:
        inside = self._smooth - _END_ZONE
        self.level = max(0, min(65535, inside + (inside >> 7) + (inside >> 12)))
