"""MIDI out, and the serial ports that MIDI and the sensor use."""

from array import array
from time import ticks_us

import micropython
from machine import UART, Pin
from micropython import const

from .settings import MAX_OUTPUTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from viper_types import ptr8, ptr32, uint

    from .settings import Routes

_BYTE_US = const(320)  # ten bits at 31,250 baud
_AHEAD_US = const(7_040)  # a tick and some jitter

_TICKS_MASK = const(0x3FFFFFFF)

# The words of a sender's state.
_NEXT_OUTPUT = const(0)
_LENGTH = const(1)
_WRITTEN = const(2)
_IDLE_AT = const(3)  # ticks_us when the wire will have carried all that was written
_SENT = const(4)  # from here, the last message of each output


def open_uart(port: dict[str, int], baudrate: int) -> UART:
    # The pull-up makes an input with nothing wired to it an idle line.
    receive = Pin(port["rx"], Pin.IN, Pin.PULL_UP)
    return UART(port["uart"], baudrate=baudrate, tx=Pin(port["tx"]), rx=receive, timeout=0)


def read_waiting(uart: UART, buffer: bytearray) -> int:
    """Read what has arrived. Asking for any more would wait a millisecond or two for it."""
    waiting = uart.any()
    return (uart.readinto(buffer, min(waiting, len(buffer))) or 0) if waiting else 0


@micropython.viper
def _fill_burst(
    levels: ptr32, count: int, routes: ptr8, burst: ptr8, state: ptr32, now: uint
) -> int:
    # Gives how many bytes wait to be written.
    backlog = state[_IDLE_AT] - int(now) & _TICKS_MASK
    if backlog > 2 * _AHEAD_US:
        backlog = 0
        state[_IDLE_AT] = now
    if state[_WRITTEN] < state[_LENGTH]:  # a short write is finished first
        return state[_LENGTH] - state[_WRITTEN]
    room = _AHEAD_US - backlog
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
            if message != state[_SENT + index]:
                if (length + 3) * _BYTE_US > room:
                    break
                if status != running_status:
                    running_status = status
                    burst[length] = status
                    length += 1
                burst[length] = controller
                burst[length + 1] = value
                length += 2
                state[_SENT + index] = message
        else:
            state[_SENT + index] = 0
        index += 1
    # Recorded here, so that Ctrl-C cannot come between marking a value sent and keeping its bytes.
    state[_NEXT_OUTPUT] = index
    state[_LENGTH] = length
    state[_WRITTEN] = 0
    return length


@micropython.viper
def _count_written(state: ptr32, size: int) -> int:
    state[_WRITTEN] += size
    state[_IDLE_AT] = state[_IDLE_AT] + size * _BYTE_US & _TICKS_MASK
    return 0


class MidiOut:
    """Sends the outputs as control changes, no faster than the wire carries them.

    Nothing queues. Each burst is made from the newest values when the wire is about to fall idle,
    and starts at the output where the last one ran out of room, so none is starved.
    """

    def __init__(self, uart: UART, routes: "Routes") -> None:
        self._uart: Any = uart  # its stubs lack write(buffer, offset, size)
        self._routes = routes.table
        self._burst = bytearray(_AHEAD_US // _BYTE_US)
        self._state = array("i", bytes(4 * (_SENT + MAX_OUTPUTS)))

    def resend(self) -> None:
        """Send every value again, changed or not."""
        for index in range(MAX_OUTPUTS):
            self._state[_SENT + index] = 0

    def send(self, levels: "array[int]") -> bool:
        """`levels` is an array('i') of 0..65535, of at most MAX_OUTPUTS. True if any was new."""
        size = _fill_burst(levels, len(levels), self._routes, self._burst, self._state, ticks_us())
        if size:
            size = self._uart.write(self._burst, self._state[_WRITTEN], size) or 0
            _count_written(self._state, size)
            return True
        return False
