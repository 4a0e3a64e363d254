"""The screen: three pages, which the encoder turns, drawn a few tiles in each tick."""

import board
from micropython import const

from .ili9341 import HEIGHT, ILI9341, TILE, WIDTH
from .menus import SetupPage, SlotsPage
from .play import PlayPage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..gestures import Gestures
    from ..inputs import Inputs
    from ..notices import Notices
    from ..store import Store
    from .page import Page
    from .scene import Scene

_ALL_TILES = WIDTH * HEIGHT // (TILE * TILE)
# How many tiles a tick draws: of a new page, and with time to spare. Any other tick draws one.
_COVERING_TILES = const(4)
_SPARE_TILES = const(2)


class Screen:
    def __init__(
        self, store: "Store", notices: "Notices", gestures: "Gestures", inputs: "Inputs"
    ) -> None:
        self._store = store
        self._notices = notices
        self._gestures = gestures
        self._display = ILI9341(board.SCREEN)
        self._pixels = bytearray(2 * TILE * TILE)
        self._slots = SlotsPage(store, notices, gestures)
        self._pages: list[Page] = [
            PlayPage(store, notices, gestures),
            self._slots,
            SetupPage(store, notices, gestures, inputs),
        ]
        self._index = 0
        self._tiles_to_cover = _ALL_TILES  # until the last page is gone

    def attach(self) -> None:
        """Lay the playing page out for a new mapper."""
        page = PlayPage(self._store, self._notices, self._gestures)
        if self._index == 0:
            self._cover_with(page)
        self._pages[0] = page

    def turn(self, steps: int) -> None:
        """Comes first in each tick, so that the dial never works on a stale list of slots."""
        if self._slots.revision != self._store.slots_revision:
            self._slots.list_slots()
        if not steps:
            return
        self._notices.banner = b""
        page = self._pages[self._index]
        if page.entered:
            page.turn(steps)
        else:
            index = (self._index + steps) % len(self._pages)
            self._cover_with(self._pages[index])
            self._index = index

    def select(self) -> None:
        self._notices.banner = b""
        try:
            self._pages[self._index].select()
        except (OSError, ValueError) as error:
            self._notices.add(str(error))

    def draw(self, spare_time: bool) -> None:
        page = self._pages[self._index]
        page.refresh()
        tiles = _COVERING_TILES if self._tiles_to_cover else _SPARE_TILES if spare_time else 1
        while tiles and self._draw_tile(page.scene):
            tiles -= 1

    def _draw_tile(self, scene: "Scene") -> bool:
        tile = scene.paint_next(self._pixels)
        if tile < 0:
            return False
        self._display.write_tile(tile % (WIDTH // TILE), tile // (WIDTH // TILE), self._pixels)
        scene.shown(tile)
        if self._tiles_to_cover:
            if self._tiles_to_cover == 1:
                self._display.switch_on()  # no sooner, as its memory starts as noise
            self._tiles_to_cover -= 1
        return True

    def _cover_with(self, page: "Page") -> None:
        page.scene.change_all()
        self._tiles_to_cover = _ALL_TILES
