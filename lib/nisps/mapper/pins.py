# The pins: each like and dislike is a position, and the sound that must be heard there.
#
# A pin's row in the table is never rewritten while anything lists it, so a snapshot needs only a
# copy of the page. Each change to the list is one viper call, which Ctrl-C cannot split.

from array import array

import micropython
from micropython import const

from .. import checks
from ..kernels.words import copy, zeros
from .points import Point

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import ptr32

# The words of the page.
AUDITION = const(0)  # what plays in the mapping's place: 0, NUDGED or RANDOM
LESSON = const(1)  # 0, LEARNING, or FADING into what was learnt
STRAYED = const(2)  # why the pins are lifted: 0, JOLTED or RANDOMISED
FIELD = const(3)  # changes when the weights do, other than by learning
LIKES = const(4)
PINS = const(5)  # the likes and the dislikes
ROWS = const(6)  # of the likes, oldest first, and then of the dislikes

NUDGED = const(1)
RANDOM = const(2)
LEARNING = const(1)
FADING = const(2)
JOLTED = const(1)
RANDOMISED = const(2)

UNIT = const(16384)  # a gap is a squared distance, in which this is a length of 1
_SAME_PLACE = const(655 * 655)  # 0.04
_FAR = const(0x2FFFFFFF)
_TAKEN = const(0x3FFFFFFF)


class Pins:
    """Dislikes have the room that likes leave, and a quarter more. The oldest gives way."""

    def __init__(self, inputs: int, outputs: int, capacity: int, undo_depth: int) -> None:
        self.inputs, self.outputs, self.width = inputs, outputs, inputs + outputs
        self.capacity = capacity
        self.room = capacity + max(4, capacity // 4)
        self.page = zeros("i", ROWS + self.room)
        # Each snapshot is followed by at most one new pin, so one row is always free.
        self.size = self.room + undo_depth + 1
        self.table = checks.reserve("the likes", self.size * self.width)
        self.spots = zeros("i", self.size * inputs)  # each row's position, as levels
        self.serials = zeros("i", self.size)  # tell a row from what it held before
        self.gaps = zeros("i", self.room)  # of each listed pin, from the position last measured
        # For the next pin, as its caller gives it.
        self.spot, self.sound = Point(inputs, "the input"), Point(outputs, "the output")
        self._written = 0
        self._listed_spots = zeros("i", self.room * inputs)

    def measure(self, position: Point) -> int:
        """Gives the index of the nearest like that is in the same place, or -1."""
        return _measure(self.gaps, self.page, self.spots, position.levels, self.inputs)

    def write(self, row: int, position: Point, sound: array) -> None:
        self._written += 1
        self.serials[row] = self._written
        copy(self.spots, row * self.inputs, position.levels, 0, self.inputs)
        row *= self.width
        copy(self.table, row, position.values, 0, self.inputs)
        copy(self.table, row + self.inputs, sound, 0, self.outputs)

    def enlist(self, row: int, is_like: bool, replaced: int) -> None:
        """Drops the like of index `replaced`, and any dislikes at the position last measured."""
        _enlist(self.page, self.gaps, row, is_like, replaced, self.room)

    def delist(self, index: int) -> None:
        """Drops that like."""
        page = self.page[: ROWS + index] + self.page[ROWS + index + 1 :]
        page[LIKES] -= 1
        page[PINS] -= 1
        copy(self.page, 0, page, 0, len(page))

    def row_of_like(self, index: int) -> int:
        return self.page[ROWS + checks.whole("index", index, 0, self.page[LIKES] - 1)]

    def is_place_of_another(self, index: int) -> bool:
        """Whether any like but that one is at the position last measured."""
        for other in range(self.page[LIKES]):
            if other != index and self.gaps[other] < _SAME_PLACE:
                return True
        return False

    def rows(self) -> array:
        return self.page[ROWS : ROWS + self.page[PINS]]

    def contents(self, row: int) -> "memoryview[float]":
        """The position, and then the sound."""
        return memoryview(self.table)[row * self.width : (row + 1) * self.width]  # type: ignore

    def in_file_order(self) -> "list[memoryview[float]]":
        """The contents of each dislike, and then of each like."""
        rows, likes = self.rows(), self.page[LIKES]
        return [self.contents(row) for row in rows[likes:] + rows[:likes]]

    def list_spots(self) -> array:
        _list_spots(self._listed_spots, self.page, self.spots, self.inputs)
        return self._listed_spots

    def take_nearest(self) -> int:
        """The row of the like nearest the position last measured, which it then passes over."""
        return _take_nearest(self.page, self.gaps)


@micropython.viper
def _measure(gaps: ptr32, page: ptr32, spots: ptr32, to: ptr32, size: int) -> int:
    nearest = -1
    least = _SAME_PLACE
    for index in range(page[PINS]):
        at = page[ROWS + index] * size
        gap = 0
        axis = size
        while axis and gap < _FAR:
            axis -= 1
            step = spots[at + axis] - to[axis] + 2 >> 2
            gap += step * step
        gaps[index] = gap
        if gap < least and index < page[LIKES]:
            least = gap
            nearest = index
    return nearest


@micropython.viper
def _enlist(page: ptr32, gaps: ptr32, row: int, is_like: int, replaced: int, room: int) -> int:
    likes = page[LIKES]
    kept = 0
    for index in range(page[PINS]):
        if index != replaced and (index < likes or gaps[index] >= _SAME_PLACE):
            page[ROWS + kept] = page[ROWS + index]
            kept += 1
    if replaced >= 0:
        likes -= 1
    if kept == room:
        kept -= 1
        for index in range(likes, kept):
            page[ROWS + index] = page[ROWS + index + 1]
    page[PINS] = kept + 1
    while is_like and kept > likes:
        page[ROWS + kept] = page[ROWS + kept - 1]
        kept -= 1
    page[ROWS + kept] = row
    page[LIKES] = likes + is_like
    return 0


@micropython.viper
def _list_spots(out: ptr32, page: ptr32, spots: ptr32, size: int) -> int:
    for index in range(page[PINS]):
        for axis in range(size):
            out[index * size + axis] = spots[page[ROWS + index] * size + axis]
    return 0


@micropython.viper
def _take_nearest(page: ptr32, gaps: ptr32) -> int:
    best = 0
    for index in range(page[LIKES]):
        if gaps[index] < gaps[best]:
            best = index
    gaps[best] = _TAKEN
    return page[ROWS + best]
