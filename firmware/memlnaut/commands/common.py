"""What the commands share. Each runs between two ticks, and prints after it is done."""

import sys

import machine

from .. import session
from ..ticker import between_ticks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from ..instrument import Instrument


def do(action: "Callable[[Instrument], Any]") -> "Any":
    instrument = session.instrument()

    def whole() -> "Any":
        instrument.follow_mapper()
        result = action(instrument)
        instrument.follow_mapper()
        return result

    try:
        return between_ticks(whole)
    except MemoryError:
        if not instrument.mapper:
            print("Restarting, to make room for the mapping")
            machine.soft_reset()
        raise
    finally:
        print_notices(instrument)


def print_notices(instrument: "Instrument") -> None:
    error = instrument.notices.error
    for notice in instrument.notices.take():
        print(notice)
    if error:
        sys.print_exception(error)


def as_list(given: "Sequence[Any]") -> "Sequence[Any]":
    """Lets move(0.2, 0.8) and move([0.2, 0.8]) mean the same."""
    if len(given) == 1 and not isinstance(given[0], (int, float, str)):
        return given[0]
    return given


def as_point(position: "Sequence[float]") -> str:
    return "(" + ", ".join([f"{value:.2f}" for value in position]) + ")"
