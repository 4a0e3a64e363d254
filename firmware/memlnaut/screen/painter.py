"""Paints one tile of a scene's shapes."""

import micropython
from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import object, ptr8, ptr16, ptr32

# As in scene.py: viper inlines only its own module's constants.
_X = const(0)
_Y = const(1)
_WIDTH = const(2)
_HEIGHT = const(3)
_COLOUR = const(4)
_KIND = const(5)
_TEXT = const(6)
_TILES = const(7)
_FIELDS = const(8)
_BOX = const(2)
_DISC = const(3)
_COLUMNS = const(20)
_SPACE = const(32)

HOLLOW = const(0x10000)  # added to a disc's colour, it leaves only the rim


@micropython.viper
def paint(at: int, shapes: ptr32, fields: int, text: ptr8, letters: ptr8, buffer: object) -> int:
    # `at` comes in as the tile's number, and is first so as to get a register.
    left = at % _COLUMNS << 4
    top = at // _COLUMNS << 4
    place_bits = 1024 << (top >> 4) | 1 << (left >> 5)
    pixels = ptr16(buffer)
    pairs = ptr32(buffer)
    shape = 0 - _FIELDS
    while True:
        at = shape + _FIELDS + _TILES
        while at < fields and shapes[at] & place_bits ^ place_bits:
            at += _FIELDS
        if at >= fields:
            return 0
        shape = at - _TILES
        # Everything from here on is relative to the tile.
        x = shapes[shape + _X] - left
        width = shapes[shape + _WIDTH]
        if x >= 16 or x + width <= 0:
            continue
        y = shapes[shape + _Y] - top
        last_row = y + shapes[shape + _HEIGHT]
        first_row = y if y > 0 else 0
        first_column = x if x > 0 else 0
        last_column = x + width if x + width < 16 else 16
        if last_row > 16:
            last_row = 16
        ink = shapes[shape + _COLOUR]
        kind = shapes[shape + _KIND]
        if kind == _BOX and last_column - first_column == 16:
            ink |= ink << 16
            at = first_row << 3
            while at < last_row << 3:
                pairs[at] = pairs[at + 1] = pairs[at + 2] = pairs[at + 3] = ink
                at += 4
        elif kind >= _BOX:
            for row in range(first_row, last_row):
                inset = 0
                if kind == _DISC:
                    down = 2 * (row - y) + 1 - width
                    room = width * width - down * down
                    at = width - 1  # twice the way from the centre to the row's end
                    while at * at > room:
                        at -= 2
                        inset += 1
                at = (x + inset if x + inset > 0 else 0) + (row << 4)
                end = (x + width - inset if x + width - inset < 16 else 16) + (row << 4)
                while at < end:
                    if ink & HOLLOW:
                        across = 2 * ((at & 15) - x) + 1 - width
                        if across * across + down * down < (width - 2) * (width - 2):
                            at += 1
                            continue
                    pixels[at] = ink
                    at += 1
        else:
            for column in range(first_column, last_column):
                across = (column - x) >> kind
                place = across * 10923 >> 16  # a sixth
                letter = text[shapes[shape + _TEXT] + place] - _SPACE
                bits = letters[(letter - place) * 6 + across]
                if bits:
                    for row in range(first_row, last_row):
                        if (bits >> ((row - y) >> kind)) & 1:
                            pixels[(row << 4) + column] = ink
