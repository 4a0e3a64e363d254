"""The MIDI events that wait for one destination.

An event is four bytes, as USB has it: the kind of message, its status, and two bytes of data.
"""

from array import array

import micropython
from micropython import const
from nisps.kernels.words import clear, copy, zeros

from .routes import COARSE, FINE, HEAD, LATELY, NONE, NRPN, ROUTE, VALUE, Routes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import ptr8, ptr16, ptr32

# The words of a queue.
COUNT = const(0)
_NEXT_OUTPUT = const(1)
EVENTS = const(2)

CAPACITY = const(64)


@micropython.viper
def _collect(queue: ptr32, table: ptr16, last: ptr32, sent: ptr8, outputs: int, most: int) -> int:
    end = EVENTS + queue[COUNT]
    index = queue[_NEXT_OUTPUT]
    left = outputs
    while left and end < EVENTS + most:
        left -= 1
        if index >= outputs:
            index = 0
        at = index * int(ROUTE)
        head = table[at + int(HEAD)]
        value = table[at + int(VALUE)]
        if head and last[index] != value + 1:
            last[index] = value + 1
            coarse = value >> 7
            fine = value & 127
            number = table[at + int(NRPN)]
            if number != int(NONE):
                queue[end] = head | 99 << 16 | number >> 7 << 24
                queue[end + 1] = head | 98 << 16 | (number & 127) << 24
                end += 2
            number = fine if head & 15 == 14 else table[at + int(COARSE)]
            queue[end] = head | number << 16 | coarse << 24
            end += 1
            number = table[at + int(FINE)]
            if number != int(NONE):
                queue[end] = head | number << 16 | fine << 24
                end += 1
            at = index * int(LATELY)
            sent[at + (coarse >> 3)] |= 1 << (coarse & 7)
            sent[at + 16 + (fine >> 3)] |= 1 << (fine & 7)
        index += 1
    queue[_NEXT_OUTPUT] = index
    queue[COUNT] = end - EVENTS
    return end - EVENTS


class Outbox:
    """Values are not queued ahead. They are collected, the newest of each, when the destination
    has room, and from the output where the last turn ended, so that none is starved."""

    def __init__(self) -> None:
        self.queue: array[int] = zeros("i", EVENTS + CAPACITY)
        self.attach(Routes(0))

    def attach(self, routes: Routes) -> None:
        # One store, so that Ctrl-C cannot leave the two of different sizes.
        self._parts = routes, zeros("i", routes.count + 1)

    def resend(self) -> None:
        """Send every value again, changed or not."""
        clear(self._parts[1], self._parts[0].count)

    def take_as_sent(self, index: int, value: int) -> None:
        self._parts[1][index] = value + 1

    def collect(self, most: int) -> int:
        """Adds the values that have changed, while fewer than `most` events wait: at most
        CAPACITY less 3. Gives how many wait."""
        routes, last = self._parts
        return _collect(self.queue, routes.table, last, routes.sent, routes.count, most)

    def add(self, events: bytearray, index: int) -> bool:
        """False if there is no room."""
        count = self.queue[COUNT]
        if count == CAPACITY:
            return False
        copy(self.queue, EVENTS + count, events, index, 1)
        self.queue[COUNT] = count + 1
        return True

    @micropython.native  # so that Ctrl-C cannot split it
    def take(self, events: bytearray, count: int) -> None:
        left = self.queue[COUNT] = self.queue[COUNT] - count
        copy(events, 0, self.queue, EVENTS, count)
        copy(self.queue, EVENTS, self.queue, EVENTS + count, left)


class Port:
    """A destination, and a source, of MIDI events. `receive` leaves `size` bytes in `events`."""

    IS_WIRE = IS_MIDI = True

    def __init__(self, most_events: int) -> None:
        self.outbox = Outbox()
        self.events = bytearray(4 * most_events)
        self.size = 0
        self.echoes = 0  # counts its own values that came back, up to a few
        self.is_heard = True  # as far as it can tell
        self.lost = False  # whether an event has had to be dropped

    def attach(self, routes: Routes) -> None:
        self.outbox.attach(routes)

    def send(self) -> bool:
        """True if anything was sent, or waits to be."""
        raise NotImplementedError

    def receive(self) -> int:
        raise NotImplementedError
