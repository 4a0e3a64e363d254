"""What makes a function a command, and what the commands share."""

import sys

import machine

from .. import session
from ..ticker import between_ticks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

_unprinted: list[str] = []


class Command:
    """A decorator. The function runs between two ticks, and what it says is printed after."""

    HOLDS_TICKS = True

    def __init__(self, function: "Callable[..., Any]") -> None:
        self._function = function

    def __call__(self, *arguments: object, **options: object) -> "Any":
        try:
            if not self.HOLDS_TICKS:
                return self._function(*arguments, **options)
            wake = session.instrument().wake
            between_ticks(wake)  # Ctrl-C may have cut a load short
            try:
                return between_ticks(self._function, *arguments, **options)
            finally:
                between_ticks(wake)
        except ValueError as error:
            raise ValueError(*error.args)  # a slip of the hand needs no page of traceback
        except MemoryError:
            if session.current and not session.current.store.mapper:
                # The heap is in pieces too small for even the old mapping, which is in the flash.
                print("The mapping does not fit. Restarting, to play the old one again")
                machine.soft_reset()
            raise
        finally:
            _print_news()

    def __repr__(self) -> str:
        return f"Type {self._function.__name__}() to use it, or help() for all the commands."


class SlowCommand(Command):
    """Play goes on while it runs, so it makes any change by between_ticks. A tick lands on top
    of its calls, which must therefore be shallow."""

    HOLDS_TICKS = False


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
