"""A picture kept as a list of boxes, discs and labels, with a note of which tiles have changed.

There is no frame buffer. A changed tile is painted from the list into one small buffer, so shapes
may overlap, nothing flickers, and changing a scene allocates nothing once it is built.
"""

from array import array

import micropython
from micropython import const

from . import font

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import ptr8, ptr16

# The fields of a shape. A shape is known by the index of its first field.
_X = const(0)
_Y = const(1)
_WIDTH = const(2)
_HEIGHT = const(3)
_COLOUR = const(4)
_KIND = const(5)
_TEXT = const(6)
_FIELDS = const(7)

# A label's kind is also the shift that enlarges its letters.
_SMALL_LABEL = const(0)
_LARGE_LABEL = const(1)
_BOX = const(2)
_DISC = const(3)

_COLUMNS = const(20)  # of tiles, 16 pixels square
_ROWS = const(15)
_SPACE = const(32)


@micropython.viper
def _mark(changed: ptr8, x: int, y: int, width: int, height: int) -> int:
    row = y >> 4
    while width > 0 and (row << 4) < y + height and row < _ROWS:
        column = x >> 4
        while (column << 4) < x + width and column < _COLUMNS:
            changed[row * _COLUMNS + column] = 1
            column += 1
        row += 1
    return 0


@micropython.viper
def _paint(
    pixels: ptr16, shapes: ptr16, fields: int, text: ptr8, letters: ptr8, left: int, top: int
) -> int:
    at = 0  # the first locals get the registers
    end = 0
    shape = 0 - _FIELDS
    while shape + _FIELDS < fields:
        shape += _FIELDS
        # Everything from here on is relative to the tile.
        y = shapes[shape + _Y] - top
        last_row = y + shapes[shape + _HEIGHT]
        if y >= 16 or last_row <= 0:
            continue
        x = shapes[shape + _X] - left
        width = shapes[shape + _WIDTH]
        if x >= 16 or x + width <= 0:
            continue
        first_row = y if y > 0 else 0
        first_column = x if x > 0 else 0
        last_column = x + width if x + width < 16 else 16
        if last_row > 16:
            last_row = 16
        ink = shapes[shape + _COLOUR]
        kind = shapes[shape + _KIND]
        if kind == _BOX:
            for row in range(first_row, last_row):
                at = (row << 4) + first_column
                end = (row << 4) + last_column
                while at < end:
                    pixels[at] = ink
                    at += 1
        elif kind == _DISC:
            for row in range(first_row, last_row):
                down = 2 * (row - y) + 1 - width
                for column in range(first_column, last_column):
                    across = 2 * (column - x) + 1 - width
                    if across * across + down * down <= width * width:
                        pixels[(row << 4) + column] = ink
        else:
            for column in range(first_column, last_column):
                across = (column - x) >> kind
                place = across // 6
                letter = text[shapes[shape + _TEXT] + place] - _SPACE
                bits = letters[(letter - place) * 6 + across]
                if bits:
                    for row in range(first_row, last_row):
                        if (bits >> ((row - y) >> kind)) & 1:
                            pixels[(row << 4) + column] = ink
    return 0


class Scene:
    """Later shapes cover earlier ones. Positions are never negative."""

    def __init__(self) -> None:
        self._shapes = array("H")
        self._text = bytearray(1)
        self._written: dict[int, bytes | None] = {}
        self._changed = bytearray(_COLUMNS * _ROWS)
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

    def place(self, shape: int, x: int, y: int, width: int, height: int) -> None:
        """Move a box or a disc. A width of 0 hides it."""
        shapes = self._shapes
        if (
            shapes[shape + _X] != x
            or shapes[shape + _Y] != y
            or shapes[shape + _WIDTH] != width
            or shapes[shape + _HEIGHT] != height
        ):
            self._touch(shape)
            _mark(self._changed, x, y, width, height)
            shapes[shape + _X], shapes[shape + _Y] = x, y
            shapes[shape + _WIDTH], shapes[shape + _HEIGHT] = width, height

    def stretch(self, shape: int, width: int) -> None:
        """Change a box's width, and redraw only the end that moved."""
        shapes = self._shapes
        old = shapes[shape + _WIDTH]
        if width != old:
            x = shapes[shape + _X] + min(old, width)
            _mark(self._changed, x, shapes[shape + _Y], abs(width - old), shapes[shape + _HEIGHT])
            shapes[shape + _WIDTH] = width

    def recolour(self, shape: int, colour: int) -> None:
        if self._shapes[shape + _COLOUR] != colour:
            self._touch(shape)
            self._shapes[shape + _COLOUR] = colour

    def write(self, label: int, text: bytes) -> None:
        """Show as much of `text` as fits. It is UTF-8, and what is not ASCII becomes `?`."""
        if self._written[label] is text:
            return
        room = (self._shapes[label + _WIDTH] >> self._shapes[label + _KIND]) // 6
        place = 0
        for byte in text:
            if place < room and not 0x80 <= byte < 0xC0:
                self.put(label, place, byte if _SPACE <= byte < 127 else 0x3F)
                place += 1
        while place < room:
            self.put(label, place, _SPACE)
            place += 1
        self._written[label] = text

    def number(self, label: int, place: int, digits: int, value: int, fill: int = _SPACE) -> None:
        """Write a whole number over part of a label, ranged right."""
        at = place + digits - 1
        self.put(label, at, 0x30 + value % 10)
        while at > place:
            at -= 1
            value //= 10
            self.put(label, at, 0x30 + value % 10 if value else fill)

    def put(self, label: int, place: int, letter: int) -> None:
        shapes = self._shapes
        at = shapes[label + _TEXT] + place
        if self._text[at] != letter:
            self._written[label] = None
            pitch = 6 << shapes[label + _KIND]
            x = shapes[label + _X] + place * pitch
            _mark(self._changed, x, shapes[label + _Y], pitch, shapes[label + _HEIGHT])
            self._text[at] = letter

    def change_all(self) -> None:
        _mark(self._changed, 0, 0, 16 * _COLUMNS, 16 * _ROWS)

    def paint_next(self, pixels: bytearray) -> int:
        """Paint a changed tile, and return its number, or -1. Each tile has its turn."""
        tile = self._changed.find(b"\1", self._next_tile)
        if tile < 0:
            tile = self._changed.find(b"\1")
        if tile >= 0:
            left, top = tile % _COLUMNS << 4, tile // _COLUMNS << 4
            _paint(pixels, self._shapes, len(self._shapes), self._text, font.COLUMNS, left, top)
        return tile

    def shown(self, tile: int) -> None:
        self._changed[tile] = 0
        self._next_tile = tile + 1

    def _add(self, *fields: int) -> int:
        self._shapes.extend(array("H", fields))
        return len(self._shapes) - _FIELDS

    def _touch(self, shape: int) -> None:
        shapes = self._shapes
        x, y = shapes[shape + _X], shapes[shape + _Y]
        _mark(self._changed, x, y, shapes[shape + _WIDTH], shapes[shape + _HEIGHT])
