# Everything that training changes, as one object that steps, snapshots and files all use.

import math
from array import array

import micropython

from . import checks
from .kernels import batches
from .kernels.update import DECAYED, STEPS
from .kernels.words import copy, count_at, float_at, single, zeros
from .moments import Moments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import object, ptr32

    from .packing import Reader


class State:
    """A network's parameters, their moments, and the ledger of counts and losses."""

    def __init__(self, parameters: array, moments: Moments, ledger: array | None = None) -> None:
        self.parameters = parameters
        self.moments = moments
        self.ledger = zeros("i", batches.LEDGER) if ledger is None else ledger

    @property
    def updates(self) -> int:
        """How many the moments have seen."""
        return count_at(self.moments.record, STEPS)

    @property
    def epoch(self) -> int:
        return count_at(self.ledger, batches.EPOCH)

    @property
    def epoch_loss(self) -> float:
        seen = self.ledger[batches.SEEN]
        return single(float_at(self.ledger, batches.LOSS_SUM) / seen) if seen else math.nan

    @property
    def validation_loss(self) -> float | None:
        validated = self.ledger[batches.VALIDATION_FINGERPRINT]
        return float_at(self.ledger, batches.VALIDATION_LOSS) if validated else None

    def arrays(self) -> tuple[array, array, array, array]:
        """In the order of a file."""
        checks.unresized(self.parameters, self.moments.length)
        return self.parameters, self.moments.values, self.moments.record, self.ledger

    def copy(self) -> "State":
        length = self.moments.length
        moments = Moments(length, self.moments.record[DECAYED], len(self.moments.values) // length)
        made = State(checks.reserve("a copy of the state", length), moments)
        made.restore(self)
        return made

    def restore(self, other: "State") -> None:
        """Becomes the same as `other`, in one call that Ctrl-C cannot split."""
        targets, sources = self.arrays(), other.arrays()
        sizes = array("i", map(len, targets))
        if sizes != array("i", map(len, sources)):
            raise ValueError("that is the state of another network, or another kind of optimiser")
        _copy_each(targets, sources, sizes, len(sizes))

    def read(self, file: "Reader") -> None:
        for part in self.arrays():
            file.fill(part)
        checks.all_finite("the best epoch's weights", self.parameters)
        self.moments.validate()
        self.validate_ledger()

    def validate_ledger(self) -> None:
        ledger = self.ledger
        for count in ledger[: batches.LOSS_SUM]:
            checks.whole("each of a trainer's counts", count, 0, 0x3FFFFFFF)
        if ledger[batches.POSITION] >= max(1, ledger[batches.DATA_SIZE]):
            raise ValueError("the trainer's position is outside its data")
        checks.all_finite("the trainer's losses", ledger[batches.LOSS_SUM : batches.LOSS + 1])


@micropython.viper
def _copy_each(targets: object, sources: object, sizes: ptr32, count: int) -> int:
    for index in range(count):
        copy(targets[index], 0, sources[index], 0, sizes[index])
    return 0
