# A trainer's state, whose ledger has its counts and losses as kernels/batches.py lays them out.

import math

from . import checks
from .kernels import batches
from .kernels.words import count_at, float_at, single
from .state import State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .packing import Reader


class TrainerState(State):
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
