# What training is for every family of models: the counts, epochs, the best epoch and checkpoints.

from array import array

from micropython import const

from . import checks
from .kernels import batches
from .kernels.words import copy, count_at, float_at, zeros
from .ledger import TrainerState
from .moments import Moments
from .network import Sequential
from .optimisers import Optimizer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

    from .packing import Reader, Writer

HISTORY = const(256)
LARGEST_BATCH = const(4096)
MOST = const(0x3FFFFFFF)  # epochs or steps


class Training:
    """`state` is all that training changes, and `best` a copy of it as it was kept, or None.

    A subclass knows a kind of data, which has a `tally`, and lays out the steps.
    """

    best: TrainerState | None

    def __init__(
        self, net: Sequential, batch_size: int, clip_norm: float, seed: int, dropout: float
    ) -> None:
        if not isinstance(net, Sequential):
            raise ValueError(f"net must be an MLP or a Sequential, not {type(net).__name__}")
        self._net = net
        self._batch_size = checks.whole("batch_size", batch_size, 1, LARGEST_BATCH)
        self.clip_norm = checks.positive("clip_norm", clip_norm, or_zero=True)
        self.dropout = checks.positive("dropout", dropout, or_zero=True)
        if self.dropout >= 1:
            raise ValueError(f"dropout must be under 1, not {dropout}")
        self._ledger = zeros("i", batches.LEDGER)
        self._ledger[batches.SEED] = checks.whole("seed", seed, 0, checks.LARGEST_SEED)
        self._losses = array("f")
        self.skipped_in_fit = 0
        self.pending = zeros("i", batches.PICKS + batch_size)
        self._gradients = checks.reserve("training", net.weight_count())

    @property
    def net(self) -> Sequential:
        return self._net

    @property
    def optimizer(self) -> Optimizer:
        return self._optimizer

    @property
    def state(self) -> TrainerState:
        self._optimizer.catch_up(self._state.moments)
        return self._state

    @property
    def key(self) -> str:
        """Its name in the optimiser's summary."""
        return self._state.moments.user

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

    def step(self, data: "Any") -> bool:
        """One batch and one update. False if it was skipped because something overflowed."""
        raise NotImplementedError

    def evaluate(self, data: "Any") -> float:
        """The mean loss over all of `data`, without dropout. Nothing changes."""
        raise NotImplementedError

    def check(self, data: "Any", validation: "Any") -> None:
        """Refuses data that `fit` cannot use."""
        raise NotImplementedError

    def epoch_size(self, data: "Any") -> int:
        return len(data)

    def lay_out(self, optimizer: Optimizer, state: TrainerState) -> None:
        """Builds the steps, or fails and changes nothing."""
        raise NotImplementedError

    def fit(
        self,
        data: "Any",
        epochs: int = 1000,
        min_error: float = 0.0,
        validation: "Any" = None,
        patience: int = 0,
        callback: "Callable[[Any], object] | None" = None,
        resume: bool = False,
        steps: int | None = None,
    ) -> float:
        """Trains for up to `epochs` more epochs or `steps` more steps, and gives the running loss
        of the last epoch.

        It stops early once that loss is under `min_error`, when `callback(trainer)` gives
        something true, or after `patience` epochs without a better loss on `validation`. With
        validation data it ends on the best epoch. `resume` refuses other data than last time.
        """
        self.check(data, validation)
        if checks.whole("patience", patience, 0, MOST) and validation is None:
            raise ValueError("patience needs validation data")
        if resume and not self.last_saw(data):
            raise ValueError("cannot resume: this is not the data that the trainer last saw")
        checks.whole("epochs", epochs, 0, MOST)
        left = -1 if steps is None else checks.whole("steps", steps, 0, MOST)
        min_error = checks.positive("min_error", min_error, or_zero=True)
        if callback is not None and not callable(callback):
            raise ValueError("callback must be a function of the trainer")
        self.skipped_in_fit = 0
        if not epochs or not left:
            return self.epoch_loss
        out_of_patience = False
        if validation is not None and self.epoch and not self._ledger[batches.POSITION]:
            # Where it stands is an epoch's end too, so going on can never end up worse.
            out_of_patience = self.validate(validation, patience)
        while epochs and left and not out_of_patience:
            self.skipped_in_fit += not self.step(data)
            left -= left > 0
            is_over = not self._ledger[batches.POSITION]
            if is_over:
                epochs -= 1
                self.note_epoch()
            if validation is not None and (is_over or not left):
                out_of_patience = self.validate(validation, patience)
            if is_over and (callback and callback(self) or self.epoch_loss < min_error):
                break
        if validation is not None:
            self.restore_best()
            self.drop_best()
        return self.epoch_loss

    def last_saw(self, data: "Any") -> bool:
        """True too if it has seen none."""
        seen = self._ledger[batches.DATA_SIZE], self._ledger[batches.DATA_FINGERPRINT]
        return not seen[0] or seen == (self.epoch_size(data), data.tally[batches.FINGERPRINT])

    def note_epoch(self) -> None:
        """Adds the one that has just ended to `history`, or refuses it if it was all skipped."""
        if not self._ledger[batches.SEEN]:
            raise ValueError(
                f"every step of epoch {self.epoch} was skipped, as its loss or gradient was not "
                "finite: scale the data down, or lower the rate"
            )
        self._losses = self._losses[1 - HISTORY :] + array("f", (self.epoch_loss,))

    def validate(self, data: "Any", patience: int = 0) -> bool:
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
        self._state.moments.forget()

    def set_optimizer(self, optimizer: Optimizer, moments: Moments | None = None) -> None:
        """Goes on with fresh moments, from the same place in the data and the same counts."""
        if not isinstance(optimizer, Optimizer):
            raise ValueError(f"optimizer must be SGD, RMSProp or Adam, not {optimizer!r}")
        net = self._net
        moments = optimizer.moments_for("trainer", net.weight_count(), net.stack.weights, moments)
        state = TrainerState(net.parameters, moments, self._ledger)
        self.lay_out(optimizer, state)
        self.best = None
        self._optimizer, self._state = optimizer, state

    def count(self, status: int) -> bool:
        """Ends a step, and gives whether it made its update."""
        if status:
            batches.skip(self.pending, self._ledger)
        return not status

    def pack_progress(self, file: "Writer") -> "dict[str, Any]":
        """All but the network."""
        header: dict[str, Any] = {"key": self._optimizer.free_key("trainer")}
        header["optimizer"] = self._optimizer.pack(file, {header["key"]: self.state.moments})
        header.update(batch_size=self._batch_size)
        header.update(history=len(self._losses), best=self.best is not None)
        file.arrays += [array("f", (self.clip_norm, self.dropout)), self._ledger, self._losses]
        file.arrays.extend(self.best.arrays() if self.best else ())
        return header

    def read_progress(self, header: "dict[str, Any]", file: "Reader") -> None:
        """What follows the options."""
        file.fill(self._ledger)
        self._state.validate_ledger()
        self._losses = file.floats(checks.whole("history", header["history"], 0, HISTORY))
        checks.all_finite("the loss history", self._losses)
        if header["best"]:
            self.best = self.state.copy()
            self.best.read(file)


def read_options(header: "dict[str, Any]", file: "Reader") -> "dict[str, Any]":
    """The start of what pack_progress wrote, as a constructor's arguments."""
    optimizer = Optimizer.unpack(header["optimizer"], file)
    clip_norm, dropout = file.floats(2)
    return {
        "optimizer": optimizer,
        "moments": optimizer.hand_over(header["key"]),
        "batch_size": header["batch_size"],
        "clip_norm": clip_norm,
        "dropout": dropout,
    }
