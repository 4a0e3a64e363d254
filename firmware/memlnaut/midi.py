"""The DIN sockets, and the serial ports that they and the sensor use."""

from array import array
from time import ticks_us

import micropython
from machine import UART, Pin
from micropython import const

from .outbox import Port

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from viper_types import ptr8, ptr32, uint

_BAUD = const(31_250)
_BYTE_US = const(320)  # ten bits
_AHEAD_US = const(7_040)  # a tick and some jitter
_BYTES_IN = const(48)  # three ticks of the wire, and the most work in one
_CROWDED = const(16)  # events

_TICKS_MASK = const(0x3FFFFFFF)
# Two bits for each kind of event, from 2 up: how many bytes it has.
_SIZES = const(0x7AFF00E)

# The words of the state.
_LENGTH = const(0)
_WRITTEN = const(1)
_IDLE_AT = const(2)  # ticks_us when the wire will have carried all that was written
_ROOM = const(3)  # in bytes
_STATUS_OUT = const(4)
_STATUS_IN = const(5)
_FIRST_IN = const(6)  # a message's first byte of data, plus 1, while its second is awaited


def open_uart(port: dict[str, int], baudrate: int) -> UART:
    # The pull-up makes an input with nothing wired to it an idle line.
    receive = Pin(port["rx"], Pin.IN, Pin.PULL_UP)
    return UART(port["uart"], baudrate=baudrate, tx=Pin(port["tx"]), rx=receive, timeout=0)


def read_waiting(uart: UART, buffer: bytearray) -> int:
    """Read what has arrived. Asking for any more would wait a millisecond or two for it."""
    waiting = uart.any()
    return (uart.readinto(buffer, min(waiting, len(buffer))) or 0) if waiting else 0


@micropython.viper
def _room(state: ptr32, now: uint) -> int:
    # Gives it in events of two bytes.
    backlog = state[_IDLE_AT] - int(now) & _TICKS_MASK
    if backlog > 2 * _AHEAD_US:
        backlog = 0
        state[_IDLE_AT] = now
    state[_ROOM] = (_AHEAD_US - backlog) // _BYTE_US if backlog < _AHEAD_US else 0
    return state[_ROOM] >> 1


@micropython.viper
def _fill_burst(queue: ptr32, burst: ptr8, state: ptr32) -> int:
    # The queue is an Outbox's: its count, a word of its own, and the events.
    count = queue[0]
    # Each burst repeats the status, for a cable that was just plugged in, unless time is short.
    running = state[_STATUS_OUT] if count > _CROWDED else 0
    length = kept = 0
    for at in range(2, 2 + count):
        event = queue[at]
        if kept or length + 3 > state[_ROOM]:
            queue[2 + kept] = event
            kept += 1
            continue
        status = event >> 8 & 255
        if status != running:
            burst[length] = status
            length += 1
        if status < 0xF8:
            running = status if status < 0xF0 else 0
        for _ in range((_SIZES >> ((event & 15) - 2 << 1) & 3) - 1):
            burst[length] = event >> 16
            event >>= 8
            length += 1
    queue[0] = kept
    state[_STATUS_OUT] = running
    state[_LENGTH] = length
    state[_WRITTEN] = 0
    return 0


@micropython.viper
def _count_written(state: ptr32, size: int) -> int:
    state[_WRITTEN] += size
    state[_IDLE_AT] = state[_IDLE_AT] + size * _BYTE_US & _TICKS_MASK
    return 0


@micropython.viper
def _parse(data: ptr8, count: int, state: ptr32, events: ptr32) -> int:
    # Gives the bytes of events. SysEx, and what else has no use here, is passed by.
    found = 0
    for at in range(count):
        byte = data[at]
        status = state[_STATUS_IN]
        event = 0
        if byte >= 0xF8:  # these may come anywhere, even inside a message
            event = byte << 8 | 15 if byte < 0xFE else 0
        elif byte >= 0x80:
            state[_STATUS_IN] = byte if byte < 0xF0 or byte == 0xF2 else 0
            state[_FIRST_IN] = 0
        elif status >> 5 == 6:  # a program or a pressure, with one byte
            event = byte << 16 | status << 8 | status >> 4
        elif state[_FIRST_IN]:
            event = byte << 24 | state[_FIRST_IN] - 1 << 16 | status << 8 | status >> 4
            state[_FIRST_IN] = 0
            if status == 0xF2:
                event ^= 12
                state[_STATUS_IN] = 0
        elif status:
            state[_FIRST_IN] = byte + 1
        if event:
            events[found] = event
            found += 1
    return found << 2


class DinPort(Port):
    """Sends no faster than the wire carries: each burst is made when it is about to fall idle."""

    def __init__(self, wiring: dict[str, int]) -> None:
        super().__init__(_BYTES_IN)
        self.uart: Any = open_uart(wiring, _BAUD)  # its stubs lack write(buffer, offset, size)
        self._bytes_in = bytearray(_BYTES_IN)
        self._burst = bytearray(_AHEAD_US // _BYTE_US)
        self._state = array("i", [0] * (_FIRST_IN + 1))

    def send(self) -> bool:
        state = self._state
        room = _room(state, ticks_us())
        if state[_WRITTEN] == state[_LENGTH]:  # a short write is finished first
            if not self.outbox.collect(room):
                return not room
            _fill_burst(self.outbox.queue, self._burst, state)
        room = self.uart.write(self._burst, state[_WRITTEN], state[_LENGTH] - state[_WRITTEN])
        _count_written(state, room or 0)
        return True

    def receive(self) -> int:
        # Asked here too, as a call in each tick would take a resting Pico past its limit.
        count: int = self.uart.any() and read_waiting(self.uart, self._bytes_in)
        if count:
            count = self.size = _parse(self._bytes_in, count, self._state, self.events)
        return count
