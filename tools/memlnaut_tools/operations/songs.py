"""Keeps a board's songs, and sets up the one that is playing."""

from typing import Any

from memlnaut_tools.audience import say
from memlnaut_tools.errors import Taken
from memlnaut_tools.operations.instrument import Instrument, no_room, tell_of_rescue


def save(board: Instrument, name: str, force: bool) -> None:
    board.check_slot(name, force)
    copy = board.change("filing.save", name)["rescued"]
    say(f"Saved {name!r}.")
    if copy:
        say(f"The likes that it had are now in the copy {copy!r}.")


def load(board: Instrument, name: str) -> None:
    info = board.change("loading.load", name, again=(name,))
    tell_of_rescue(info)
    if info["slot"] != name:
        raise no_room(f"The song {name!r}")
    say(f"Playing {name!r}.")


def rename(board: Instrument, name: str, new: str) -> None:
    board.change("renaming.rename", name, new)


def delete(board: Instrument, name: str) -> None:
    board.change("songs.delete", name)
    say(f"Deleted {name!r}.")


def set_order(board: Instrument, names: list[str]) -> None:
    """An empty list goes back to every song."""
    board.change("filing.set_order", names)


def set_list(board: Instrument) -> dict[str, Any]:
    """The "order" that was given, the songs' "programs", and the "steps" that result."""
    return board.consult("filing.set_list")


def give_program(board: Instrument, name: str, program: int | None, force: bool) -> None:
    found, there = set_list(board)["programs"], board.slots()
    for other in there:
        if program is not None and found.get(other) == program and other != name and not force:
            raise Taken(
                f"Program {program} loads {other!r}.", f"Take program {program} from {other!r}?"
            )
    board.ask("give_program", name, False if program is None else program, True)


def choices(board: Instrument) -> dict[str, list[str]]:
    has_sound = board.link.call("instrument.has_audio")
    return {
        "charts": board.consult("chart_files.available"),
        "engines": board.consult("sound.catalogue.available") if has_sound else [],
    }


def set_route(board: Instrument, output: int, options: dict[str, Any]) -> None:
    """As route() at the prompt."""
    board.change("filing.set_route", output, options)


def set_source(board: Instrument, source: str) -> None:
    board.change("filing.set_source", source)


def apply_chart(board: Instrument, name: str) -> None:
    """One that the board has."""
    tell_of_rescue(board.change("synths.apply", board.consult("chart_files.find", name)))


def choose_engine(board: Instrument, name: str | None) -> None:
    if name is None:
        board.change("sound.choosing.switch_off")
    else:
        board.check_sound()
        tell_of_rescue(board.link.call("sound.choose", {"name": name}))
