"""A picture kept as a list of boxes, discs and labels, with a note of which tiles have changed.

There is no frame buffer. A changed tile is painted from the list into one small buffer, so shapes
may overlap, nothing flickers, and changing a scene allocates nothing once it is built.
"""

from array import array

import micropython
from micropython import const
from nisps.kernels.words import zeros

from ..heap import borrow
from .painter import paint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import object, ptr8, ptr32

# The fields of a shape. A shape is known by the index of its first field.
_X = const(0)
_Y = const(1)
_WIDTH = const(2)
_HEIGHT = const(3)
_COLOUR = const(4)
_KIND = const(5)
_TEXT = const(6)
_TILES = const(7)  # a bit for each pair of tile columns that it touches, then one for each row
_FIELDS = const(8)
_ARRANGED = const(5)  # how many of them a Group sets

# A label's kind is also the shift that enlarges its letters.
_SMALL_LABEL = const(0)
_LARGE_LABEL = const(1)
_BOX = const(2)
_DISC = const(3)

_COLUMNS = const(20)  # of tiles, 16 pixels square
_ROWS = const(15)
_SPACE = const(32)
_ZERO = const(48)
_UNKNOWN = const(63)
_MOST_DIGITS = const(8)

_LETTERS = borrow("screen.font").letters()  # whose drawing of them is eight times their size


@micropython.viper
def _mark(changed: ptr32, x: int, y: int, width: int, height: int) -> int:
    # `changed` has a word for each row of tiles, and a bit for each column. Gives their _TILES.
    if width <= 0 or height <= 0:
        return 0
    last = x + width - 1 >> 4
    bottom = y + height - 1 >> 4
    last = last if last < _COLUMNS else _COLUMNS - 1
    bottom = bottom if bottom < _ROWS else _ROWS - 1
    for row in range(y >> 4, bottom + 1):
        changed[row] |= (2 << last) - (1 << (x >> 4))
    return (2048 << bottom) - (1024 << (y >> 4)) | (2 << (last >> 1)) - (1 << (x >> 5))


@micropython.viper
def _arrange(shapes: ptr32, changed: object, shape: int, wanted: ptr32, count: int) -> int:
    at = 0
    for _ in range(count):
        x = shapes[shape + _X]
        y = shapes[shape + _Y]
        width = shapes[shape + _WIDTH]
        height = shapes[shape + _HEIGHT]
        new_width = wanted[at + _WIDTH]
        if (
            x != wanted[at + _X]
            or y != wanted[at + _Y]
            or height != wanted[at + _HEIGHT]
            or shapes[shape + _COLOUR] != wanted[at + _COLOUR]
        ):
            _mark(changed, x, y, width, height)
            for field in range(_ARRANGED):
                shapes[shape + field] = wanted[at + field]
            x = wanted[at + _X]
            y = wanted[at + _Y]
            shapes[shape + _TILES] = int(_mark(changed, x, y, new_width, wanted[at + _HEIGHT]))
        elif new_width > width:  # only the end that moved is redrawn
            shapes[shape + _TILES] |= int(_mark(changed, x + width, y, new_width - width, height))
            shapes[shape + _WIDTH] = new_width
        elif new_width < width:
            _mark(changed, x + new_width, y, width - new_width, height)
            shapes[shape + _WIDTH] = new_width
        shape += _FIELDS
        at += _ARRANGED
    return 0


@micropython.viper
def _recolour(shapes: ptr32, changed: object, shape: int, colour: int) -> int:
    if shapes[shape + _COLOUR] != colour:
        shapes[shape + _COLOUR] = colour
        width = shapes[shape + _WIDTH]
        _mark(changed, shapes[shape + _X], shapes[shape + _Y], width, shapes[shape + _HEIGHT])
    return 0


@micropython.viper
def _write(
    shapes: ptr32, changed: object, letters: ptr8, label: int, text: ptr8, size: int
) -> int:
    place = shapes[label + _TEXT]
    pitch = 6 << shapes[label + _KIND]
    x = shapes[label + _X]
    end = x + shapes[label + _WIDTH]
    first = last = at = 0  # the first two are the sides of what has changed
    while x < end:
        letter = text[at] if at < size else _SPACE
        at += 1
        if letter >> 6 == 2:  # the rest of a UTF-8 character
            continue
        if letter < _SPACE or letter > 126:
            letter = _UNKNOWN
        if letters[place] != letter:
            letters[place] = letter
            first = first if last else x
            last = x + pitch
        place += 1
        x += pitch
    if last:
        _mark(changed, first, shapes[label + _Y], last - first, shapes[label + _HEIGHT])
    return 0


@micropython.viper
def _spell(digits: ptr8, shapes: ptr32, label: int, value: int) -> int:
    count = shapes[label + _WIDTH] // (6 << shapes[label + _KIND])
    for place in range(count):
        digits[count - 1 - place] = _ZERO + value % 10 if value or not place else _SPACE
        value //= 10
    return 0


@micropython.viper
def _next_changed(changed: ptr32, tile: int) -> int:
    row = tile // _COLUMNS
    column = tile % _COLUMNS
    for _ in range(_ROWS + 1):
        if row == _ROWS:
            row = 0
        if changed[row] >> column:
            while not changed[row] >> column & 1:
                column += 1
            return row * _COLUMNS + column
        row += 1
        column = 0
    return -1


def room_for(count: int) -> "array[int]":
    return zeros("i", count * _FIELDS)


class Group:
    """Boxes or discs that were added one after another, and are arranged together.

    `wanted` has x, y, width, height and colour for each. A width of 0 hides a shape.
    """

    def __init__(self, first: int, count: int, wanted: array) -> None:
        self.first = first
        self.count = count
        self.wanted = wanted


class Scene:
    """Later shapes cover earlier ones. Positions are never negative."""

    def __init__(self, shapes: "array[int] | None" = None) -> None:
        """`shapes` is the memory of a scene that is done with: the heap may have no such piece."""
        self._shapes = array("i") if shapes is None else shapes
        self._text = bytearray(1)
        self._digits = bytearray(_MOST_DIGITS)
        self._fields = 0
        self._written: dict[int, object] = {}  # for each label, the text or number that it has
        self._changed = array("i", [0] * _ROWS)
        self._next_tile = 0

    def box(self, x: int, y: int, width: int, height: int, colour: int) -> int:
        return self._add(x, y, width, height, colour, _BOX, 0)

    def disc(self, x: int, y: int, diameter: int, colour: int) -> int:
        return self._add(x, y, diameter, diameter, colour, _DISC, 0)

    def label(self, x: int, y: int, text: bytes | int, colour: int, large: bool = False) -> int:
        """`text` is the first text, or the number of letters to leave room for."""
        if isinstance(text, int):
            text = b" " * text
        kind = _LARGE_LABEL if large else _SMALL_LABEL
        shape = self._add(x, y, 6 * len(text) << kind, 8 << kind, colour, kind, len(self._text))
        self._text.extend(b" " * len(text))
        self._written[shape] = None
        self.write(shape, text)
        return shape

    def group(self, shapes: list[int]) -> Group:
        wanted = array("i")
        for shape in shapes:
            wanted.extend(self._shapes[shape : shape + _ARRANGED])
        return Group(shapes[0], len(shapes), wanted)

    def hidden_discs(self, count: int) -> Group:
        """Far quicker than adding each."""
        first = self._fields
        discs = array("i", (0, 0, 0, 0, 0, _DISC, 0, 0) * count)
        self._shapes[self._fields : self._fields + len(discs)] = discs
        self._fields += _FIELDS * count
        return Group(first, count, zeros("i", _ARRANGED * count))

    def arrange(self, group: Group) -> None:
        _arrange(self._shapes, self._changed, group.first, group.wanted, group.count)

    def recolour(self, shape: int, colour: int) -> None:
        _recolour(self._shapes, self._changed, shape, colour)

    def write(self, label: int, text: bytes) -> None:
        """Show as much of `text` as fits. It is UTF-8, and what is not ASCII becomes `?`."""
        if self._written[label] is not text:
            self._written[label] = None  # first, in case of Ctrl-C
            _write(self._shapes, self._changed, self._text, label, text, len(text))
            self._written[label] = text

    def number(self, label: int, value: int) -> None:
        """Write a whole number, ranged right, in a label of up to eight letters."""
        if self._written[label] is not value:  # a small int is its own identity
            self._written[label] = None
            _spell(self._digits, self._shapes, label, value)
            _write(self._shapes, self._changed, self._text, label, self._digits, _MOST_DIGITS)
            self._written[label] = value

    def change_all(self) -> None:
        _mark(self._changed, 0, 0, 16 * _COLUMNS, 16 * _ROWS)

    def paint_next(self, pixels: bytearray) -> int:
        """Paint a changed tile, and return its number, or -1. Each tile has its turn."""
        tile = _next_changed(self._changed, self._next_tile)
        if tile >= 0:
            paint(tile, self._shapes, self._fields, self._text, _LETTERS, pixels)
        return tile

    def shown(self, tile: int) -> None:
        self._changed[tile // _COLUMNS] &= ~(1 << tile % _COLUMNS)
        self._next_tile = tile + 1

    def _add(self, *fields: int) -> int:
        shape = array("i", fields + (_mark(self._changed, *fields[:4]),))
        self._shapes[self._fields : self._fields + _FIELDS] = shape  # which grows it if need be
        self._fields += _FIELDS
        return self._fields - _FIELDS
