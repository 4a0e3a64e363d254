"""What every page has: the slot's name and the tabs above, the last gesture and a line below."""

import board
from micropython import const

from .ili9341 import HEIGHT, WIDTH, colour
from .scene import Scene

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array
    from collections.abc import Callable

    from ..gestures import Gestures
    from ..notices import Notices
    from ..store import Store

NIGHT = colour(0x0C1018)
PANEL = colour(0x1C2434)
RULE = colour(0x303C54)
GREY = colour(0x8C98B0)
WHITE = colour(0xF0F4F8)
TEAL = colour(0x30D4BC)
AMBER = colour(0xFFC040)
CORAL = colour(0xFF6470)
VIOLET = colour(0xA890FF)

_TABS = (b"PLAY", b"SLOTS", b"SETUP")
_LINE_LETTERS = const(51)
_LOCKED = b"Locked. lock(False) at the prompt frees the panel."
_TABS_LEFT = const(202)
_TABS_BOTTOM = const(30)


class Page:
    def __init__(
        self,
        tab: int,
        store: "Store",
        notices: "Notices",
        gestures: "Gestures",
        shapes: "array[int] | None" = None,
    ) -> None:
        self.store = store
        self.gestures = gestures
        self._notices = notices
        self._board_title = board.TITLE.encode()
        self.entered = False  # the encoder belongs to the page, and no longer turns pages
        self.is_over = False  # for one that is shown in place of the others for a while
        self.scene = scene = Scene(shapes)
        scene.box(0, 0, WIDTH, HEIGHT, NIGHT)
        scene.box(0, 0, WIDTH, 25, PANEL)
        self._saved_lamp = scene.disc(8, 8, 8, TEAL)
        self._title = scene.label(22, 5, 14, WHITE, large=True)
        x = _TABS_LEFT
        for index, name in enumerate(_TABS):
            scene.label(x, 9, name, WHITE if index == tab else GREY)
            if index == tab:
                scene.box(x - 3, 23, 6 * len(name) + 5, 2, TEAL)
            x += 6 * len(name) + 13
        self._gesture = scene.label(8, 201, 17, WHITE, large=True)
        self._percent = scene.label(128, 201, 3, TEAL, large=True)
        self._percent_sign = scene.label(164, 201, 1, TEAL, large=True)
        self._line = scene.label(8, 226, _LINE_LETTERS, GREY)
        self._banner = b""
        self._banner_lines = [b""]
        self._turn = 0
        self.jobs: list[Callable[[], None]] = [self._refresh_frame]

    def refresh(self) -> None:
        """Bring one part of the scene up to date, so that no tick has to do them all."""
        self._turn = (self._turn + 1) % len(self.jobs)
        self.jobs[self._turn]()

    def hint(self) -> bytes:
        return b""

    def turn(self, steps: int) -> None:
        pass

    def select(self) -> None:
        pass

    def tap(self, x: int, y: int) -> None:
        pass

    def drag(self, x: int, y: int) -> None:
        """Comes for as long as a finger is down."""

    def headline(self) -> bytes:
        return self.gestures.last

    def _refresh_frame(self) -> None:
        scene, percent = self.scene, self.gestures.percent
        scene.write(self._title, self.store.slot_title or self._board_title)
        scene.recolour(self._saved_lamp, AMBER if self.store.unsaved else TEAL)
        scene.write(self._gesture, self.headline())
        if percent < 0:
            scene.write(self._percent, b"")
        else:
            scene.number(self._percent, percent)
        scene.write(self._percent_sign, b"" if percent < 0 else b"%")
        scene.recolour(self._line, CORAL if self._notices.banner else GREY)
        if self._notices.banner:
            scene.write(self._line, self._banner_line())
        else:
            scene.write(self._line, _LOCKED if self.store.settings.locked else self.hint())

    def _banner_line(self) -> bytes:
        """A long notice is shown a line at a time, for four seconds each."""
        banner = self._notices.banner
        if banner is not self._banner:
            self._banner_lines, self._banner = _wrapped(banner), banner
        return self._banner_lines[(self._notices.age_ms() >> 12) % len(self._banner_lines)]


class Waiting(Page):
    def hint(self) -> bytes:
        return b"Play on. The dial puts this off until later."


def tab_at(x: int, y: int) -> int:
    """Or -1."""
    x -= _TABS_LEFT - 7
    if x < 0 or y >= _TABS_BOTTOM:
        return -1
    index = 0
    while index < len(_TABS) - 1 and x >= 6 * len(_TABS[index]) + 13:
        x -= 6 * len(_TABS[index]) + 13
        index += 1
    return index


def shortened(name: str) -> bytes:
    """Names often differ only at the end, so it is the middle that goes."""
    return (name if len(name) <= 16 else name[:10] + ".." + name[-4:]).encode()


def _wrapped(text: bytes) -> list[bytes]:
    lines = [b""]
    for word in text.split():
        if lines[-1] and len(lines[-1]) + len(word) > _LINE_LETTERS:
            lines.append(b"")
        lines[-1] += word + b" "
    return lines
