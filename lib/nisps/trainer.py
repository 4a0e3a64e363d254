# Trains one network with one optimiser, a step at a time. epochs.py runs whole epochs.

import math
from array import array

from micropython import const

from . import checks, lessons
from .dataset import Dataset, check_fits
from .history import History
from .kernels import batches
from .kernels.batches import EMPTY, LEDGER, skip
from .kernels.code import WHOLE, Code
from .kernels.update import forget
from .kernels.words import count_at, float_at, single, zeros
from .network import MLP
from .optimisers import DOUBTFUL, Optimizer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Sequence

    from .snapshot import Snapshot
    from .storage import Reader

HISTORY = const(256)
_LARGEST_BATCH = const(4096)


class Trainer:
    KIND = "trainer"

    def __init__(
        self,
        net: MLP,
        optimizer: Optimizer,
        batch_size: int = 8,
        loss: str = "mse",
        clip_norm: float = 5.0,
        seed: int = 1,
        dropout: float = 0.0,
    ) -> None:
        if not isinstance(net, MLP):
            raise ValueError(f"net must be an MLP, not {type(net).__name__}")
        _check_optimizer(optimizer)
        if not isinstance(loss, str) or loss not in lessons.LOSSES:
            raise ValueError(f"unknown loss {loss!r}: use mse or cross_entropy")
        self._net = net
        self._loss_name = loss
        self._batch_size = checks.whole("batch_size", batch_size, 1, _LARGEST_BATCH)
        self._clip_norm = checks.positive("clip_norm", clip_norm, or_zero=True)
        self._dropout = checks.positive("dropout", dropout, or_zero=True)
        if self._dropout >= 1:
            raise ValueError(f"dropout must be under 1, not {dropout}")
        self._shape = inputs, outputs = net.shape[0], net.shape[-1]
        self._parameters = net.parameters
        self._ledger = zeros("i", LEDGER)
        self._ledger[batches.SEED] = checks.whole("seed", seed, 0, checks.LARGEST_SEED)
        self._losses = array("f")
        self._best: Snapshot | None = None
        self._evaluation: Code | None = None
        self.skipped_in_fit = 0

        self._work = zeros("i", batches.PICKS + batch_size)
        self._gradients = checks.reserve("training", net.weight_count())
        self._example = zeros("f", inputs + 2 * outputs)
        self._target_at, self._mask_at = inputs, inputs + outputs
        self._x = checks.Intake("the input", inputs)
        self._target = checks.Intake("the target", outputs)
        self._mask = checks.Intake("the mask", outputs)
        self._all_outputs = (1,) * outputs
        self._key: str
        self._state: History
        self._enrol(optimizer, None)

    @property
    def net(self) -> MLP:
        return self._net

    @property
    def optimizer(self) -> Optimizer:
        return self._optimizer

    @property
    def key(self) -> str:
        """The name of this trainer's history in its optimiser."""
        return self._key

    @property
    def batch_size(self) -> int:
        return self._batch_size

    @property
    def seed(self) -> int:
        return self._ledger[batches.SEED]

    @property
    def gradients(self) -> array:
        """The last step's, after clipping, in the order of get_weights."""
        return self._gradients

    @property
    def loss(self) -> float:
        """Of the last successful step's examples, before its update."""
        return float_at(self._ledger, batches.LOSS)

    @property
    def epoch_loss(self) -> float:
        """The running mean over this epoch's steps, or over the epoch that has just ended."""
        seen = self._ledger[batches.SEEN]
        return single(float_at(self._ledger, batches.LOSS_SUM) / seen) if seen else math.nan

    @property
    def validation_loss(self) -> float | None:
        """Evaluated after the last epoch that `fit` had validation data for."""
        validated = self._ledger[batches.VALIDATION_FINGERPRINT]
        return float_at(self._ledger, batches.VALIDATION_LOSS) if validated else None

    @property
    def history(self) -> array:
        """The running loss of each of the last HISTORY epochs of `fit`."""
        return self._losses[:]

    @property
    def epoch(self) -> int:
        """How many have been finished."""
        return count_at(self._ledger, batches.EPOCH)

    @property
    def attempted(self) -> int:
        return count_at(self._ledger, batches.ATTEMPTED)

    @property
    def skipped(self) -> int:
        return count_at(self._ledger, batches.SKIPPED)

    @property
    def successful(self) -> int:
        return self.attempted - self.skipped

    def predict(self, x: "Sequence[float]") -> array:
        return self._net.predict(x)

    def step(self, data: Dataset) -> bool:
        """One batch and one update. False if it was skipped because something overflowed."""
        # Spelt out flat, as a call in bytecode costs as much as updating forty weights.
        if not (isinstance(data, Dataset) and data._tally is self._tally and self._state.listed):
            self._turn_to(data)
        code = self._batch
        status = code.entry(code.handle, self._parameters, self._gradients, data._rows)
        if status == EMPTY:
            check_fits(data, self._shape)  # raises
        return not status or self._settle(code, status)

    def train_targets(
        self,
        x: "Sequence[float]",
        target: "Sequence[float]",
        rate: float | None = None,
        mask: "Sequence[float] | None" = None,
    ) -> bool:
        """One update towards `target`, or away from it at a negative rate. Outputs whose mask is
        0 send no error back, but still count in `loss`."""
        self._x.place(x, self._example, 0)
        self._target.place(target, self._example, self._target_at)
        self._mask.place(self._all_outputs if mask is None else mask, self._example, self._mask_at)
        self._optimizer.set_next_rate(rate)
        return self._learn_example()

    def fit(
        self,
        data: Dataset,
        epochs: int = 1000,
        min_error: float = 0.0,
        validation: Dataset | None = None,
        patience: int = 0,
        callback: "Callable[[Trainer], object] | None" = None,
        resume: bool = False,
    ) -> float:
        """Trains for up to `epochs` more epochs, and gives the running loss of the last.

        It stops early once that loss is under `min_error`, when `callback(trainer)` gives
        something true, or after `patience` epochs without a better loss on `validation`. With
        validation data it ends on the best epoch. `resume` refuses other data than last time.
        """
        from .epochs import fit

        return fit(self, data, epochs, min_error, validation, patience, callback, resume)

    def evaluate(self, data: Dataset) -> float:
        """The mean loss over all of `data`, without dropout. Nothing changes."""
        from .epochs import evaluate

        return evaluate(self, data)

    def keep_best(self) -> None:
        """Remembers the weights, moments, counts and random state, for restore_best."""
        from .snapshot import Snapshot

        best = self._best or Snapshot(self)
        best.take(self)
        self._best = best

    def restore_best(self) -> bool:
        """Goes back to what was kept, by keep_best or by an interrupted `fit`, if anything."""
        if self._best:
            self._best.restore(self)
        return self._best is not None

    def drop_best(self) -> None:
        """Frees what was kept, which a checkpoint would otherwise hold too."""
        self._best = None

    def reset_optimizer(self) -> None:
        """Zeroes the moments and the optimiser's count of steps, in place."""
        self._best = None
        history = self._history()
        forget(history.record, history.moments, len(history.moments))

    def set_optimizer(self, optimizer: Optimizer) -> None:
        """Goes on with fresh moments, from the same place in the data and the same counts."""
        _check_optimizer(optimizer)
        old, key, history = self._optimizer, self._key, self._state
        self._best = None
        self._enrol(optimizer, self._batch)
        old._drop(key, history)

    def _learn_example(self) -> bool:
        self._history()
        status = self._single.run(self._parameters, self._gradients, self._example)
        return not status or self._settle(self._single, status)

    def _turn_to(self, data: Dataset) -> None:
        check_fits(data, self._shape)
        self._history()
        self._tally: array | None = None  # in case of Ctrl-C
        self._batch.bind("tally", data._tally)
        self._tally = data._tally

    def _settle(self, code: Code, status: int) -> bool:
        """Ends a step that stopped short. True if its update could be made after all."""
        if status == DOUBTFUL and not self._optimizer.vet(
            code, self._state, self._parameters, self._gradients
        ):
            code.advance(WHOLE, self._parameters, self._gradients)
            return True
        skip(self._work, self._ledger)
        return False

    def _history(self) -> History:
        if not self._state.listed:  # the optimiser has been reset
            self._key = self._optimizer._relist(self._key, self._state)
        return self._state

    def _enrol(self, optimizer: Optimizer, sharing: Code | None) -> None:
        # A key of its own, so that a new trainer has fresh moments even in a shared optimiser.
        key, count = optimizer._free_key("trainer"), self._net.weight_count()
        history = optimizer._register(key, count, count - sum(self._net.shape[1:]))
        try:
            self._link(optimizer, key, history, sharing)
        except BaseException:
            optimizer._drop(key, history)
            raise

    def _link(
        self, optimizer: Optimizer, key: str, history: History, sharing: Code | None
    ) -> None:
        codes = []
        for batch_size in (self._batch_size, 0):
            lesson = lessons.Lesson(self._net, self._loss_name, self._work, batch_size)
            lesson.add_step(self._ledger, optimizer, history, self._clip_norm, self._dropout)
            try:
                sharing = lesson.p.compile(sharing)
            except MemoryError:
                need = 4 * (history.length * (1 + optimizer.MOMENTS) + lesson.p.work_size())
                raise MemoryError(
                    f"training needs {need} bytes beside the network: the heap has less"
                )
            codes.append(sharing)
        self._tally = None
        self._batch, self._single = codes
        self._optimizer, self._key, self._state = optimizer, key, history

    def _pack(self) -> "tuple[dict[str, Any], list[array]]":
        from .checkpoint import pack

        return pack(self)

    @staticmethod
    def _unpack(header: "dict[str, Any]", reader: "Reader") -> "Trainer":
        from .checkpoint import unpack

        return unpack(header, reader)


def _check_optimizer(optimizer: object) -> None:
    if not isinstance(optimizer, Optimizer):
        raise ValueError(f"optimizer must be SGD, RMSProp or Adam, not {optimizer!r}")
