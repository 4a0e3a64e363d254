"""Commands that say where the inputs come from, and what their ranges are."""

from ..heap import borrow
from ..session import instrument
from ..ticker import between_ticks
from .common import change

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def source(name: str | None = None) -> str | None:
    if name is None:
        return instrument().store.rig.source
    instrument().store.edit("set_source", name, instrument().inputs.sources())
    return None


def axis(number: int | str | None = None, **given: "Any") -> None:
    """Change what is given, and show the result. An input goes by its name, or its number."""
    store = instrument().store
    if any([value is not None for value in given.values()]):
        change(store.edit, "set_axis", number, given)
    for line in between_ticks(borrow, "wording").axes(store, number):
        print(line)
