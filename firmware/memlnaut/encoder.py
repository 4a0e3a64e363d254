"""The rotary encoder. A quick turn outruns the tick, so interrupts follow its edges."""

import micropython
from machine import Pin
from micropython import const

_BOTH_LOW = const(0)
_DETENT = const(3)
_STEPS = (0, -1, 1, 0)  # on reaching a detent from each state: from only A high is forwards


class Encoder:
    def __init__(self, a: int, b: int) -> None:
        self._a = Pin(a, Pin.IN, Pin.PULL_UP)
        self._b = Pin(b, Pin.IN, Pin.PULL_UP)
        self._state = _DETENT
        self._half_way = False
        self._position = 0  # only the interrupt writes this, so it needs no lock
        self._taken = 0
        for pin in (self._a, self._b):
            pin.irq(self._edge, Pin.IRQ_RISING | Pin.IRQ_FALLING, hard=True)

    def take(self) -> int:
        """The steps turned since the last call."""
        steps = self._position - self._taken
        self._taken += steps
        return steps

    def close(self) -> None:
        self._a.irq(None)
        self._b.irq(None)

    @micropython.native  # out of Ctrl-C's reach: a hard handler that raises is disabled
    def _edge(self, _pin: Pin) -> None:
        state = self._a() << 1 | self._b()
        if state == _BOTH_LOW:
            self._half_way = True
        elif state == _DETENT and self._half_way:
            self._half_way = False
            self._position += _STEPS[self._state]
        self._state = state
