"""The screen: three pages, worked by the dial or a finger, and drawn a few tiles in each tick."""

import sys

import board
import micropython
from micropython import const

from ..heap import Packed, let_go
from .ili9341 import HEIGHT, ILI9341, TILE, WIDTH
from .page import Waiting, tab_at
from .scene import room_for
from .touch import Touch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..gestures import Gestures
    from ..inputs import Inputs
    from ..notices import Notices
    from ..store import Store
    from .page import Page
    from .scene import Scene
    from .targets import Targets

_ALL_TILES = WIDTH * HEIGHT // (TILE * TILE)
# How many tiles a tick draws: of a new page, and with time to spare. Any other tick draws one.
_COVERING_TILES = const(4)
_SPARE_TILES = const(2)
_FIRST_TICKS = const(6)
_MINUTE = const(12_000)
PLAY = "memlnaut.screen.play"
_MENUS = ("memlnaut.screen.menus", "memlnaut.screen.setup")
_SLOTS = const(1)  # places among the pages
_SETUP = const(2)


class Screen:
    """A menu is built when it is turned to. Beside the sound there is no room to keep it after."""

    def __init__(
        self, store: "Store", notices: "Notices", gestures: "Gestures", inputs: "Inputs"
    ) -> None:
        self._store = store
        self._notices = notices
        self._gestures = gestures
        self._inputs = inputs
        self._display = ILI9341(board.SCREEN)
        self.touch: Touch | None = None
        if "touch_cs" in board.SCREEN:
            self.touch = Touch(self._display.spi, board.SCREEN["touch_cs"], store.settings)
        self._pixels = bytearray(2 * TILE * TILE)
        self._pages: list[Any] = []
        self._page: Any = None
        self._changes = self._stale = self._index = 0
        self.shapes: Any = None  # the playing page's, which are never let go, as they are large
        self.idle_ticks = _MINUTE  # since the dial or the glass was last used, up to a minute's
        self._build_pages()

    def come_back(self) -> bool:
        """Does a little towards building the pages again. True once it has them."""
        if PLAY not in sys.modules:
            __import__(PLAY)
            return False
        self._build_pages()
        return True

    def _build_pages(self) -> None:
        from .play import MOST_SHAPES, PlayPage

        if self._pages:
            return
        given = self._store, self._notices, self._gestures
        shapes = self.shapes = self.shapes or room_for(MOST_SHAPES)
        self._pages = [PlayPage(*given, self._inputs, shapes), None, None]
        self._changes = self._store.changes
        self._turn_to(0)

    def make_way(self) -> None:
        """Shows only the last gesture, and gives up the heap of the pages and their code."""
        if self._pages:
            self._pages = []
            self._cover_with(Waiting(0, self._store, self._notices, self._gestures))
            let_go(_MENUS + (PLAY,))

    def follow_store(self) -> None:
        """Lay the playing page out for a new mapper or rig."""
        if self._changes == self._store.changes or not self._pages:
            return
        page: Any = self._pages[0]
        if not isinstance(page, Waiting) and page.still_suits():
            page.entered = False
        else:
            from .play import PlayPage

            # For the moment, as the new one takes its memory.
            self._pages[0] = Waiting(0, self._store, self._notices, self._gestures)
            if self._page is page:
                self._page = self._pages[0]
            page = None
            with Packed(hurry=True):
                self._pages[0] = PlayPage(
                    self._store, self._notices, self._gestures, self._inputs, self.shapes
                )
            if self._index == 0:
                self._turn_to(0)
        if self._pages[_SETUP]:
            self._pages[_SETUP].list_rows()
        self._changes = self._store.changes

    def poll(self, steps: int) -> None:
        """Comes first in each tick, so that the dial never works on a stale list of slots."""
        if self.idle_ticks < _MINUTE:
            self.idle_ticks += 1
        if self._index == _SLOTS and self._pages:
            if self._pages[_SLOTS].revision != self._store.slots_revision:
                self._pages[_SLOTS].list_slots()
        if steps and self._is_free():
            if self._page.entered:
                self._page.turn(steps)
            else:
                self._turn_to((self._index + steps) % len(self._pages))
        if self.touch is not None and self.touch.poll():
            self._follow_finger(self.touch)

    def select(self) -> None:
        if self._is_free():
            self._attempt(False)

    def calibrate(self) -> "Targets":
        from .targets import Targets

        targets = Targets(self._store, self._notices, self._gestures, self.touch)
        self._cover_with(targets)
        return targets

    def _is_free(self) -> bool:
        self._notices.banner = b""
        if self._store.settings.locked:
            self._gestures.announce(b"locked")
        else:
            self.idle_ticks = 0
        return len(self._pages) > 0 and not self._store.settings.locked

    def _follow_finger(self, touch: Touch) -> None:
        if touch.is_new and self._is_free():
            tab = tab_at(touch.x, touch.y)
            if tab >= 0 and self._page is self._pages[self._index]:
                self._page.entered = False
                self._turn_to(tab)
            else:
                self._attempt(True)
        if not self._store.settings.locked:
            self.idle_ticks = 0
            self._page.drag(touch.x, touch.y)

    @micropython.native  # whose frame is on the stack: its handler would put it on the heap
    def _attempt(self, by_touch: bool) -> None:
        try:
            if by_touch and self.touch is not None:
                self._page.tap(self.touch.x, self.touch.y)
            else:
                self._page.select()
        except (OSError, ValueError) as error:
            self._notices.add(str(error))

    def _turn_to(self, index: int) -> None:
        if self._store.sound is not None or index and self._pages[index] is None:
            self._keep_menu(index)
        self._index = index
        self._cover_with(self._pages[index])

    def _keep_menu(self, index: int) -> None:
        """Builds that one, if it is a menu. If that fails, the playing page is left showing."""
        pages = self._pages
        if self._store.sound is not None and (index != self._index or not index):
            self._index, pages[_SLOTS], pages[_SETUP] = 0, None, None
            self._cover_with(pages[0])
            if not index:
                let_go(_MENUS)
        if pages[index] is None:
            self._store.visits += 1
            pages[index] = self._new_menu(index)

    def _new_menu(self, index: int) -> "Page":
        given = self._store, self._notices, self._gestures
        with Packed(hurry=True):
            if index == _SLOTS:
                from .menus import SlotsPage

                return SlotsPage(*given)
            from .setup import SetupPage

            return SetupPage(*given, self._inputs, self.touch and self.calibrate)

    def draw(self, spare_time: bool) -> None:
        if self._changes != self._store.changes and self._pages:
            # A new song's values go out first.
            self._stale += 1
            if self._stale < _FIRST_TICKS:
                return
            self._store.visits += 1
            self.follow_store()
        self._stale = 0
        if self._page.is_over:
            self._turn_to(self._index)
        page = self._page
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
        self._page = page
        self._tiles_to_cover = _ALL_TILES
