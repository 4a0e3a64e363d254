"""Commands that say where inputs come from, and where outputs go."""

from .. import session
from ..settings import whole_number
from .common import as_list, do

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..instrument import Instrument


def route(
    output: int | None = None,
    cc: int | None = None,
    channel: int | None = None,
    low: int | None = None,
    high: int | None = None,
) -> None:
    """Change what is given, and show the result. Outputs count from 1."""
    count = session.instrument().mapper.outputs
    routes = session.instrument().store.settings.routes
    given = (channel, cc, low, high)
    if output is not None:
        whole_number("output", output, 1, count)
    elif given[1:] != (None, None, None):
        raise ValueError("Say which output, as in route(1, cc=74)")

    def change(instrument: "Instrument") -> None:
        if output is None:
            routes.set_channel(channel)
        else:
            old = routes.get(output - 1)
            fields = [kept if value is None else value for value, kept in zip(given, old)]
            if cc is False:
                fields[1] = None
            routes.set(output - 1, *fields)
        instrument.store.write_settings()

    if given != (None, None, None, None):
        do(change)
    for index in range(count):
        this = routes.get(index)
        # Outputs that share a controller fight over it, so they are shown together.
        shared = output and this[1] is not None and this[:2] == routes.get(output - 1)[:2]
        if output in (None, index + 1) or shared:
            target = "muted" if this[1] is None else f"CC {this[1]}, {this[2]} to {this[3]}"
            print(f"output {index + 1}: channel {this[0]}, {target}")


def source(name: str | None = None) -> str | None:
    def choose(instrument: "Instrument") -> None:
        instrument.inputs.choose(name)
        instrument.store.write_settings()

    return session.instrument().store.settings.source if name is None else do(choose)


def pedal(on: bool | None = None) -> bool | None:
    def choose(instrument: "Instrument") -> None:
        if on not in (True, False):
            raise ValueError(f"The pedal is True or False, not {on!r}")
        instrument.inputs.use_pedal(bool(on))
        instrument.store.write_settings()

    return session.instrument().store.settings.pedal if on is None else do(choose)


def focus(*numbers: "Any") -> None:
    """Let only these outputs move. They count from 1."""

    def choose(instrument: "Instrument") -> None:
        count = instrument.mapper.outputs
        chosen = [whole_number("An output", number, 1, count) for number in as_list(numbers)]
        instrument.mapper.focus([n + 1 in chosen for n in range(count)] if chosen else None)

    do(choose)
