"""The screen: three pages, which the encoder turns, drawn a few tiles in each tick."""

import board
from micropython import const

from .ili9341 import HEIGHT, ILI9341, TILE, WIDTH
from .menus import SetupPage, SlotsPage
from .play import PlayPage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..instrument import Instrument
    from .page import Page

_ALL_TILES = WIDTH * HEIGHT // (TILE * TILE)
_MOST_TILES = const(4)  # for a new page, or with time to spare; any other tick draws one


class Screen:
    def __init__(self, instrument: "Instrument") -> None:
        self._instrument = instrument
        self._display = ILI9341(board.SCREEN)
        self._pixels = bytearray(2 * TILE * TILE)
        slots = SlotsPage(instrument)
        self._pages: list[Page] = [PlayPage(instrument), slots, SetupPage(instrument)]
        self._index = 0
        self._tiles_to_cover = _ALL_TILES  # until the last page is gone
        self._title = board.TITLE.encode()
        instrument.store.on_slots_changed = slots.list_slots

    def attach(self) -> None:
        """Lay the playing page out for a new mapper."""
        page = PlayPage(self._instrument)
        if self._index == 0:
            self._cover_with(page)
        self._pages[0] = page

    def turn(self, steps: int) -> None:
        self._instrument.notices.banner = b""
        page = self._pages[self._index]
        if page.entered:
            page.turn(steps)
        else:
            index = (self._index + steps) % len(self._pages)
            self._cover_with(self._pages[index])
            self._index = index

    def select(self) -> None:
        notices = self._instrument.notices
        notices.banner = b""
        try:
            self._pages[self._index].select()
        except (OSError, ValueError) as error:
            notices.add(str(error))

    def draw(self, spare_time: bool) -> None:
        page = self._pages[self._index]
        page.name_slot(self._instrument.store.slot_title or self._title)
        page.refresh()
        for _ in range(_MOST_TILES if spare_time or self._tiles_to_cover else 1):
            tile = page.scene.paint_next(self._pixels)
            if tile < 0:
                break
            self._display.write_tile(tile % (WIDTH // TILE), tile // (WIDTH // TILE), self._pixels)
            page.scene.shown(tile)
            if self._tiles_to_cover:
                if self._tiles_to_cover == 1:
                    self._display.switch_on()  # no sooner, as its memory starts as noise
                self._tiles_to_cover -= 1

    def _cover_with(self, page: "Page") -> None:
        page.scene.change_all()
        self._tiles_to_cover = _ALL_TILES
