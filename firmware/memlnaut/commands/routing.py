"""Commands that say where inputs come from, and where outputs go."""

from ..session import instrument
from ..settings import whole_number
from ..ticker import between_ticks
from .common import Command, SlowCommand, as_list

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@SlowCommand
def route(
    output: int | None = None,
    cc: int | None = None,
    channel: int | None = None,
    low: int | None = None,
    high: int | None = None,
) -> None:
    """Change what is given, and show the result. Outputs count from 1."""
    count = instrument().mapper.outputs
    routes = instrument().store.settings.routes
    given = (channel, cc, low, high)
    if output is not None:
        whole_number("output", output, 1, count)
    elif given[1:] != (None, None, None):
        raise ValueError("Say which output, as in route(1, cc=74)")

    def change() -> None:
        if output is None:
            routes.set_channel(channel)
        else:
            old = routes.get(output - 1)
            fields = [kept if value is None else value for value, kept in zip(given, old)]
            if cc is False:
                fields[1] = None
            routes.set(output - 1, *fields)
        instrument().store.write_settings()

    if given != (None, None, None, None):
        between_ticks(change)
    for index in range(count):
        this = routes.get(index)
        # Outputs that share a controller fight over it, so they are shown together.
        shared = output and this[1] is not None and this[:2] == routes.get(output - 1)[:2]
        if output in (None, index + 1) or shared:
            target = "muted" if this[1] is None else f"CC {this[1]}, {this[2]} to {this[3]}"
            print(f"output {index + 1}: channel {this[0]}, {target}")


@Command
def source(name: str | None = None) -> str | None:
    if name is None:
        return instrument().store.settings.source
    instrument().inputs.choose(name)
    instrument().store.write_settings()
    return None


@Command
def pedal(on: bool | None = None) -> bool | None:
    if on is None:
        return instrument().store.settings.pedal
    if on not in (True, False):
        raise ValueError(f"The pedal is True or False, not {on!r}")
    instrument().inputs.use_pedal(bool(on))
    instrument().store.write_settings()
    return None


@Command
def focus(*numbers: "Any") -> None:
    """Let only these outputs move. They count from 1."""
    mapper = instrument().mapper
    chosen = [whole_number("An output", number, 1, mapper.outputs) for number in as_list(numbers)]
    mapper.focus([n + 1 in chosen for n in range(mapper.outputs)] if chosen else None)
