# Trains one network with one optimiser on a dataset: by steps, or by epochs with early stopping.

import math
from array import array

from micropython import const

from . import checks
from .dataset import Dataset, check_fits, check_reach
from .kernels import batches
from .kernels.code import Code
from .kernels.program import Program
from .kernels.views import Buffer
from .kernels.words import copy, count_at, float_at, single, zeros
from .ledger import TrainerState
from .moments import Moments
from .network import Sequential
from .optimisers import Optimizer
from .stack import Passes
from .step import Step
from .supervised import LOSSES, Loss, OneExample, Picked, Shuffled

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Sequence

    from .packing import Reader, Writer

HISTORY = const(256)
_LARGEST_BATCH = const(4096)
_MOST_EPOCHS = const(0x3FFFFFFF)


class Trainer:
    """`state` is all that training changes, and `best` a copy of it as it was kept, or None."""

    KIND = "trainer"
    best: TrainerState | None

    def __init__(
        self,
        net: Sequential,
        optimizer: Optimizer,
        batch_size: int = 8,
        loss: str = "mse",
        clip_norm: float = 5.0,
        seed: int = 1,
        dropout: float = 0.0,
        moments: Moments | None = None,
    ) -> None:
        if not isinstance(net, Sequential):
            raise ValueError(f"net must be an MLP or a Sequential, not {type(net).__name__}")
        if not isinstance(loss, str) or loss not in LOSSES:
            raise ValueError(f"unknown loss {loss!r}: use mse or cross_entropy")
        self._net, self._loss_name = net, loss
        self._batch_size = checks.whole("batch_size", batch_size, 1, _LARGEST_BATCH)
        self._clip_norm = checks.positive("clip_norm", clip_norm, or_zero=True)
        self.dropout = checks.positive("dropout", dropout, or_zero=True)
        if self.dropout >= 1:
            raise ValueError(f"dropout must be under 1, not {dropout}")
        self._ledger = zeros("i", batches.LEDGER)
        self._ledger[batches.SEED] = checks.whole("seed", seed, 0, checks.LARGEST_SEED)
        self._shape = inputs, outputs = net.shape[0], net.shape[-1]
        self._parameters = net.parameters
        self._losses = array("f")
        self.skipped_in_fit = 0
        self._pending = zeros("i", batches.PICKS + batch_size)
        self._gradients = checks.reserve("training", net.weight_count())
        self._example = zeros("f", inputs + 2 * outputs)
        self._target_at, self._mask_at = inputs, inputs + outputs
        self._x = checks.Floats("the input", inputs)
        self._target = checks.Floats("the target", outputs)
        self._mask = checks.Floats("the mask", outputs)
        self._all_outputs = (1,) * outputs
        self._evaluation: Code | None = None
        self._build(optimizer, moments, None)

    @property
    def net(self) -> Sequential:
        return self._net

    @property
    def optimizer(self) -> Optimizer:
        return self._optimizer

    @property
    def state(self) -> TrainerState:
        self._optimizer.catch_up(self._moments)
        return self._state

    @property
    def key(self) -> str:
        """Its name in the optimiser's summary."""
        return self._moments.user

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
        return self._state.epoch_loss

    @property
    def validation_loss(self) -> float | None:
        return self._state.validation_loss

    @property
    def history(self) -> array:
        """The running loss of each of the last HISTORY epochs of `fit`."""
        return self._losses[:]

    @property
    def epoch(self) -> int:
        """How many have been finished."""
        return self._state.epoch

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
        # Step.run, spelt out flat: a call in bytecode costs as much as updating forty weights.
        try:
            if data.tally is not self._tally or self._moments.era is not self._optimizer.era:
                self._turn_to(data)
        except AttributeError:
            check_fits(data, self._shape)  # raises
            raise
        entry, handle, parameters, gradients = self._stepping
        status = entry(handle, parameters, gradients, data.rows)
        return not status or self._settle(data, status)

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
        return self._count(self._single.run(self._example))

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
        self._check_fit(data, validation, patience, resume)
        checks.whole("epochs", epochs, 0, _MOST_EPOCHS)
        min_error = checks.positive("min_error", min_error, or_zero=True)
        if callback is not None and not callable(callback):
            raise ValueError("callback must be a function of the trainer")
        self.skipped_in_fit = 0
        if not epochs:
            return self.epoch_loss
        out_of_patience = False
        if validation is not None and self.epoch and not self._ledger[batches.POSITION]:
            # Where it stands is an epoch's end too, so going on can never end up worse.
            out_of_patience = self.validate(validation, patience)
        while epochs and not out_of_patience:
            epochs -= 1
            self._finish_epoch(data)
            if validation is not None:
                out_of_patience = self.validate(validation, patience)
            if (callback and callback(self)) or self.epoch_loss < min_error:
                break
        if validation is not None:
            self.restore_best()
            self.drop_best()
        return self.epoch_loss

    def evaluate(self, data: Dataset) -> float:
        """The mean loss over all of `data`, without dropout. Nothing changes."""
        check_fits(data, self._shape)
        pending, code = self._pending, self._evaluation or self._compile_evaluation()
        pending[batches.LOSS_SUM] = 0
        for start in range(0, len(data), self._batch_size):
            rows = min(self._batch_size, len(data) - start)
            code.set_rows(rows)
            for row in range(rows):
                pending[batches.PICKS + row] = start + row
            if code.run(self._parameters, data.rows):
                return math.inf
        return single(float_at(pending, batches.LOSS_SUM) / len(data))

    def validate(self, data: Dataset, patience: int = 0) -> bool:
        """Evaluates, and keeps the state if it is the best on this data so far. True once
        `patience` epochs have brought no better one."""
        loss, best = self.evaluate(data), self.best
        fingerprint = data.tally[batches.FINGERPRINT] | 1  # 0 means that there has been none
        copy(self._ledger, batches.VALIDATION_LOSS, array("f", (loss,)), 0, 1)
        self._ledger[batches.VALIDATION_FINGERPRINT] = fingerprint
        if best and best.ledger[batches.VALIDATION_FINGERPRINT] == fingerprint:
            if not loss < float_at(best.ledger, batches.VALIDATION_LOSS):
                return 0 < patience <= self.epoch - best.epoch
        self.keep_best()
        return False

    def keep_best(self) -> None:
        """Remembers the weights, moments, counts and random state, for restore_best."""
        if self.best:
            self.best.restore(self.state)
        else:
            self.best = self.state.copy()

    def restore_best(self) -> bool:
        """Goes back to what was kept, by keep_best or by an interrupted `fit`, if anything."""
        if self.best:
            self.state.restore(self.best)
        return self.best is not None

    def drop_best(self) -> None:
        """Frees what was kept, which a checkpoint would otherwise hold too."""
        self.best = None

    def reset_optimizer(self) -> None:
        """Zeroes the moments and their count of updates, in place."""
        self.best = None
        self._moments.forget()

    def set_optimizer(self, optimizer: Optimizer) -> None:
        """Goes on with fresh moments, from the same place in the data and the same counts."""
        self._build(optimizer, None, self._batch.code)

    def pack(self, file: "Writer") -> "dict[str, Any]":
        header: dict[str, Any] = {"network": self._net.pack(file)}
        header["key"] = self._optimizer.free_key(self.KIND)
        header["optimizer"] = self._optimizer.pack(file, {header["key"]: self.state.moments})
        header.update(batch_size=self._batch_size, loss=self._loss_name)
        header.update(history=len(self._losses), best=self.best is not None)
        file.arrays += [array("f", (self._clip_norm, self.dropout)), self._ledger, self._losses]
        file.arrays.extend(self.best.arrays() if self.best else ())
        return header

    @staticmethod
    def unpack(header: "dict[str, Any]", file: "Reader") -> "Trainer":
        net = Sequential.unpack(header["network"], file)
        optimizer = Optimizer.unpack(header["optimizer"], file)
        clip_norm, dropout = file.floats(2)
        options = header["batch_size"], header["loss"], clip_norm, 1, dropout
        trainer = Trainer(net, optimizer, *options, optimizer.hand_over(header["key"]))
        file.fill(trainer.state.ledger)
        trainer.state.validate_ledger()
        trainer._losses = file.floats(checks.whole("history", header["history"], 0, HISTORY))
        checks.all_finite("the loss history", trainer._losses)
        if header["best"]:
            trainer.best = trainer.state.copy()
            trainer.best.read(file)
        return trainer

    def _build(self, optimizer: Optimizer, moments: Moments | None, sharing: Code | None) -> None:
        if not isinstance(optimizer, Optimizer):
            raise ValueError(f"optimizer must be SGD, RMSProp or Adam, not {optimizer!r}")
        net, pending, ledger = self._net, self._pending, self._ledger
        moments = optimizer.moments_for(self.KIND, net.weight_count(), net.stack.weights, moments)
        state = TrainerState(self._parameters, moments, ledger)
        rest = optimizer, state, self._gradients, self._clip_norm, self.dropout
        shuffled, one = (
            Shuffled(net, pending, self._batch_size, ledger),
            OneExample(net, pending, ledger),
        )
        batch = Step(net.stack, Loss(self._loss_name, shuffled.pending), shuffled, *rest, sharing)
        masked = Loss(self._loss_name, one.pending, one.mask)
        self._single = Step(net.stack, masked, one, *rest, batch.code)
        self._tally: array | None = None
        self.best = None
        self._batch = batch
        self._stepping = batch.code.entry, batch.code.handle, self._parameters, self._gradients
        self._optimizer, self._state, self._moments = optimizer, state, moments

    def _compile_evaluation(self) -> Code:
        parameters = Buffer("parameters", self._net.weight_count())
        source = Picked(self._net, self._pending, self._batch_size)
        p = Program(parameters, source.argument, most=source.rows)
        x, targets = source.add_batch(p)
        outputs = Passes(p, self._net.stack, parameters, x).outputs
        Loss(self._loss_name, source.pending).add_error(p, outputs, targets)
        self._evaluation = p.compile(self._batch.code)
        return self._evaluation

    def _turn_to(self, data: Dataset) -> None:
        check_fits(data, self._shape)
        self._optimizer.catch_up(self._moments)
        self._tally = None  # in case of Ctrl-C
        self._batch.code.bind("tally", data.tally)
        self._tally = data.tally

    def _settle(self, data: Dataset, status: int) -> bool:
        if status == batches.EMPTY:
            check_fits(data, self._shape)  # raises
        return self._count(self._batch.settle(status))

    def _count(self, status: int) -> bool:
        if status:
            batches.skip(self._pending, self._ledger)
        return not status

    def _check_fit(
        self, data: Dataset, validation: Dataset | None, patience: int, resume: bool
    ) -> None:
        check_fits(data, self._shape)
        if self._loss_name == "mse":
            check_reach(data, self._net.layers[-1].activation, self._net.output_scaling)
        checks.whole("patience", patience, 0, _MOST_EPOCHS)
        if validation is not None:
            check_fits(validation, self._shape, "the validation data")
        elif patience:
            raise ValueError("patience needs validation data")
        last_seen = self._ledger[batches.DATA_SIZE], self._ledger[batches.DATA_FINGERPRINT]
        if resume and last_seen[0] and last_seen != (len(data), data.tally[batches.FINGERPRINT]):
            raise ValueError("cannot resume: this is not the data that the trainer last saw")

    def _finish_epoch(self, data: Dataset) -> None:
        while True:
            self.skipped_in_fit += not self.step(data)
            if not self._ledger[batches.POSITION]:
                break
        if not self._ledger[batches.SEEN]:
            raise ValueError(
                f"every step of epoch {self.epoch} was skipped, as its loss or gradient was not "
                "finite: scale the data down, or lower the rate"
            )
        self._losses = self._losses[1 - HISTORY :] + array("f", (self.epoch_loss,))
