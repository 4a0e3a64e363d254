"""The playing page: the joystick among its likes, a bar for each output, and the loss."""

from array import array

from micropython import const

from .. import names
from ..heap import borrow
from ..routes import COARSE, HEAD, NONE, NRPN, ROUTE
from .marks import (
    DOTS_AT_ONCE,
    MARGIN,
    PAD_LEFT,
    SIDE,
    SPAN,
    TOP,
    WIDTH,
    lay_bars,
    lay_cursor,
    lay_dots,
)
from .page import AMBER, CORAL, GREY, NIGHT, PANEL, RULE, TEAL, VIOLET, WHITE, Page, shortened
from .painter import HOLLOW

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..gestures import Gestures
    from ..inputs import Inputs
    from ..notices import Notices
    from ..store import Store
    from .scene import Group

_DEPTH_LEFT = const(171)
_BARS_LEFT = const(204)
_BAR_WIDTH = const(108)
_MOST_LABELS = const(20)
_NAMES_LEFT = const(182)
_NAMES_WIDTH = const(132)
_NAMES_A_COLUMN = const(16)
_MOST_NAMES = const(48)
_MOST_DOTS = const(160)
MOST_SHAPES = const(32 + _MOST_DOTS + 3 * _MOST_NAMES)


class PlayPage(Page):
    """It never keeps the mapper, as a load may need its memory."""

    def __init__(
        self,
        store: "Store",
        notices: "Notices",
        gestures: "Gestures",
        inputs: "Inputs",
        shapes: "array[int]",
    ) -> None:
        super().__init__(0, store, notices, gestures, shapes)
        self._inputs, self._has_finger = inputs, False
        self._songs: list[str] = []
        self._place = 0
        self._laid_out_for = self._layout()
        self._build_pad()
        titles = names.given(store.mapper.metadata, "outputs", store.mapper.outputs)
        if any(titles) and len(titles) <= _MOST_NAMES:
            self._build_named_bars(titles)
        else:
            self._build_bars()
        scene, capacity = self.scene, b"/%d" % store.mapper.capacity
        scene.label(234, 200, b"likes", GREY)
        self._count = scene.label(270, 200, 7 - len(capacity), AMBER)
        scene.label(312 - 6 * len(capacity), 200, capacity, AMBER)
        scene.label(234, 211, b"loss", GREY)
        scene.label(270, 211, b"0.", WHITE)
        self._loss = scene.label(282, 211, 5, WHITE)
        self.jobs += [
            self._refresh_bars,
            self._refresh_cursor,
            self._refresh_dots,
            self._refresh_numbers,
        ]

    def still_suits(self) -> bool:
        """Whether the song that now plays would be laid out the same."""
        return self._laid_out_for == self._layout()

    def hint(self) -> bytes:
        mapper = self.store.mapper
        if self.entered:
            return b"Turn to a song, then push."
        if mapper.designing:
            return b"Like keeps this sound here. Dislike lets it go."
        if mapper.holding:
            return b"Move, then let go to place this sound."
        if mapper.exploring:
            return b"Like places this sound. Dislike tries another."
        if mapper.paused:
            return b"Learning is paused: its rate is at zero."
        if mapper.like_count == mapper.capacity:
            return b"Full. Dislike on a like makes room."
        if mapper.like_count and not mapper.pinned:
            return b"The likes are lifted until you teach again."
        if mapper.learning:
            return b"Learning..."
        return b"" if mapper.like_count else b"Find a sound you want to keep, and flick Like."

    def headline(self) -> bytes:
        return self._titles[self._place] if self.entered else self.gestures.last

    def select(self) -> None:
        """The first push opens the set list, and the second loads the song that it shows."""
        store = self.store
        if self.entered:
            self.entered, name = False, self._songs[self._place]
            if name != store.settings.slot:
                self.gestures.load_song(name)
            return
        store.visits += 1
        self._songs = borrow("songs").Songs().set_list()
        self._titles = [shortened(name) for name in self._songs]
        playing = store.settings.slot
        self._place = self._songs.index(playing) if playing in self._songs else 0
        self.entered = len(self._songs) > 0
        self.gestures.announce(self.gestures.last if self.entered else b"no songs yet")

    def turn(self, steps: int) -> None:
        self._place = (self._place + steps) % len(self._songs)

    def tap(self, x: int, y: int) -> None:
        self._has_finger = x < PAD_LEFT + SIDE and TOP <= y < TOP + SIDE

    def drag(self, x: int, y: int) -> None:
        if self._has_finger:
            self._inputs.point(_level(x - PAD_LEFT - MARGIN), _level(TOP + SIDE - MARGIN - y))

    def _layout(self) -> tuple:
        mapper, routes = self.store.mapper, self.store.rig.stored["routes"]
        return (
            mapper.inputs,
            mapper.outputs,
            mapper.capacity,
            mapper.metadata.get("outputs"),
            routes,
        )

    def _build_pad(self) -> None:
        scene, mapper = self.scene, self.store.mapper
        scene.box(PAD_LEFT, TOP, SIDE, SIDE, PANEL)
        for quarter in (1, 2, 3):
            offset = MARGIN + quarter * SPAN // 4
            scene.box(PAD_LEFT + offset, TOP, 1, SIDE, RULE)
            scene.box(PAD_LEFT, TOP + offset, SIDE, 1, RULE)
        depth_width = 5 if mapper.inputs > 2 else 0
        scene.box(_DEPTH_LEFT, TOP, depth_width, SIDE, PANEL)
        self._cursor = scene.group(
            [
                scene.disc(PAD_LEFT, TOP, 15, WHITE),
                scene.disc(PAD_LEFT, TOP, 11, NIGHT),
                scene.box(_DEPTH_LEFT, TOP, depth_width, 7, WHITE),
            ]
        )
        self._dots = [
            scene.hidden_discs(DOTS_AT_ONCE)
            for _ in range(0, min(mapper.pins.room, _MOST_DOTS), DOTS_AT_ONCE)
        ]
        self._next_dots, self._pins = 0, array("i", (0, 0, 0))
        self._likes, self._likes_revision = mapper.like_levels(), mapper.likes_revision

    def _build_bars(self) -> None:
        scene, count = self.scene, self.store.mapper.outputs
        pitch = min(SIDE // count, 40)
        height = max(1, pitch * 7 // 10)
        first = TOP + (SIDE - pitch * count + pitch - height) // 2
        tops = range(first, first + pitch * count, pitch)
        self._sizes = array("i", (count, _BAR_WIDTH, TEAL))
        if count > _MOST_LABELS:
            scene.box(_BARS_LEFT, TOP, _BAR_WIDTH, SIDE, PANEL)
        else:
            for index, y in enumerate(tops):
                scene.box(_BARS_LEFT, y, _BAR_WIDTH, height, PANEL)
                scene.label(_BARS_LEFT - 22, y + (height - 7) // 2, self._address(index), GREY)
        self._bars = scene.group([scene.box(_BARS_LEFT, y, 0, height, TEAL) for y in tops])

    def _build_named_bars(self, titles: list[str]) -> None:
        """Each bar lies under its name, in as many columns as it takes."""
        scene, count = self.scene, len(titles)
        columns = -(-count // _NAMES_A_COLUMN)
        rows, across = -(-count // columns), (_NAMES_WIDTH + 4) // columns
        pitch, letters = min(SIDE // rows, 24), (across - 3) // 6
        places = [(_NAMES_LEFT + n // rows * across, TOP + n % rows * pitch) for n in range(count)]
        height, self._sizes = max(2, pitch - 14), array("i", (count, across - 4, TEAL))
        for index, (x, y) in enumerate(places):
            scene.box(x, y + 8, across - 4, height, RULE)
            scene.label(x, y, titles[index][:letters].encode() or self._address(index), GREY)
        self._bars = scene.group([scene.box(x, y + 8, 0, height, TEAL) for x, y in places])

    def _address(self, index: int) -> bytes:
        route = self.store.rig.routes.table[index * ROUTE : (index + 1) * ROUTE]
        if route[HEAD] & 15 != 0xB:
            return b" PB" if route[HEAD] else b"off"
        return b"%3d" % route[COARSE] if route[NRPN] == NONE else b"NRP"

    def _mood(self, usual: int) -> int:
        mapper = self.store.mapper
        if mapper.holding:
            return AMBER
        if mapper.jolting:
            return CORAL
        return VIOLET if mapper.exploring else usual

    def _refresh_bars(self) -> None:
        mapper, bars, self._sizes[2] = self.store.mapper, self._bars, self._mood(TEAL)
        lay_bars(
            bars.wanted, self._sizes, mapper.output_levels, mapper.focused, mapper.playback.design
        )
        self.scene.arrange(bars)

    def _refresh_cursor(self) -> None:
        mapper = self.store.mapper
        lay_cursor(self._cursor.wanted, mapper.position_levels, mapper.inputs, self._mood(WHITE))
        self.scene.arrange(self._cursor)

    def _refresh_dots(self) -> None:
        mapper = self.store.mapper
        if self._likes_revision != mapper.likes_revision:
            self._likes, self._likes_revision = mapper.like_levels(), mapper.likes_revision
        self._pins[0] = mapper.like_count
        self._pins[1] = self._pins[0] + mapper.dislike_count
        self._pins[2] = 0 if mapper.pinned else HOLLOW
        dots = self._next_group()
        lay_dots(
            dots.wanted,
            self._next_dots * DOTS_AT_ONCE,
            self._likes,
            self._pins,
            mapper.position_levels,
            mapper.inputs,
        )
        self.scene.arrange(dots)

    def _next_group(self) -> "Group":
        """Those that are not in use, and show nothing, have no turn."""
        turn = (self._next_dots + 1) % len(self._dots)
        if turn * DOTS_AT_ONCE >= self._pins[1] and not self._dots[turn].wanted[WIDTH]:
            turn = 0
        self._next_dots = turn
        return self._dots[turn]

    def _refresh_numbers(self) -> None:
        self.scene.number(self._count, self.store.mapper.like_count)
        # A 1 that is too far left to show keeps the leading zeros.
        self.scene.number(self._loss, 100_000 + min(self.store.mapper.loss_level // 10, 99_999))


def _level(pixels: int) -> int:
    return max(0, min(65535, pixels * 65535 // SPAN))
