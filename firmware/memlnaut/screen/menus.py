"""A page that is a list, and the one of slots to save and load."""

from micropython import const

from .. import listing, slots
from .page import AMBER, GREY, RULE, TEAL, WHITE, Page, shortened

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..gestures import Gestures
    from ..notices import Notices
    from ..store import Store

_ROWS = const(8)
_TOP = const(32)
_PITCH = const(20)
_VALUES_LEFT = const(214)
_Y = const(1)  # fields of a shape in a Group
_WIDTH = const(2)

_NONE: list[bytes] = []


class Menu(Page):
    """Push to enter, turn to a row, push to open it, turn to a choice, and push to take that."""

    def __init__(self, tab: int, store: "Store", notices: "Notices", gestures: "Gestures") -> None:
        super().__init__(tab, store, notices, gestures)
        self.row = 0  # row 0 leaves the page
        self.rows = 1
        self.choices: list[bytes] = []  # those of the open row
        self.choice = 0
        scene = self.scene
        scene.box(8, _TOP + _ROWS * _PITCH + 3, 304, 1, RULE)
        self._bar = scene.group([scene.box(8, _TOP, 0, _PITCH, RULE)])
        tops = range(_TOP + 3, _TOP + _ROWS * _PITCH, _PITCH)
        self._names = [scene.label(14, y, 16, WHITE, large=True) for y in tops]
        self._values = [scene.label(_VALUES_LEFT, y, 8, TEAL, large=True) for y in tops]
        self._next_line = 0
        self.jobs.append(self._refresh_line)

    def name(self, row: int) -> bytes:
        raise NotImplementedError

    def value(self, row: int) -> bytes:
        raise NotImplementedError

    def open_row(self) -> None:
        """Set `choices` and `choice`, or act at once."""
        raise NotImplementedError

    def take(self, choice: int) -> None:
        raise NotImplementedError

    def hint(self) -> bytes:
        if not self.entered:
            return b"Push the dial, or tap a row."
        if self.choices:
            return b"Turn, or tap the value. Then push, or tap the name."
        if self.rows > _ROWS:
            return b"Turn to a row, then push. Tap here for more rows."
        return b"Turn to a row, then push."

    def turn(self, steps: int) -> None:
        if self.choices:
            self.choice = max(0, min(len(self.choices) - 1, self.choice + steps))
        else:
            self.row = max(0, min(self.rows - 1, self.row + steps))

    def select(self) -> None:
        if self.choices:
            self.choices = _NONE
            self.take(self.choice)
        elif self.row:
            self.open_row()
        else:
            self.entered = not self.entered

    def tap(self, x: int, y: int) -> None:
        first = self.row - self.row % _ROWS
        row = first + (y - _TOP) // _PITCH
        if row == self.row and self.choices:
            if x < _VALUES_LEFT:
                self.select()
            else:
                self.choice = (self.choice + 1) % len(self.choices)
        elif row >= first + _ROWS:
            self._go_to(first + _ROWS if first + _ROWS < self.rows else 0)
        elif first <= row < self.rows:
            self._go_to(row)
            self.select()

    def _go_to(self, row: int) -> None:
        self.entered, self.choices = True, _NONE
        self.turn(row - self.row)

    def _refresh_line(self) -> None:
        self._bar.wanted[_Y] = _TOP + self.row % _ROWS * _PITCH
        self._bar.wanted[_WIDTH] = 304 * self.entered
        self.scene.arrange(self._bar)
        line = self._next_line = (self._next_line + 1) % _ROWS
        row = self.row - self.row % _ROWS + line
        name = value = b""
        choosing = row == self.row and len(self.choices) > 0
        if row == 0:
            name = b"< Back"
        elif row < self.rows:
            name = self.name(row)
            value = self.choices[self.choice] if choosing else self.value(row)
        self.scene.write(self._names[line], name)
        self.scene.recolour(self._names[line], WHITE if row else GREY)
        self.scene.write(self._values[line], value)
        self.scene.recolour(self._values[line], AMBER if choosing else TEAL)


class SlotsPage(Menu):
    def __init__(self, store: "Store", notices: "Notices", gestures: "Gestures") -> None:
        super().__init__(1, store, notices, gestures)
        self.list_slots()

    def list_slots(self) -> None:
        """Read the names on view. The rest stay on the flash, however many there are."""
        self.store.visits += 1
        revision, names = self.store.slots_revision, listing.names(listing.ALL)
        self.choices = []  # the open row may now be another slot
        rows = 2 + len(names)  # after Back, and Save as new
        self.row = min(self.row, rows - 1)
        first = self.row - self.row % _ROWS - 2
        shown = [""] * -first + names[max(0, first) : first + _ROWS] + [""] * _ROWS
        self._shown = [
            (name, shortened(name), b"    copy" if slots.is_copy(name) else b"")
            for name in shown[:_ROWS]
        ]
        self.rows, self.revision = rows, revision

    def turn(self, steps: int) -> None:
        screenful = self.row // _ROWS
        super().turn(steps)
        if self.row // _ROWS != screenful:
            self.list_slots()

    def name(self, row: int) -> bytes:
        return b"+ Save as new" if row == 1 else self._shown[row % _ROWS][1]

    def value(self, row: int) -> bytes:
        playing = self._shown[row % _ROWS][0] == self.store.settings.slot
        return b" playing" if playing else self._shown[row % _ROWS][2]

    def open_row(self) -> None:
        if self.row == 1:
            self._save(slots.free_name("mapping-"))
        else:
            self.choice = 0
            self.choices = [b"    load", b" replace", b"  cancel"]

    def take(self, choice: int) -> None:
        name = self._shown[self.row % _ROWS][0]
        if choice == 0:
            self.gestures.load_song(name)
        elif choice == 1:
            self._save(name)

    def _save(self, name: str) -> None:
        self.store.save(name, True)
        self.gestures.announce(b"saved, old kept" if self.store.replaced else b"saved")
