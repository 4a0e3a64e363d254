# A trainer's whole changing state, taken and restored in one call that Ctrl-C cannot split.

from array import array

import micropython

from . import checks
from .kernels.words import copy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import object

    from .trainer import Trainer


class Snapshot:
    def __init__(self, trainer: "Trainer") -> None:
        self.parts = tuple(
            checks.reserve("keeping the best epoch", len(part), typecode)
            for part, typecode in zip(_live_parts(trainer), "ffii")
        )
        self.ledger = self.parts[-1]

    def take(self, trainer: "Trainer") -> None:
        _transfer(self.parts, _live_parts(trainer))

    def restore(self, trainer: "Trainer") -> None:
        _transfer(_live_parts(trainer), self.parts)


def _live_parts(trainer: "Trainer") -> tuple[array, ...]:
    trainer.net.weight_count()  # refuses parameters that have been resized
    history = trainer._history()
    return trainer._parameters, history.moments, history.record, trainer._ledger


def _transfer(targets: tuple[array, ...], sources: tuple[array, ...]) -> None:
    _copy_four(*[value for pair in zip(targets, sources) for value in pair + (len(pair[0]),)])


@micropython.viper
def _copy_four(
    a: object,
    from_a: object,
    a_size: object,
    b: object,
    from_b: object,
    b_size: object,
    c: object,
    from_c: object,
    c_size: object,
    d: object,
    from_d: object,
    d_size: object,
) -> int:
    copy(a, 0, from_a, 0, a_size)
    copy(b, 0, from_b, 0, b_size)
    copy(c, 0, from_c, 0, c_size)
    copy(d, 0, from_d, 0, d_size)
    return 0
