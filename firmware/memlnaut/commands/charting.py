"""The command that sets the instrument up for a synthesiser."""

from .. import synths
from ..heap import borrow
from ..refusals import NoRoom
from ..session import instrument
from .common import as_list, restart_for, say_outcome

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def synth(name: str | None = None, *parameters: "Any", channel: int | None = None) -> "Any":
    """With no name it gives the charts' names, and with "?" after one, that chart's parameters."""
    if name is None:
        return borrow("chart_files").available()
    path = borrow("chart_files").find(name)
    if parameters == ("?",):
        return [title for title, _, _ in borrow("charts").parameters(path)]
    try:
        rescued = synths.apply(instrument().store, path, as_list(parameters), channel)
    except NoRoom as refusal:
        return restart_for(repr(name), refusal.rescued, refusal.again)
    instrument().gestures.announce(b"chart applied")
    channel = instrument().store.rig.stored["channel"]
    say_outcome(
        f"{instrument().mapper.outputs} outputs on channel {channel}: route() lists them", rescued
    )
