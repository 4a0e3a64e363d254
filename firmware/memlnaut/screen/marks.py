"""Places the playing page's moving shapes. It is apart, as machine code can never be let go."""

import micropython
from micropython import const

from .page import AMBER, CORAL, GREY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import ptr8, ptr32

TOP = const(32)
SIDE = const(160)
PAD_LEFT = const(8)
MARGIN = const(8)  # keeps the cursor inside the pad
DOTS_AT_ONCE = const(16)
SPAN = const(SIDE - 2 * MARGIN)
_MIDDLE = const(32768)

# The fields of each shape in a Group.
_X = const(0)
_Y = const(1)
WIDTH = const(2)
_HEIGHT = const(3)
_COLOUR = const(4)
_ARRANGED = const(5)


@micropython.viper
def lay_bars(bars: ptr32, sizes: ptr32, levels: ptr32, focused: ptr8, design: ptr32) -> int:
    # `sizes` has their count, their full width and their usual colour.
    for index in range(sizes[0]):
        bars[index * _ARRANGED + WIDTH] = 1 + (levels[index] * sizes[1] >> 16)
        colour = sizes[2] if focused[index] else int(GREY)
        bars[index * _ARRANGED + _COLOUR] = colour if design[index] >> 16 else int(AMBER)
    return 0


@micropython.viper
def lay_cursor(shapes: ptr32, position: ptr32, inputs: int, colour: int) -> int:
    # The ring, its hole, and the mark of the third axis.
    x = PAD_LEFT + MARGIN + (position[0] * SPAN >> 16)
    y = TOP + SIDE - MARGIN - ((position[1] if inputs > 1 else _MIDDLE) * SPAN >> 16)
    shapes[_X] = x - 7
    shapes[_Y] = y - 7
    shapes[_COLOUR] = colour
    shapes[_ARRANGED + _X] = x - 5
    shapes[_ARRANGED + _Y] = y - 5
    if inputs > 2:
        shapes[2 * _ARRANGED + _Y] = TOP + SIDE - MARGIN - 3 - (position[2] * SPAN >> 16)
    return 0


@micropython.viper
def lay_dots(dots: ptr32, first: int, likes: ptr32, pins: ptr32, here: ptr32, inputs: int) -> int:
    # `pins` has how many are likes, how many there are with the dislikes, and 0 or HOLLOW.
    for index in range(DOTS_AT_ONCE):
        at = index * _ARRANGED
        if first + index >= pins[1]:
            dots[at + WIDTH] = dots[at + _HEIGHT] = 0
            continue
        dots[at + _COLOUR] = int(AMBER if first + index < pins[0] else CORAL) | pins[2]
        like = (first + index) * inputs
        radius = 3
        if inputs > 2:  # a like looks smaller the further away it is on the third axis
            away = likes[like + 2] - here[2]
            radius = 4 - ((away if away > 0 else 0 - away) >> 14)
        up = likes[like + 1] if inputs > 1 else _MIDDLE
        dots[at + _X] = PAD_LEFT + MARGIN + (likes[like] * SPAN >> 16) - radius
        dots[at + _Y] = TOP + SIDE - MARGIN - (up * SPAN >> 16) - radius
        dots[at + WIDTH] = dots[at + _HEIGHT] = 2 * radius + 1
    return 0
