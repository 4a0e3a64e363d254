"""The pages that are lists: slots to save and load, and the set-up."""

from micropython import const

from .. import slots
from .page import AMBER, GREY, RULE, TEAL, WHITE, Page

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..gestures import Gestures
    from ..inputs import Inputs
    from ..notices import Notices
    from ..store import Store

_ROWS = const(8)
_TOP = const(32)
_PITCH = const(20)
_Y = const(1)  # fields of a shape in a Group
_WIDTH = const(2)

_INPUT = const(1)  # the rows of the set-up
_PEDAL = const(2)
_CHANNEL = const(3)
_FORGET = const(4)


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
        self._values = [scene.label(214, y, 8, TEAL, large=True) for y in tops]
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
            return b"Push the dial to use this page."
        return b"Turn to choose, then push." if self.choices else b"Turn to a row, then push."

    def turn(self, steps: int) -> None:
        if self.choices:
            self.choice = max(0, min(len(self.choices) - 1, self.choice + steps))
        else:
            self.row = max(0, min(self.rows - 1, self.row + steps))

    def select(self) -> None:
        if self.choices:
            self.choices = []
            self.take(self.choice)
        elif self.row:
            self.open_row()
        else:
            self.entered = not self.entered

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
        revision, names = self.store.slots_revision, slots.names(slots.ALL)
        self.choices = []  # the open row may now be another slot
        rows = 2 + len(names)  # after Back, and Save as new
        self.row = min(self.row, rows - 1)
        first = self.row - self.row % _ROWS - 2
        shown = [""] * -first + names[max(0, first) : first + _ROWS] + [""] * _ROWS
        self._shown = [
            (name, _shortened(name).encode(), b"    copy" if slots.is_copy(name) else b"")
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
            rescued = self.store.load(name)
            self.gestures.announce(b"loaded, old kept" if rescued else b"loaded")
        elif choice == 1:
            self._save(name)

    def _save(self, name: str) -> None:
        self.store.save(name, True)
        self.gestures.announce(b"saved, old kept" if self.store.replaced else b"saved")


def _shortened(name: str) -> str:
    """Names often differ only at the end, so it is the middle that goes."""
    return name if len(name) <= 16 else name[:10] + ".." + name[-4:]


def _ranged_right(texts: list[str]) -> list[bytes]:
    return [f"{text:>8}".encode() for text in texts]


class SetupPage(Menu):
    def __init__(
        self, store: "Store", notices: "Notices", gestures: "Gestures", inputs: "Inputs"
    ) -> None:
        super().__init__(2, store, notices, gestures)
        self._inputs = inputs
        self._sources = inputs.sources()
        self._options = (
            (b"Input", _ranged_right(self._sources)),
            (b"Foot controller", _ranged_right(["off", "on"])),
            (b"MIDI channel", _ranged_right([str(channel) for channel in range(1, 17)])),
            (b"Forget all likes", _ranged_right(["no", "yes"])),
        )
        self.rows = 1 + len(self._options)

    def name(self, row: int) -> bytes:
        return self._options[row - 1][0]

    def value(self, row: int) -> bytes:
        return self._options[row - 1][1][self._setting(row)]

    def open_row(self) -> None:
        self.choice = self._setting(self.row)
        self.choices = self._options[self.row - 1][1]

    def take(self, choice: int) -> None:
        if choice == self._setting(self.row):
            return
        if self.row == _FORGET:
            self.gestures.forget_or_tell()
            return
        if self.row == _INPUT:
            self._inputs.choose(self._sources[choice])
        elif self.row == _PEDAL:
            self._inputs.use_pedal(bool(choice))
        else:
            self.store.settings.routes.set_channel(choice + 1)
        self.store.write_settings()

    def _setting(self, row: int) -> int:
        settings = self.store.settings
        if row == _INPUT:
            return self._sources.index(settings.source) if settings.source in self._sources else 0
        if row == _PEDAL:
            return int(settings.pedal)
        return settings.routes.table[0] - 1 if row == _CHANNEL else 0
