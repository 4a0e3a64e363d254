"""What makes a function a command, and what the commands share."""

import sys

import machine

from .. import session
from ..heap import Packed, borrow
from ..ticker import between_ticks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

_OFTEN = "playing"  # which stays until another is needed, for the sake of a script's loop

_kept: "dict[str, Any]" = {}
_unprinted: list[str] = []


class Command:
    """It runs between two ticks, and what it says is printed after.

    Its module is fetched for each use, as a Pico has no room to keep them all. `given` are options
    for a function that serves several commands.
    """

    HOLDS_TICKS = True
    SUMMONS = False
    _given: "Any" = ()

    def __init__(self, module: str, name: str, given: "dict[str, Any] | None" = None) -> None:
        self._module, self._name = module, name
        if given:
            self._given = given

    def __call__(self, *arguments: object, **options: object) -> "Any":
        try:
            module = self._module
            if module not in _kept:
                between_ticks(_fetch, module)
            function = getattr(
                _kept[module] if module == _OFTEN else _kept.pop(module), self._name
            )
            options.update(self._given)
            if not self.HOLDS_TICKS:
                return function(*arguments, **options)
            wake, is_restarting = session.instrument().wake, False
            between_ticks(wake)  # Ctrl-C may have cut a load short
            if self.SUMMONS:
                between_ticks(session.instrument().company)
            try:
                return between_ticks(function, *arguments, **options)
            except SystemExit:  # a restart, before which the old mapping need not come back
                is_restarting = True
                raise
            finally:
                if not is_restarting:
                    between_ticks(wake)
        except ValueError as error:
            raise ValueError(*error.args)  # a slip of the hand needs no page of traceback
        except MemoryError:
            if session.current and not session.current.store.mapper:
                # The heap is in pieces too small for even the old mapping, which is in the flash.
                session.current.stop()
                session.current.notices.take()  # they are all of its absence
                print("The mapping does not fit. Restarting, to play the old one again")
                machine.soft_reset()
            raise
        finally:
            _print_news()

    def __repr__(self) -> str:
        return "Add () to use this command, or type help() for them all."


class SlowCommand(Command):
    """Play goes on while it runs, so it makes any change by between_ticks. A tick lands on top
    of its calls, which must therefore be shallow."""

    HOLDS_TICKS = False


class TimeCommand(Command):
    """It needs the store's company, which is made first, where the stack is shallow."""

    SUMMONS = True


def _fetch(module: str) -> None:
    _kept.clear()
    with Packed():  # or its pieces would cut up what a file needs to be opened
        _kept[module] = borrow("commands." + module)


def change(action: "Callable[..., Any]", *arguments: object, **options: object) -> None:
    """For a SlowCommand."""
    between_ticks(session.instrument().wake)
    try:
        between_ticks(action, *arguments, **options)
    finally:
        between_ticks(session.instrument().wake)


def say(text: str) -> None:
    """Printing can block for half a second, so it waits until ticks can run."""
    _unprinted.append(text)


def _print_news() -> None:
    if session.current:
        error = session.current.notices.error
        for notice in session.current.notices.take():
            print(notice)
        if error:
            sys.print_exception(error)
    while _unprinted:
        print(_unprinted.pop(0))


def as_list(given: "Sequence[Any]") -> "Sequence[Any]":
    """Lets move(0.2, 0.8) and move([0.2, 0.8]) mean the same."""
    if len(given) == 1 and not isinstance(given[0], (int, float, str)):
        return given[0]
    return given


def as_point(position: "Sequence[float]") -> str:
    return "(" + ", ".join([f"{value:.2f}" for value in position]) + ")"


def on_or_off(what: str, on: object) -> bool:
    if on not in (True, False):
        raise ValueError(f"{what} is True or False, not {on!r}")
    return bool(on)


def say_outcome(what: str, rescued: str | None) -> None:
    say(f"{what}; your unsaved work is in the copy {rescued!r}" if rescued else what)


def restart_for(what: str, rescued: str | None, put_off: tuple) -> None:
    session.instrument().stop()  # an autosave would call it off
    borrow("loading").put_off(session.instrument().store, *put_off)
    say_outcome(f"restarting, to make room for {what}", rescued)
    machine.soft_reset()
