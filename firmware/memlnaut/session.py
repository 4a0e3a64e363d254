"""The one instrument, which the REPL commands and the host's tools share."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .instrument import Instrument

current: "Instrument | None" = None


def instrument() -> "Instrument":
    """The instrument. If there is none yet, it is built from the flash, and starts playing."""
    global current
    if current is None:
        from .instrument import Instrument

        current = Instrument()
        current.start()
    return current
