# Runs on the board: a training run, in slices. Between slices the board waits at its prompt, so
# whatever becomes of the host or the cable, it stops.

import binascii
import gc
import math
import os
import time
from array import array

import nisps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SLICE_MS = 200
_SLICE_STEPS = 100
_LARGEST_LOSS = 1e30  # JSON has no infinity

_model: "Any" = None
_sets: "list[Any]" = []  # the examples to learn, then any that are held out
_run: "Any" = None


class Run:
    # Trainer.fit cannot stop within an epoch, and would go back to the best after every slice.

    def __init__(self, trainer: "Any", epochs: int, patience: int, min_error: float) -> None:
        self.trainer = trainer
        self.epochs, self.patience, self.min_error = epochs, patience, min_error
        self.out_of_patience = False
        if trainer.epoch:
            trainer.validate(_sets[-1])

    def ending(self) -> "str | None":
        best = self.trainer.best
        if best and best.validation_loss < self.min_error:
            return "fitted"
        if self.out_of_patience:
            return "patience"
        return "epochs" if self.trainer.epoch >= self.epochs else None

    def advance(self) -> "tuple[list[tuple[int, float, float]], str | None]":
        trainer, started = self.trainer, time.ticks_ms()
        epoch, ending = trainer.epoch, self.ending()
        finished: list[tuple[int, float, float]] = []
        for _ in range(_SLICE_STEPS):
            if ending or time.ticks_diff(time.ticks_ms(), started) >= _SLICE_MS:
                break
            trainer.step(_sets[0])
            if trainer.epoch != epoch:
                epoch = trainer.epoch
                if not math.isfinite(trainer.epoch_loss):
                    return finished, "diverged"
                self.out_of_patience = trainer.validate(_sets[-1], self.patience)
                loss = min(trainer.validation_loss, _LARGEST_LOSS)
                finished.append((epoch, trainer.epoch_loss, loss))
                ending = self.ending()
        return finished, ending


def _free() -> int:
    gc.collect()
    return gc.mem_free()


def prepare(backend: "str | None") -> "tuple[str, int]":
    nisps.kernels.use(backend or nisps.kernels.active())
    nisps.kernels.backend()
    for name in ("trainer", "storage"):  # so that their room is counted
        __import__("nisps." + name)
    return nisps.kernels.active(), _free()


def load(path: str) -> "tuple[int, int]":
    # Gives the free bytes, and the most of them that are in one piece.
    global _model
    try:
        _model = nisps.load(path)
    finally:
        os.remove(path)
    fits, too_big = 0, _free()
    while too_big - fits > 256:
        size = (fits + too_big) // 2
        try:
            bytearray(size)
            fits = size
        except MemoryError:
            too_big = size
    return _free(), fits


def reserve(counts: "list[int]") -> None:
    shape = _model.net.shape
    for count in counts:
        _sets.append(nisps.Dataset(shape[0], shape[-1], count))
    gc.threshold(-1)  # The examples have their room, so the heap needs no more packing.


def add(which: int, encoded: bytes) -> None:
    data, raw = _sets[which], binascii.a2b_base64(encoded)
    inputs, size = data.inputs, 4 * (data.inputs + data.outputs)
    for start in range(0, len(raw), size):
        row = array("f", raw[start : start + size])
        data.add(row[:inputs], row[inputs:])


def begin(epochs: int, patience: int, min_error: float) -> None:
    global _run
    _model.fit(_sets[0], 0)  # A classifier takes its inputs' statistics.
    _run = Run(getattr(_model, "trainer", _model), epochs, patience, min_error)


def advance() -> object:
    return _run.advance()


def checkpoint(path: str) -> None:
    # Saves the run as it stands, with its best epoch inside.
    nisps.save(path, _model)


def finish(path: str) -> "tuple[int, int]":
    # Saves the best epoch, if there has been one. Gives its number, and the steps skipped.
    trainer = _run.trainer
    skipped = trainer.skipped
    _sets.clear()
    best = trainer.best
    best_epoch = best.epoch if best and math.isfinite(best.validation_loss) else 0
    if best_epoch:
        trainer.restore_best()
        trainer.drop_best()  # or the file would hold everything twice
        nisps.save(path, _model)
    return best_epoch, skipped
