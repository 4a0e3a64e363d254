"""The command that sets the instrument up for a synthesiser."""

from .. import editing
from ..heap import Borrowed
from ..session import instrument
from .common import as_list, say_outcome

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def synth(name: str | None = None, *parameters: "Any", channel: int | None = None) -> "Any":
    """With no name it gives the charts' names, and with "?" after one, that chart's parameters."""
    with Borrowed():
        from .. import charts

    if name is None:
        return charts.available()
    if parameters == ("?",):
        return [title for title, _, _ in charts.parameters(charts.find(name))]
    titles, routes = charts.choose(charts.find(name), as_list(parameters))
    charts = None  # type: ignore[assignment]  # a new mapping needs its memory
    rescued = editing.apply_chart(instrument().store, titles, routes, channel)
    instrument().gestures.announce(b"chart applied")
    channel = instrument().store.rig.stored["channel"]
    say_outcome(f"{len(titles)} outputs on channel {channel}: route() lists them", rescued)
