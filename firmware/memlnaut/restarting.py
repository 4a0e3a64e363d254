"""For a computer that will soft-reset the board, if a mapping needs a whole heap."""

from .heap import borrow
from .refusals import NoRoom
from .ticker import between_ticks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .instrument import Instrument


class OrAtBoot:
    """Around a change of mapping. If that finds no room, and it `is_allowed`, the change is left
    for the next boot and `outcome` says so. `again` is for loading.put_off, unless the refusal
    has its own. A `with` block, unlike a wrapper, adds nothing to the depth of calls."""

    def __init__(self, instrument: "Instrument", is_allowed: bool, again: "Any" = ()) -> None:
        self._instrument, self._is_allowed, self._again = instrument, is_allowed, again
        self.outcome: dict[str, object] = {}

    def __enter__(self) -> "OrAtBoot":
        return self

    def __exit__(self, _: object, error: object, __: object) -> bool:
        instrument = self._instrument
        if isinstance(error, NoRoom) and self._is_allowed:
            try:
                instrument.stop()
                borrow("loading").put_off(instrument.store, *error.again or self._again)
                self.outcome = {"rescued": error.rescued, "at_boot": True}
            finally:
                if not self.outcome:
                    between_ticks(instrument.wake)
            return True
        between_ticks(instrument.wake)
        return False
