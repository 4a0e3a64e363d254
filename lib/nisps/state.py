# Everything that training changes, as one object that steps, snapshots and files all use.

from array import array

import micropython

from . import checks
from .kernels.update import DECAYED, STEPS
from .kernels.words import copy, count_at
from .moments import Moments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Self

    from viper_types import object, ptr32


class State:
    """A network's parameters, their moments, and a ledger of ints that count the progress."""

    def __init__(self, parameters: array, moments: Moments, ledger: array) -> None:
        self.parameters = parameters
        self.moments = moments
        self.ledger = ledger

    @property
    def updates(self) -> int:
        """How many the moments have seen."""
        return count_at(self.moments.record, STEPS)

    def arrays(self) -> tuple[array, array, array, array]:
        """In the order of a file."""
        checks.unresized(self.parameters, self.moments.length)
        return self.parameters, self.moments.values, self.moments.record, self.ledger

    def copy(self) -> "Self":
        length = self.moments.length
        moments = Moments(length, self.moments.record[DECAYED], len(self.moments.values) // length)
        made = type(self)(checks.reserve("a copy of the state", length), moments, self.ledger[:])
        made.restore(self)
        return made

    def restore(self, other: "State") -> None:
        """Becomes the same as `other`, in one call that Ctrl-C cannot split."""
        targets, sources = self.arrays(), other.arrays()
        sizes = array("i", map(len, targets))
        if sizes != array("i", map(len, sources)):
            raise ValueError("that is the state of another network, or another kind of optimiser")
        _copy_each(targets, sources, sizes, len(sizes))


@micropython.viper
def _copy_each(targets: object, sources: object, sizes: ptr32, count: int) -> int:
    for index in range(count):
        copy(targets[index], 0, sources[index], 0, sizes[index])
    return 0
