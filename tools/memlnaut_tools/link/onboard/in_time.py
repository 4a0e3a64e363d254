# Runs on the board: training a model in time, in slices, as training.py does for the others.

import gc
import math
import os
import time

import nisps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SLICE_MS = 200
_SLICE_STEPS = 50
_LARGEST_LOSS = 1e30  # JSON has no infinity
_WORKING_BYTES = 24_000  # for taking in commands, and for saving the model

_model: "Any" = None
_shelves: "list[Any]" = []  # the examples to learn, then any that are held out


def _free() -> int:
    gc.collect()
    return gc.mem_free()


def clear(paths: "list[str]") -> None:
    while _shelves:
        _shelves.pop().close()
    for path in paths:
        try:
            os.remove(path)
        except OSError:
            pass


def prepare(backend: "str | None", paths: "list[str]") -> "tuple[str, int, int]":
    # Gives the free heap and flash.
    clear(paths)
    nisps.kernels.use(backend or nisps.kernels.active())
    nisps.kernels.backend()
    for name in ("optimisers", "time.tutor", "storage"):  # here, where the stack is shallow
        __import__("nisps." + name)
    disk = os.statvfs("/")
    return nisps.kernels.active(), _free(), disk[0] * disk[3]


def load(path: str, keeps_best: bool) -> None:
    global _model
    try:
        _model = nisps.load(path)
    finally:
        os.remove(path)
    if keeps_best:
        _model.trainer.keep_best()  # for its room. The first validation replaces it
    if _free() < _WORKING_BYTES:
        _model = None
        raise MemoryError("no room to work")


def shelve(paths: "list[str]", width: int) -> bool:
    # Gives whether the examples to learn stay on the flash.
    from nisps.time.shelf import Shelf

    for path in paths:
        _shelves.append(Shelf(width, path))
    on_flash = _shelves[0]
    if 6 * width * len(on_flash) + 2 * _WORKING_BYTES < _free():
        _shelves[0] = Shelf(width)
        for index in range(len(on_flash)):
            _shelves[0].append(on_flash.row(index))
        on_flash.close()
    if _model.KIND == "sequence_classifier":
        _model.takes = _shelves[0]
        _model.measure_takes()
        _model.takes = None
    if len(paths) > 1:
        _model.trainer.validate(_shelves[1])
    gc.threshold(-1)
    return _shelves[0] is on_flash


def advance(steps: int, patience: int, min_error: float) -> "tuple[int, list, str | None]":
    # Gives the steps so far, the epochs that have ended, and why it is over, if it is.
    trainer, started = _model.trainer, time.ticks_ms()
    finished: list[tuple[int, float, float]] = []
    epoch, left, ending = trainer.epoch, steps - trainer.attempted, None
    for _ in range(min(left, _SLICE_STEPS)):
        trainer.step(_shelves[0])
        if trainer.epoch != epoch:
            epoch, loss = trainer.epoch, trainer.epoch_loss
            if not math.isfinite(loss):
                return trainer.attempted, finished, "diverged"
            trainer.note_epoch()
            if len(_shelves) > 1:
                ending = "patience" if trainer.validate(_shelves[1], patience) else None
                loss = min(trainer.validation_loss, _LARGEST_LOSS)
            finished.append((epoch, trainer.epoch_loss, loss))
            ending = "fitted" if loss < min_error else ending
        if ending or time.ticks_diff(time.ticks_ms(), started) >= _SLICE_MS:
            break
    done = trainer.attempted
    return done, finished, ending or ("epochs" if done >= steps else None)


def checkpoint(path: str) -> None:
    _model.note_training()
    nisps.save(path, _model)


def finish(path: str) -> int:
    # Saves the best epoch, or with none held out, the last step. Gives the steps skipped.
    trainer = _model.trainer
    skipped = trainer.skipped
    if len(_shelves) > 1:
        trainer.validate(_shelves[1])
        trainer.restore_best()
        trainer.drop_best()
    checkpoint(path)
    return skipped
