"""The command that says where outputs go."""

from ..heap import borrow
from ..session import instrument
from ..ticker import between_ticks
from .common import change

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def route(
    output: int | str | None = None,
    cc: int | None = None,
    channel: int | None = None,
    low: int | None = None,
    high: int | None = None,
    **more: "Any",
) -> None:
    """Change what is given, and show the result. An output goes by its name, or its number."""
    store = instrument().store
    more.update(cc=cc, channel=channel, low=low, high=high)
    if any([value is not None for value in more.values()]):
        change(store.edit, "set_route", output, more)
    for line in between_ticks(borrow, "wording").outputs(store, output):
        print(line)
