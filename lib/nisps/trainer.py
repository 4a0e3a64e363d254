# Trains one network with one optimiser, a step at a time. epochs.py runs whole epochs.

import math
from array import array

from micropython import const

from . import checks, lessons
from .dataset import Dataset, check_fits
from .history import History
from .kernels import batches, words
from .kernels.batches import LEDGER, draw, skip
from .kernels.update import RATE, forget, update
from .kernels.words import copy, count_at, float_at, single, zeros
from .network import MLP
from .optimisers import Optimizer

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
        self._evaluation: tuple[array, Any, array] | None = None
        self.skipped_in_fit = 0

        batch = lessons.batch_step(net, batch_size, loss, clip_norm, dropout)
        self._batch_code, run = batch.finish()
        one = lessons.single_step(net, loss, clip_norm, dropout)
        self._single_code, _ = one.finish()
        count, work = net.weight_count(), max(batch.work.size, one.work.size)
        try:
            self._gradients, self._work = zeros("f", count), zeros("i", work)
        except MemoryError:
            need = 4 * (count * (1 + optimizer.MOMENTS) + work)
            raise MemoryError(f"training needs {need} bytes beside the network: the heap has less")
        clipped = words.bound(array("f", (1.01 * clip_norm,)), 1)
        self._kit = run, self._parameters, self._gradients, self._work, self._ledger, clipped
        self._example = zeros("f", inputs + 2 * outputs)
        self._x = checks.Intake("the input", inputs)
        self._target = checks.Intake("the target", outputs)
        self._mask = checks.Intake("the mask", outputs)
        self._all_outputs = array("f", [1] * outputs)
        self._enrol(optimizer)

    @property
    def net(self) -> MLP:
        return self._net

    @property
    def optimizer(self) -> Optimizer:
        return self._link[0]

    @property
    def key(self) -> str:
        """The name of this trainer's history in its optimiser."""
        return self._link[1]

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
        code = self._batch_code
        if not (
            isinstance(data, Dataset)
            and data._shape == self._shape
            and draw(self._work, self._ledger, data._tally, self._batch_size, code)
        ):
            check_fits(data, self._shape)  # raises, saying which it was
        return self._learn(code, data._rows, None)

    def train_targets(
        self,
        x: "Sequence[float]",
        target: "Sequence[float]",
        rate: float | None = None,
        mask: "Sequence[float] | None" = None,
    ) -> bool:
        """One update towards `target`, or away from it at a negative rate. Outputs whose mask is
        0 send no error back, but still count in `loss`."""
        inputs, outputs = self._shape
        example = self._example
        copy(example, 0, self._x.take_finite(x), 0, inputs)
        copy(example, inputs, self._target.take_finite(target), 0, outputs)
        live = self._all_outputs if mask is None else self._mask.take_finite(mask)
        copy(example, inputs + outputs, live, 0, outputs)
        if rate is not None:
            self._link[0]._check_rate(rate)
        draw(self._work, self._ledger, self._ledger, 0, self._single_code)
        return self._learn(self._single_code, example, rate)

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
        old, key, history = self._link
        self._best = None
        self._enrol(optimizer)
        old._drop(key, history)

    def _learn(self, code: array, examples: array, rate: float | None) -> bool:
        # Spelt out flat, as a call in bytecode costs as much as updating forty weights.
        run, weights, gradients, work, ledger, known_bound = self._kit
        if not run(code, weights, gradients, work, examples):
            optimizer, key, history = self._link
            if optimizer._histories.get(key) is history:
                settings, rule, bound, run, prepare, decay = optimizer._kit
                settings[RATE] = optimizer._rate if rate is None else rate
                if not update(
                    settings,
                    history.record,
                    weights,
                    gradients,
                    history.moments,
                    rule,
                    bound,
                    run,
                    prepare,
                    decay,
                    known_bound,
                    0,
                    ledger,
                    work,
                    LEDGER,
                ):
                    return True
            # The update is doubtful, or the optimiser has been reset.
            optimizer._set_rate(rate)
            if not optimizer._apply(self._history(), weights, gradients, ledger, work, LEDGER):
                return True
        skip(work, ledger)
        return False

    def _history(self) -> History:
        optimizer, key, history = self._link
        if not optimizer._histories:  # it has been reset, which zeroed the history
            optimizer._histories[key] = history
        return history if optimizer._histories.get(key) is history else self._enrol(optimizer)

    def _enrol(self, optimizer: Optimizer) -> History:
        # A key of its own, so that a new trainer has fresh moments even in a shared optimiser.
        key, number = "trainer", 1
        while key in optimizer._histories:
            number += 1
            key = f"trainer {number}"
        count = self._net.weight_count()
        history = optimizer._register(key, count, count - sum(self._net.shape[1:]))
        self._link = optimizer, key, history
        return history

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
