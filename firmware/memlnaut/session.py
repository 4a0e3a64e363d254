"""The one instrument, which the REPL commands and the host's tools share."""

from .heap import packed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .instrument import Instrument

current: "Instrument | None" = None


def instrument() -> "Instrument":
    """The instrument. If there is none yet, it is built from the flash, and starts playing."""
    global current
    if current is None:
        current = packed(_build)
        current.start()
    return current


def _build() -> "Instrument":
    from .notices import Notices
    from .store import Store

    notices = Notices()
    store = Store(notices)  # a mapper needs working room, so it is built before more is imported
    from .instrument import Instrument

    return Instrument(store, notices)
