"""MIDI out, and the serial ports that MIDI and the sensor use."""

from array import array
from time import ticks_add, ticks_diff, ticks_us

import micropython
from machine import UART, Pin
from micropython import const

from .settings import MAX_OUTPUTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from viper_types import ptr8, ptr32

    from .settings import Routes

_BYTE_US = const(320)  # ten bits at 31,250 baud
_AHEAD_US = const(7_040)  # a tick and some jitter

_NEXT_OUTPUT = const(0)
_LENGTH = const(1)
_WRITTEN = const(2)


def open_uart(port: dict[str, int], baudrate: int) -> UART:
    # The pull-up makes an input with nothing wired to it an idle line.
    receive = Pin(port["rx"], Pin.IN, Pin.PULL_UP)
    return UART(port["uart"], baudrate=baudrate, tx=Pin(port["tx"]), rx=receive, timeout=0)


def read_waiting(uart: UART, buffer: bytearray) -> int:
    """Read what has arrived. Asking for any more would wait a millisecond or two for it."""
    waiting = min(uart.any(), len(buffer))
    return (uart.readinto(buffer, waiting) or 0) if waiting else 0


@micropython.viper
def _fill_burst(
    levels: ptr32, count: int, routes: ptr8, sent: ptr32, burst: ptr8, room: int, state: ptr32
) -> int:
    index = state[_NEXT_OUTPUT]
    length = 0
    running_status = 0
    for _ in range(count):
        if index >= count:
            index = 0
        route = index << 2
        controller = routes[route + 1]
        if controller < 128:
            level = levels[index]
            level += level >> 15
            value = (routes[route + 2] * (65536 - level) + routes[route + 3] * level + 32768) >> 16
            status = 0xAF + routes[route]
            message = (status << 16) | (controller << 8) | value
            if message != sent[index]:
                if length + 3 > room:
                    break
                if status != running_status:
                    running_status = status
                    burst[length] = status
                    length += 1
                burst[length] = controller
                burst[length + 1] = value
                length += 2
                sent[index] = message
        else:
            sent[index] = 0
        index += 1
    # Recorded here, so that Ctrl-C cannot come between marking a value sent and keeping its bytes.
    state[_NEXT_OUTPUT] = index
    state[_LENGTH] = length
    state[_WRITTEN] = 0
    return length


class MidiOut:
    """Sends the outputs as control changes, no faster than the wire carries them.

    Nothing queues. Each burst is made from the newest values when the wire is about to fall idle,
    and starts at the output where the last one ran out of room, so none is starved.
    """

    def __init__(self, uart: UART, routes: "Routes") -> None:
        self._uart: Any = uart  # its stubs lack write(buffer, offset, size)
        self._routes = routes.table
        self._sent = array("i", bytes(4 * MAX_OUTPUTS))
        self._burst = bytearray(_AHEAD_US // _BYTE_US)
        self._state = array("i", (0, 0, 0))
        self._idle_at = ticks_us()

    def resend(self) -> None:
        """Send every value again, changed or not."""
        for index in range(MAX_OUTPUTS):
            self._sent[index] = 0

    def send(self, levels: "array[int]") -> None:
        """`levels` is an array('i') of 0..65535."""
        state = self._state
        now = ticks_us()
        backlog = ticks_diff(self._idle_at, now)
        if not 0 <= backlog <= 2 * _AHEAD_US:
            backlog = 0
            self._idle_at = now
        if state[_WRITTEN] == state[_LENGTH]:  # otherwise a short write is finished first
            count = min(len(levels), MAX_OUTPUTS)
            room = (_AHEAD_US - backlog) // _BYTE_US
            if not _fill_burst(levels, count, self._routes, self._sent, self._burst, room, state):
                return
        start = state[_WRITTEN]
        written = self._uart.write(self._burst, start, state[_LENGTH] - start) or 0
        state[_WRITTEN] = start + written
        self._idle_at = ticks_add(now, backlog + written * _BYTE_US)
