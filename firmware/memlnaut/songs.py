"""The set list, and the songs' program numbers. They stay in /songs.json until they are needed."""

from . import flash, slots
from .heap import borrow
from .settings import whole_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .store import Store


class Songs:
    """`order` is the set list that was given, or empty. Either may name a slot that has gone."""

    def __init__(self) -> None:
        self.programs: dict[str, int] = {}
        self.order: list[str] = []
        if flash.exists(flash.SONGS):
            self.take(flash.read_json(flash.SONGS))

    def take(self, stored: "Any") -> None:
        try:
            if stored["version"] != 1:
                raise ValueError("it is from another version of the firmware")
            self.programs, self.order = dict(stored["programs"]), list(stored["order"])
        except (KeyError, TypeError):
            raise ValueError("an entry is missing or of the wrong kind")
        for name in self.order + list(self.programs):
            slots.path_of(name)
            whole_number("program", self.programs.get(name, 0), 0, 127)

    def stored(self) -> "dict[str, Any]":
        return {"version": 1, "programs": self.programs, "order": self.order}

    def write(self, store: "Store") -> None:
        store.visits += 1
        try:
            flash.write_json(flash.SONGS, self.stored())
        except OSError as error:
            raise OSError("The set list is not saved: " + flash.explain(error))
        store.programs = self.bits()

    def bits(self) -> bytearray:
        bits = bytearray(16)
        for program in self.programs.values():
            bits[program >> 3] |= 1 << (program & 7)
        return bits

    def owner(self, program: int) -> str | None:
        for name, number in self.programs.items():
            if number == program and _exists(name):
                return name
        return None

    def check_program(self, name: str, program: object, replace: bool) -> None:
        """False is no program."""
        if program is not False:
            owner = self.owner(whole_number("program", program, 0, 127))
            if owner not in (None, name) and not replace:
                raise ValueError(f"Program {program} loads {owner!r}: add replace=True to take it")

    def give_program(self, name: str, program: int) -> None:
        self.programs.pop(name, None)
        if program is not False:
            self.programs = {other: n for other, n in self.programs.items() if n != program}
            self.programs[name] = program

    def set_order(self, names: list[str]) -> None:
        for place, name in enumerate(names):
            if not _exists(name):
                raise ValueError(f"There is no slot {name!r}: slots() lists them")
            if name in names[:place]:
                raise ValueError(f"{name!r} is in the list twice: save it under a second name")
        self.order = names

    def set_list(self) -> list[str]:
        """The one that was given. Failing that, every song: by its program, and then by name."""
        if self.order:
            return [name for name in self.order if _exists(name)]
        numbered = sorted([(n, name) for name, n in self.programs.items() if _exists(name)])
        others = [name for name in borrow("listing").names() if name not in self.programs]
        return [name for _, name in numbered] + others


def note_programs(store: "Store") -> None:
    try:
        store.programs = Songs().bits()
    except Exception as error:  # whatever is wrong, the instrument must start
        store.unread.note(flash.SONGS, error, isinstance(error, ValueError))


def choose(store: "Store", program: int, steps: int) -> str:
    """The song so many steps on from that program's, or with none, from the one playing."""
    songs, name = Songs(), store.settings.slot
    if program >= 0:
        name = songs.owner(program)
        if name is None:
            raise ValueError(f"No song has program {program}")
    if name and not steps:
        return name
    names = songs.set_list()
    if not names:
        raise ValueError('There are no songs yet: save("name") makes one')
    place = names.index(name) if name in names else -1 if steps > 0 else 0
    return names[(place + steps) % len(names)]


def save(store: "Store", name: str, replace: bool, program: int) -> None:
    songs = Songs()
    songs.check_program(name, program, replace)
    store.save(name, replace)
    songs.give_program(name, program)
    songs.write(store)


def delete(store: "Store", name: str) -> None:
    store.delete(name)
    songs = Songs()
    if name in songs.programs or name in songs.order:
        songs.programs.pop(name, None)
        songs.order = [other for other in songs.order if other != name]
        songs.write(store)


def _exists(name: str) -> bool:
    return flash.exists(slots.path_of(name))
