"""Switches and analogue inputs, with the bounce and the noise taken out.

Each kind is polled in one viper call, as a loop in bytecode would take most of a Pico's tick.
"""

from array import array
from time import ticks_ms

import micropython
from machine import ADC, Pin
from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from viper_types import object, ptr32, uint

_LOCKOUT_MS = const(50)
_TICKS_MASK = const(0x3FFFFFFF)

# The words of a switch.
_LEVEL = const(0)
_CHANGED_AT = const(1)
_SWITCH = const(2)

_MOVEMENT = const(40 * 16)  # 40 counts of the 12-bit converter, as read_u16() scales them
_END_ZONE = const(16 * 16)  # so that both ends can be reached
_SETTLING_READS = const(40)
_FIRST_READS = const(16)

# The words of a pot.
_OLD = const(0)
_OLDER = const(1)
_ANCHOR = const(2)
_SMOOTH = const(3)
_AWAKE = const(4)  # how many more readings it is followed for
_POT = const(5)


@micropython.viper
def _find_change(pins: object, count: int, switches: ptr32, now: uint) -> int:
    # Gives the first switch that has changed as index << 1 | level, or -1.
    for index in range(count):
        level = int(pins[index]())
        at = index * _SWITCH
        if level != switches[at + _LEVEL]:
            if int(now) - switches[at + _CHANGED_AT] & _TICKS_MASK >= _LOCKOUT_MS:
                switches[at + _LEVEL] = level
                switches[at + _CHANGED_AT] = now
                return index << 1 | level
    return -1


class Switches:
    """Switches to ground. The first edge counts at once, and the bounce after it is ignored."""

    def __init__(self, gpios: dict[str, int]) -> None:
        self.pressed = False  # of the switch that next_change last named
        self._names = list(gpios)
        self._pins = tuple([Pin(gpios[name], Pin.IN, Pin.PULL_UP) for name in self._names])
        self._count = len(gpios)
        self._state = array("i", (1, -_LOCKOUT_MS) * len(gpios))
        self.accept()

    def accept(self) -> None:
        """Take the levers as they stand: one that was left on is not a gesture."""
        for index, pin in enumerate(self._pins):
            self._state[index * _SWITCH + _LEVEL] = pin.value()

    def is_on(self, name: str) -> bool:
        return name in self._names and not self._state[self._names.index(name) * _SWITCH + _LEVEL]

    def next_change(self) -> str:
        """The name of a switch that has moved, or "" when there are no more."""
        change = _find_change(self._pins, self._count, self._state, ticks_ms())
        if change < 0:
            return ""
        self.pressed = not change & 1
        return self._names[change >> 1]


@micropython.viper
def _follow(reads: object, count: int, pots: ptr32, levels: ptr32) -> int:
    moving = 0
    for index in range(count):
        at = index * _POT
        median = int(reads[index]())
        low = pots[at + _OLD]
        high = pots[at + _OLDER]
        pots[at + _OLDER] = low
        pots[at + _OLD] = median
        if low > high:
            low, high = high, low
        median = low if median < low else high if median > high else median
        smooth = pots[at + _SMOOTH]
        away = median - pots[at + _ANCHOR]
        if away > _MOVEMENT or away + _MOVEMENT < 0:
            pots[at + _AWAKE] = _SETTLING_READS
            pots[at + _ANCHOR] = smooth = median
            moving |= 1 << index
        elif pots[at + _AWAKE]:
            smooth += median - smooth >> 3
            pots[at + _AWAKE] -= 1
            if not pots[at + _AWAKE]:
                pots[at + _ANCHOR] = smooth
            moving |= 1 << index
        pots[at + _SMOOTH] = smooth
        level = smooth - _END_ZONE
        level += (level >> 7) + (level >> 12)
        levels[index] = 0 if level < 0 else 65535 if level > 65535 else level
    return moving


class Pots:
    """Knobs or a joystick's axes, as `levels` of 0..65535 that are perfectly still at rest.

    A median of three removes spikes. A real movement is followed at once and then finely, until
    none has come for a while. After that the level is frozen.
    """

    def __init__(self, gpios: "Iterable[int]") -> None:
        # By GPIO: a channel number would skip the pad's set-up.
        self._reads = tuple([ADC(gpio).read_u16 for gpio in gpios])
        self.count = len(self._reads)
        self.levels = array("i", [0] * self.count)
        self._state = array("i")
        for read in self._reads:
            median = sorted([read() for _ in range(_FIRST_READS)])[_FIRST_READS // 2]
            self._state.extend(array("i", [median] * _AWAKE + [0]))
        self.poll()

    def poll(self) -> int:
        """Take a reading of each. Gives a bit for each that is being moved."""
        return _follow(self._reads, self.count, self._state, self.levels)

    def poll_afresh(self) -> None:
        """For when they have not been watched: the median needs two readings to catch up."""
        self.poll()
        self.poll()

    def rest(self) -> None:
        """Stop following, until the next real movement."""
        for at in range(0, len(self._state), _POT):
            self._state[at + _ANCHOR] = self._state[at + _SMOOTH]
            self._state[at + _AWAKE] = 0
