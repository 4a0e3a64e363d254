"""Commands for a set of songs."""

from ..heap import borrow
from ..session import instrument
from ..settings import whole_number
from .common import as_list

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def setlist(*names: "Any") -> list[str] | None:
    """An empty list goes back to every song."""
    songs = borrow("songs").Songs()
    if not names:
        return songs.set_list()
    songs.set_order(list(as_list(names)))
    songs.write(instrument().store)
    return None


def programs(channel: int | None = None) -> dict[int, str] | None:
    """`channel` is the only one on which Program Change is heeded, or 0 for any."""
    if channel is None:
        songs = borrow("songs").Songs()
        return {n: name for name, n in songs.programs.items() if songs.owner(n)}
    instrument().store.set(song_channel=whole_number("channel", channel, 0, 16))
    return None
