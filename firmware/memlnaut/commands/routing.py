"""The command that says where outputs go."""

from .. import editing, names, rigs, wording
from ..session import instrument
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
    changes = editing.given_changes(
        rigs.ROUTE_KEYS, dict(more, cc=cc, channel=channel, low=low, high=high)
    )
    if output is not None:
        output = editing.number_of(store, "outputs", output)
        if changes:
            change(editing.set_route, store, output, changes)
    elif list(changes) == ["channel"]:
        change(editing.set_channel, store, channel)
    elif changes:
        raise ValueError("Say which output, as in route(1, cc=74)")
    stored, count = store.rig.stored, store.mapper.outputs
    asked = rigs.route_of(stored, output - 1) if output else {}
    for index, name in enumerate(names.given(store.mapper.metadata, "outputs", count)):
        this = rigs.route_of(stored, index)
        # Outputs that share a controller fight over it, so they are shown together.
        shared = asked.get("channel") == this["channel"] and wording.address(this) != "muted"
        if (
            output in (None, index + 1)
            or shared
            and wording.address(this) == wording.address(asked)
        ):
            print(wording.output(index, name, this))
