# Whole passes over a dataset: Trainer.fit and Trainer.evaluate.

import math
from array import array

from . import checks, lessons
from .dataset import Dataset, check_fits
from .kernels import batches
from .kernels.words import copy, count_at, float_at, single
from .trainer import HISTORY, Trainer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

_MOST_EPOCHS = 0x3FFFFFFF


def evaluate(trainer: Trainer, data: Dataset) -> float:
    check_fits(data, trainer._shape)
    if trainer._evaluation is None:
        lesson = lessons.Lesson(trainer.net, trainer._loss_name, trainer._work, trainer.batch_size)
        lesson.add_loss(0)
        trainer._evaluation = lesson.p.compile(trainer._batch)
    code, work = trainer._evaluation, trainer._work
    work[batches.LOSS_SUM] = 0
    for start in range(0, len(data), trainer.batch_size):
        rows = min(trainer.batch_size, len(data) - start)
        code.set_rows(rows)
        for row in range(rows):
            work[batches.PICKS + row] = start + row
        if code.run(trainer._parameters, 0, data._rows):
            return math.inf
    return single(float_at(work, batches.LOSS_SUM) / len(data))


def fit(
    trainer: Trainer,
    data: Dataset,
    epochs: int,
    min_error: float,
    validation: Dataset | None,
    patience: int,
    callback: "Callable[[Trainer], object] | None",
    resume: bool,
) -> float:
    check_fits(data, trainer._shape)
    checks.whole("epochs", epochs, 0, _MOST_EPOCHS)
    checks.whole("patience", patience, 0, _MOST_EPOCHS)
    min_error = checks.positive("min_error", min_error, or_zero=True)
    if validation is not None:
        check_fits(validation, trainer._shape, "the validation data")
    elif patience:
        raise ValueError("patience needs validation data")
    if callback is not None and not callable(callback):
        raise ValueError("callback must be a function of the trainer")
    ledger = trainer._ledger
    last_seen = ledger[batches.DATA_SIZE], ledger[batches.DATA_FINGERPRINT]
    if resume and last_seen[0] and last_seen != (len(data), data._tally[batches.FINGERPRINT]):
        raise ValueError("cannot resume: this is not the data that the trainer last saw")

    trainer.skipped_in_fit = 0
    if not epochs:
        return trainer.epoch_loss
    out_of_patience = False
    if validation is not None:
        best = trainer._best
        if best and best.ledger[batches.VALIDATION_FINGERPRINT] != _fingerprint(validation):
            trainer.drop_best()
        if trainer.epoch and not ledger[batches.POSITION]:
            # Where it stands is an epoch's end too, so going on can never end up worse.
            out_of_patience = _validate(trainer, validation, patience)
    while epochs and not out_of_patience:
        epochs -= 1
        _finish_epoch(trainer, data)
        if validation is not None:
            out_of_patience = _validate(trainer, validation, patience)
        if (callback and callback(trainer)) or trainer.epoch_loss < min_error:
            break
    if validation is not None:
        trainer.restore_best()
        trainer.drop_best()
    return trainer.epoch_loss


def _finish_epoch(trainer: Trainer, data: Dataset) -> None:
    ledger = trainer._ledger
    while True:
        trainer.skipped_in_fit += not trainer.step(data)
        if not ledger[batches.POSITION]:
            break
    if not ledger[batches.SEEN]:
        raise ValueError(
            f"every step of epoch {trainer.epoch} was skipped, as its loss or gradient was not "
            "finite: scale the data down, or lower the rate"
        )
    trainer._losses = trainer._losses[1 - HISTORY :] + array("f", (trainer.epoch_loss,))


def _validate(trainer: Trainer, validation: Dataset, patience: int) -> bool:
    """Keeps this epoch if it is the best so far. True once patience has run out."""
    loss, ledger = evaluate(trainer, validation), trainer._ledger
    copy(ledger, batches.VALIDATION_LOSS, array("f", (loss,)), 0, 1)
    ledger[batches.VALIDATION_FINGERPRINT] = _fingerprint(validation)
    best = trainer._best
    if not best or loss < float_at(best.ledger, batches.VALIDATION_LOSS):
        trainer.keep_best()
        return False
    return 0 < patience <= trainer.epoch - count_at(best.ledger, batches.EPOCH)


def _fingerprint(validation: Dataset) -> int:
    return validation._tally[batches.FINGERPRINT] | 1  # 0 means that there has been none
