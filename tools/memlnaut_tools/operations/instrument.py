"""The instrument on a board, reached while it plays."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from memlnaut_tools.audience import say
from memlnaut_tools.errors import CommandError, Taken
from memlnaut_tools.formats.examples import numbered
from memlnaut_tools.link.bundle import MAIN
from memlnaut_tools.link.connection import MODEL_IN_TRANSIT, BoardError, Link, connect

FULL_LEVEL = 65535
ACTIONS_AT_ONCE = 6  # A Pico has little room to compile them in.
_LEARNING_SECONDS = 180.0
_FOR_THE_LINK = [
    f"memlnaut.{name}" for name in ("host", "restarting", "remote", "viewing", "peeking")
]


class Instrument:
    """The host's side of the firmware's `memlnaut.host`."""

    def __init__(self, link: Link) -> None:
        self.link = link

    def ask(self, name: str, *arguments: Any) -> Any:
        return self.link.call(f"host.{name}", *arguments)

    def live_mapping(self) -> bytes:
        self.ask("export", MODEL_IN_TRANSIT)
        return self.link.take(MODEL_IN_TRANSIT)

    def slots(self, kind: str = "slots") -> list[str]:
        """Or "copies". A page at a time, as the board may not have the memory for them all."""
        names: list[str] = []
        while page := self.ask(f"{kind}_after", names[-1] if names else ""):
            names += page
        return names

    def slot(self, name: str) -> bytes:
        names = self.slots() + self.slots("copies")
        if name not in names:
            known = ", ".join(map(repr, names)) or "none"
            raise CommandError(f"The board has no slot {name!r}. Its slots: {known}.")
        return self.link.read(self.ask("slot_path", name))

    def check_slot(self, name: str, force: bool) -> None:
        """Refuses a bad or taken name before anything is sent."""
        try:
            path = self.ask("slot_path", name)
        except BoardError as error:
            raise CommandError(f"{error.message}. Choose another with --slot.") from None
        if self.link.call("files.exists", path) and not force:
            raise Taken(
                f"The board has a slot {name!r} already: choose another with --slot, "
                "or replace it with --force.",
                f"Replace the song {name!r}?",
            )

    def play(self, model: bytes, slot: str, force: bool) -> dict[str, Any]:
        self.link.write(MODEL_IN_TRANSIT, model)
        self.ask("save_work")
        outcome = self.ask("install", MODEL_IN_TRANSIT, slot, force, True)
        if "at_boot" not in outcome:
            return outcome
        self._restart()
        if self.link.call("files.exists", MODEL_IN_TRANSIT):
            self.link.call("files.remove", MODEL_IN_TRANSIT)
            raise CommandError(
                "The model does not fit in the board's memory, even after a restart. The old "
                "mapping plays on. Train a smaller one, with --hidden."
            )
        return self.ask("info") | outcome | {"replaced": self.link.call("instrument.replaced")}

    def apply_chart(
        self, chart: bytes, outputs: int, name: str, channel: int | None, force: bool
    ) -> dict[str, Any]:
        """It is kept, for synth(name), only if it can be applied."""
        path = self.ask("chart_path", name)
        if self.link.call("files.exists", path) and not force and self.link.read(path) != chart:
            raise Taken(
                f"The board has another chart {name!r}: choose a name with --slot, or replace it "
                "with --force.",
                f"Replace the chart {name!r}?",
            )
        self.link.write(MODEL_IN_TRANSIT, chart)
        try:
            outcome = self.ask("apply_chart", MODEL_IN_TRANSIT, channel, True)
            if "at_boot" in outcome:
                self._restart()
                outcome = self.ask("info") | outcome
        except BoardError:
            self.link.call("files.remove", MODEL_IN_TRANSIT)
            raise
        if outcome["outputs"] != outputs:
            self.link.call("files.remove", MODEL_IN_TRANSIT)
            raise CommandError(
                "The mapping does not fit in the board's memory, even after a restart. The old "
                'one plays on. Choose fewer parameters, as in --only "cutoff,resonance"'
            )
        self.link.call("files.rename", MODEL_IN_TRANSIT, path)
        return outcome

    def check_sound(self) -> None:
        if not self.link.call("instrument.has_audio"):
            raise CommandError("This board has no sound: that takes an RP2350, and AUDIO.")

    def play_engine(
        self, compiled: bytes, name: str, channel: int | None, force: bool
    ) -> dict[str, Any]:
        """It is kept, for engine(name), only if it can be played."""
        self.check_sound()
        try:
            path = self.link.call("sound.own_path", name)
        except BoardError as error:
            raise CommandError(f"{error.message}. Choose another with --slot.") from None
        if self.link.call("files.exists", path) and not force and self.link.read(path) != compiled:
            raise CommandError(
                f"The board has another engine {name!r}: choose a name with --slot, or replace it "
                "with --force."
            )
        self.link.write(MODEL_IN_TRANSIT, compiled)
        record = {"name": name} | ({"channel": channel} if channel else {})
        return self.link.call("sound.choose", record, MODEL_IN_TRANSIT)

    def start_afresh(self, inputs: int, outputs: int) -> dict[str, Any]:
        sizes = inputs, outputs, None
        info = self.change("loading.start_afresh", sizes, again=(None, sizes))
        if (info["inputs"], info["outputs"]) != (inputs, outputs):
            raise no_room("A mapping of that size")
        return info

    def change(self, function: str, *arguments: Any, again: tuple = ()) -> dict[str, Any]:
        """Calls a function of the firmware's that takes the store, and restarts the board if
        that needs the room. Gives `info`, and under "rescued" what the function gave."""
        module, _, name = function.rpartition(".")
        outcome = self.ask("change", module, name, arguments, again)
        if "at_boot" not in outcome:
            return outcome
        self._restart()
        return self.ask("info") | outcome

    def consult(self, function: str, *arguments: Any) -> Any:
        """As `change`, for one that only reads, and takes no store."""
        module, _, name = function.rpartition(".")
        return self.ask("consult", module, name, *arguments)

    def shed(self) -> None:
        """Gives back the heap that serving this link has taken. A Pico has no room for both what
        watches it and what changes its songs."""
        self.link.forget_helpers()
        self.link.run(f"__import__('memlnaut.heap').heap.let_go({_FOR_THE_LINK!r})")

    def exchange(
        self, actions: list[list[Any]], with_midi: bool, with_glance: bool = False
    ) -> Iterator[dict[str, Any]]:
        """Does actions of the firmware's `remote`. Gives how things stand after each few."""
        for at in range(0, len(actions) or 1, ACTIONS_AT_ONCE):
            some = actions[at : at + ACTIONS_AT_ONCE]
            yield self.link.call("remote.exchange", some, with_midi, with_glance)

    def restart(self) -> None:
        """Saves first. As it starts, the board learns any gestures that it had no room for."""
        self.ask("save_work")
        self.link.has_instrument = True
        self.link.restart(_LEARNING_SECONDS)

    def _restart(self) -> None:
        self.link.has_instrument = True
        self.link.restart()


def no_room(what: str) -> CommandError:
    return CommandError(
        f"{what} does not fit in the board's memory, even after a restart. The old one plays on."
    )


def tell_of_rescue(info: dict[str, Any]) -> None:
    if info["rescued"]:
        say(f"The unsaved mapping that was playing is now the copy {info['rescued']!r}.")


def column_names(mapper: Any) -> tuple[list[str], list[str]]:
    """Those of the examples that it was first trained on, or else x1... and y1...."""

    def names(side: str, letter: str, count: int) -> list[str]:
        given = mapper.metadata.get(side, [])
        return list(map(str, given) if len(given) == count else numbered(letter, count))

    return names("inputs", "x", mapper.inputs), names("outputs", "y", mapper.outputs)


def wake(link: Link) -> None:
    """Starts an instrument whose main.py was skipped, as it is after mpremote's soft reset."""
    if link.call("instrument.started") or not link.call("files.exists", MAIN):
        return
    if b"memlnaut" in link.read(MAIN):
        link.has_instrument = True
        link.restart()


@contextmanager
def instrument(port: str | None) -> Iterator[Instrument]:
    """Connects with no soft reset, so that playing goes on and undo is kept."""
    with connect(port, soft_reset=False) as link:
        wake(link)
        if not link.call("instrument.started"):
            # Whatever program the link has interrupted gets to run again.
            link.needs_restart, link.has_instrument = True, False
            raise CommandError(
                f"The instrument is not running on {link.port}. "
                "Install it with `memlnaut deploy --board NAME`."
            )
        link.call("host.resume")
        yield Instrument(link)
