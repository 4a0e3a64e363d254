"""The host's side of a training run on a board."""

import base64
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from memlnaut_tools.audience import progress_bar
from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.models import from_nisps_bytes, nisps_bytes
from memlnaut_tools.link.connection import MODEL_IN_TRANSIT, BoardError, Link
from memlnaut_tools.training.recipe import Job

# Heap for taking in commands, and for saving the model.
WORKING_BYTES = 24_000
CHUNK_BYTES = 2048
PACKING_BYTES = 2048
# One step of a big network, or one pass over many examples, cannot be cut short.
SLICE_TIMEOUT = 600.0
# A pulled cable costs the training since the last checkpoint.
CHECKPOINT_SECONDS = 30.0


class Epoch(NamedTuple):
    number: int
    running_loss: float
    loss: float  # afterwards, on the examples held out, or else on all of them


@dataclass(frozen=True)
class Outcome:
    model: Any
    epochs: list[Epoch]
    best_epoch: int
    last_epoch: int
    skipped: int
    ending: str  # "epochs", "fitted", "patience" or "interrupted"


def pack_heap(link: Link) -> None:
    """Call first after the reset, so that the examples will find their room in one piece.

    Loading code leaves lasting objects among much garbage. Collecting often keeps them together.
    """
    link.run(f"__import__('gc').threshold({PACKING_BYTES})")


def send(link: Link, job: Job, backend: str | None) -> str:
    """Puts the model and the examples in the board's memory. Returns the kernels' name."""
    kernels, free = link.call("training.prepare", backend)
    # It is held twice: as it is, and as it was at its best.
    if 2 * job.model_bytes + WORKING_BYTES > free:
        raise CommandError(
            f"Training a {'-'.join(map(str, job.shape))} network takes about "
            f"{(2 * job.model_bytes + WORKING_BYTES) // 1000} KB, and the board has "
            f"{free // 1000} KB. Use a smaller --hidden or --batch-size."
        )
    link.write(MODEL_IN_TRANSIT, nisps_bytes(job.model()))
    free, in_one_piece = link.call("training.load", MODEL_IN_TRANSIT)
    room = max(0, min(free - job.model_bytes - WORKING_BYTES, in_one_piece)) // job.row_bytes
    if len(job.examples) > room:
        # Free memory varies a little from run to run, and the number that is given has to fit.
        raise CommandError(
            f"{len(job.examples)} examples are too many for the board: "
            f"{room - room // 50} would fit beside this network. Use fewer rows or columns."
        )
    rows, parts = job.rows(), job.split.parts
    link.call("training.reserve", [len(part) for part in parts])
    step = max(1, CHUNK_BYTES // job.row_bytes)
    with progress_bar("Sending", len(rows)) as advance:
        for which, part in enumerate(parts):
            for chunk in np.split(rows[part], range(step, len(part), step)):
                link.call("training.add", which, base64.b64encode(chunk.tobytes()))
                advance(len(chunk))
    return kernels


class Run:
    """A job that has been sent. `fetched` is the best model as of the last checkpoint, if any."""

    def __init__(self, link: Link, job: Job) -> None:
        self.fetched: Any = None
        self._link, self._job = link, job
        self._epochs: list[Epoch] = []
        self._last_epoch = _trainer(job.resumed).epoch if job.resumed else 0

    def complete(self, is_stopped: Callable[[], bool]) -> Outcome:
        """Runs until it ends or `is_stopped`, and fetches the model as it was at its best."""
        return self._finish(self._follow(is_stopped))

    def _follow(self, is_stopped: Callable[[], bool]) -> str:
        """Has the board train, a slice at a time. Returns why it ended."""
        link, recipe = self._link, self._job.recipe
        limits = recipe.epochs, recipe.patience, recipe.min_error
        link.call("training.begin", *limits, timeout=SLICE_TIMEOUT)
        fetched_at = time.monotonic()
        with progress_bar("Training", recipe.epochs - self._last_epoch) as advance:
            while True:
                finished, ending = link.call("training.advance", timeout=SLICE_TIMEOUT)
                if finished:
                    self._epochs += map(Epoch._make, finished)
                    self._last_epoch, _, loss = self._epochs[-1]
                    advance(len(finished), f"epoch {self._last_epoch}, loss {loss:.3g}", finished)
                if ending or is_stopped():
                    return ending or "interrupted"
                if finished and time.monotonic() - fetched_at >= CHECKPOINT_SECONDS:
                    self._checkpoint()
                    fetched_at = time.monotonic()

    def _finish(self, ending: str) -> Outcome:
        if ending == "diverged":
            rate = self._job.recipe.rate
            raise CommandError(f"Training overflowed at --rate {rate:g}: use a lower one.")
        best_epoch, skipped = self._link.call("training.finish", MODEL_IN_TRANSIT)
        if not best_epoch:
            raise CommandError("Stopped before the end of the first epoch, so there is no model.")
        model = self._job.fix_constants(self._fetch())
        return Outcome(model, self._epochs, best_epoch, self._last_epoch, skipped, ending)

    def _checkpoint(self) -> None:
        try:
            self._link.call("training.checkpoint", MODEL_IN_TRANSIT)
            model = self._fetch()
        except BoardError:
            return  # Too little flash or heap for a spare copy is no reason to stop.
        _trainer(model).restore_best()
        _trainer(model).drop_best()
        self.fetched = self._job.fix_constants(model)

    def _fetch(self) -> Any:
        model = from_nisps_bytes(self._link.take(MODEL_IN_TRANSIT))
        model.net.metadata = self._job.metadata(self._last_epoch)
        return model


def _trainer(model: Any) -> Any:
    return getattr(model, "trainer", model)
