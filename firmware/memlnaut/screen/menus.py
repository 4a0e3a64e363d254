"""The pages that are lists: slots to save and load, and the set-up."""

from micropython import const

from .. import flash
from .page import AMBER, GREY, RULE, TEAL, WHITE, Page

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..instrument import Instrument

_ROWS = const(8)
_TOP = const(32)
_PITCH = const(20)


class Menu(Page):
    """Push to enter, turn to a row, push to open it, turn to a choice, and push to take that."""

    def __init__(self, instrument: "Instrument", tab: int) -> None:
        super().__init__(instrument, tab)
        self.row = 0  # row 0 leaves the page
        self.rows = 1
        self.choices: list[bytes] = []  # those of the open row
        self.choice = 0
        scene = self.scene
        scene.box(8, _TOP + _ROWS * _PITCH + 3, 304, 1, RULE)
        self._bar = scene.box(0, 0, 0, 0, RULE)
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
        scene = self.scene
        scene.place(self._bar, 8, _TOP + self.row % _ROWS * _PITCH, 304 * self.entered, _PITCH)
        line = self._next_line = (self._next_line + 1) % _ROWS
        row = self.row - self.row % _ROWS + line
        name = value = b""
        choosing = row == self.row and len(self.choices) > 0
        if row == 0:
            name = b"< Back"
        elif row < self.rows:
            name = self.name(row)
            value = self.choices[self.choice] if choosing else self.value(row)
        scene.write(self._names[line], name)
        scene.recolour(self._names[line], WHITE if row else GREY)
        scene.write(self._values[line], value)
        scene.recolour(self._values[line], AMBER if choosing else TEAL)


class SlotsPage(Menu):
    def __init__(self, instrument: "Instrument") -> None:
        super().__init__(instrument, 1)
        self.list_slots()

    def list_slots(self) -> None:
        """Read the names on view. The rest stay on the flash, however many there are."""
        self.instrument.store.visits += 1
        names = ["", ""] + flash.slot_names()
        self.choices = []  # the open row may now be another slot
        self.row = min(self.row, len(names) - 1)
        first = self.row - self.row % _ROWS
        shown = (names[first : first + _ROWS] + [""] * _ROWS)[:_ROWS]
        self._shown = [(name, _shortened(name).encode()) for name in shown]
        self.rows = len(names)

    def turn(self, steps: int) -> None:
        screenful = self.row // _ROWS
        super().turn(steps)
        if self.row // _ROWS != screenful:
            self.list_slots()

    def name(self, row: int) -> bytes:
        return b"+ Save as new" if row == 1 else self._shown[row % _ROWS][1]

    def value(self, row: int) -> bytes:
        playing = self._shown[row % _ROWS][0] == self.instrument.store.settings.slot
        return b" playing" if playing else b""

    def open_row(self) -> None:
        if self.row == 1:
            self._save(flash.free_slot_name("mapping-"))
        else:
            self.choice = 0
            self.choices = [b"    load", b" replace", b"  cancel"]

    def take(self, choice: int) -> None:
        name = self._shown[self.row % _ROWS][0]
        if choice == 0:
            rescued = self.instrument.store.load(name)
            self.instrument.gestures.announce(b"loaded, old kept" if rescued else b"loaded")
        elif choice == 1:
            self._save(name)

    def _save(self, name: str) -> None:
        self.instrument.store.save(name, True)
        self.instrument.gestures.announce(b"saved")


def _shortened(name: str) -> str:
    """Names often differ only at the end, so it is the middle that goes."""
    return name if len(name) <= 16 else name[:10] + ".." + name[-4:]


def _ranged_right(texts: list[str]) -> list[bytes]:
    return [f"{text:>8}".encode() for text in texts]


class SetupPage(Menu):
    def __init__(self, instrument: "Instrument") -> None:
        super().__init__(instrument, 2)
        self._sources = instrument.inputs.sources()
        self._options = (
            (b"Input", _ranged_right(self._sources)),
            (b"Foot controller", _ranged_right(["off", "on"])),
            (b"MIDI channel", _ranged_right([str(channel) for channel in range(1, 17)])),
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
        store = self.instrument.store
        if self.row == 1:
            self.instrument.inputs.choose(self._sources[choice])
        elif self.row == 2:
            self.instrument.inputs.use_pedal(bool(choice))
        else:
            store.settings.routes.set_channel(choice + 1)
        store.write_settings()

    def _setting(self, row: int) -> int:
        settings = self.instrument.store.settings
        if row == 1:
            return self._sources.index(settings.source) if settings.source in self._sources else 0
        return int(settings.pedal) if row == 2 else settings.routes.table[0] - 1
