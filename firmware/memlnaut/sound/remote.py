"""For the `memlnaut` command."""

from .. import flash, session
from ..heap import borrow
from ..ticker import between_ticks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = ("choose", "own_path")


def own_path(name: str) -> str:
    return between_ticks(borrow, "sound.catalogue").own_path(name)


def choose(record: "dict[str, Any]", file: str = "") -> "dict[str, Any]":
    """As engine() does. `file` is an upload that is to be the engine of that name, and is removed
    in any case."""
    instrument = session.instrument()
    try:
        choosing = between_ticks(borrow, "sound.choosing")
        _, rescued = between_ticks(choosing.choose, instrument, record, file)
    finally:
        choosing = None
        if file:
            flash.remove(file)
        between_ticks(instrument.wake)
    if not instrument.store.sound.cycles:
        raise ValueError(instrument.notices.all[-1])
    return {"outputs": instrument.mapper.outputs, "rescued": rescued}
