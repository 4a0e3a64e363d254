"""Turns the outputs into the values that a synthesiser is sent, and back."""

from array import array

import micropython
from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from nisps import Mapper
    from viper_types import ptr16, ptr32

# The halfwords of a route. Those up to VALUE are all that a destination needs.
HEAD = const(0)  # the first two bytes of its events, or 0 if it is muted
NRPN = const(1)  # its number, or NONE
COARSE = const(2)  # the controller for the value's top seven bits
FINE = const(3)  # and for the rest, or NONE
VALUE = const(4)  # in 14 bits
SHIFT = const(5)  # from the route's own numbers to those
LOW = const(6)
HIGH = const(7)
CURVE = const(8)  # where its points start in the table, or 0
STEPS = const(9)
STEP = const(10)  # the one that it is on
HEARD = const(11)  # the top seven bits that last came back, or NONE
ROUTE = const(12)

NONE = const(0xFFFF)
SEGMENTS = const(64)  # of a curve
LATELY = const(32)  # bytes for each output: a bit for each coarse value, then each fine one


@micropython.viper
def _shape(levels: ptr32, table: ptr16, count: int) -> int:
    at = 0
    for index in range(count):
        level = levels[index]
        point = table[at + CURVE]
        if point:
            point += level >> 10
            level = table[point] + ((table[point + 1] - table[point]) * (level & 1023) // 1023)
        steps = table[at + STEPS]
        if steps:
            # A step is kept until the level is an eighth of the way into the next.
            past = (level * steps >> 13) - (table[at + STEP] << 3)
            if past < -1 or past > 8:
                table[at + STEP] = level * steps >> 16
            level = table[at + STEP] * 65535 // (steps - 1)
        level += level >> 15
        value = table[at + LOW] * (65536 - level) + table[at + HIGH] * level + 32768 >> 16
        table[at + VALUE] = value << table[at + SHIFT]
        at += ROUTE
    return 0


def _middle_of_step(level: int, steps: int) -> int:
    return (level * (steps - 1) + 32768 >> 16 << 1 | 1) * 32768 // steps


def key_of(status: int, number: int, is_nrpn: bool = False) -> int:
    """For `Routes.outputs`."""
    return (status << 14 | number) << 1 | is_nrpn


class Routes:
    def __init__(self, count: int) -> None:
        self.count = count
        self.table = array("H", bytearray(2 * ROUTE * count))
        self.outputs: dict[int, int] = {}  # by what they are sent as
        self.stepped = bytearray()
        # The values that have been sent lately, and then those that were sent before that.
        self.sent = bytearray(2 * LATELY * count)

    def shape(self, levels: "array[int]") -> None:
        if len(levels) == self.count:  # in the middle of a load they may differ
            _shape(levels, self.table, self.count)

    def level_for(self, index: int, value: int) -> int:
        """The level at which an output is sent as `value`, in 14 bits, or as near as it goes."""
        at = index * ROUTE
        value >>= self.table[at + SHIFT]
        value -= self.table[at + LOW]
        level = self._share(at, value)
        if self.table[at + STEPS]:
            level = _middle_of_step(level, self.table[at + STEPS])
        at = self.table[at + CURVE]
        return self._uncurved(at, level) if at else level

    def centre_steps(self, mapper: "Mapper") -> None:
        """Comes before a like, which at the edge of a step would come back as either."""
        mapper.playback.catch_up()
        self.shape(mapper.output_levels)
        turn = len(self.stepped)
        while turn:
            turn -= 1
            self._centre(mapper, self.stepped[turn])

    def _centre(self, mapper: "Mapper", index: int) -> None:
        level = self.level_for(index, self.table[index * ROUTE + VALUE])
        mapper.set_output_level(index, level)

    def _share(self, at: int, distance: int) -> int:
        span = self.table[at + HIGH] - self.table[at + LOW]
        return max(0, min(65535, (distance * 65535 + span // 2) // span)) if span else 32768

    def _uncurved(self, first: int, level: int) -> int:
        point, stride = first, SEGMENTS
        while stride > 1:
            stride >>= 1
            if self.table[point + stride] <= level:
                point += stride
        stride = self.table[point + 1] - self.table[point] or 1
        level = ((level - self.table[point]) * 1023 + stride // 2) // stride
        return (point - first << 10) + level


class Rig:
    """A song's routes and input settings: `stored` as they are saved, and ready to play."""

    def __init__(self, stored: "dict[str, Any]", routes: Routes) -> None:
        self.stored, self.routes, self.source = stored, routes, stored["source"]
        self.names: dict[str, Any] = {}  # "inputs", "outputs" and "engine", as in the metadata
        self.controllers: dict[int, int] = {}  # each one's input
        self.ranges: list[tuple[float, float]] = []  # in a sensor's units
        self.inverted: list[bool] = []
