"""The host's side of training a model in time on a board."""

import time
from collections.abc import Callable
from typing import Any

from memlnaut_tools.audience import progress_bar
from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.models import from_nisps_bytes, nisps_bytes
from memlnaut_tools.in_time.job import Job
from memlnaut_tools.link.connection import MODEL_IN_TRANSIT, BoardError, Link
from memlnaut_tools.training.session import CHECKPOINT_SECONDS, SLICE_TIMEOUT, Epoch, Outcome

SHELVES = ("/memlnaut-examples.part", "/memlnaut-held-out.part")
_FLASH_TO_SPARE = 32_768


def send(link: Link, job: Job, backend: str | None) -> tuple[str, bool]:
    """Gives the kernels' name, and whether the examples stay on the flash."""
    kernels, heap, flash = link.call("in_time.prepare", backend, SHELVES)
    model, weights = nisps_bytes(job.model), job.model.net.weight_count()
    too_big = CommandError(
        f"A model of {weights:,} weights is too big to train in the {heap // 1000} KB that the "
        "board has free. Use a smaller --hidden or --batch-size."
    )
    if len(model) > heap:
        raise too_big
    wanted = sum(map(len, job.shelves)) + 2 * len(model) + _FLASH_TO_SPARE
    if wanted > flash:
        raise CommandError(
            f"The examples and the model need {wanted // 1000} KB of the board's flash, which has "
            f"{flash // 1000} KB free. Use fewer, or delete some songs."
        )
    try:
        link.write(MODEL_IN_TRANSIT, model)
        link.call("in_time.load", MODEL_IN_TRANSIT, len(job.shelves) > 1, timeout=SLICE_TIMEOUT)
    except BoardError as error:
        raise too_big if error.kind == "MemoryError" else error from None
    for path, data in zip(SHELVES, job.shelves, strict=False):
        link.write(path, data)
    paths = SHELVES[: len(job.shelves)]
    return kernels, link.call("in_time.shelve", paths, job.width, timeout=SLICE_TIMEOUT)


class Run:
    """A job that has been sent. `fetched` is the best model as of the last checkpoint, if any."""

    def __init__(self, link: Link, job: Job) -> None:
        self.fetched: Any = None
        self._link, self._job = link, job

    def complete(self, is_stopped: Callable[[], bool]) -> Outcome:
        link, recipe = self._link, self._job.recipe
        limits = recipe["steps"], recipe["patience"], recipe["min_error"]
        done = self._job.model.trainer.attempted
        epochs: list[Epoch] = []
        fetched_at, ending = time.monotonic(), None
        try:
            with progress_bar("Training", recipe["steps"] - done) as advance:
                while not ending:
                    steps, finished, ending = link.call(
                        "in_time.advance", *limits, timeout=SLICE_TIMEOUT
                    )
                    epochs += map(Epoch._make, finished)
                    loss = f", loss {epochs[-1].loss:.3g}" if epochs else ""
                    advance(steps - done, f"step {steps}{loss}", finished)
                    done, ending = steps, ending or is_stopped() and "interrupted"
                    if not ending and time.monotonic() - fetched_at >= CHECKPOINT_SECONDS:
                        self._checkpoint()
                        fetched_at = time.monotonic()
            if ending == "diverged":
                raise CommandError(
                    f"Training overflowed at --rate {recipe['rate']:g}: use a lower one."
                )
            skipped = link.call("in_time.finish", MODEL_IN_TRANSIT, timeout=SLICE_TIMEOUT)
            model = self._fetch()
        except CommandError as error:
            if type(error) in (CommandError, BoardError):  # and so the link is still there
                link.call("in_time.clear", SHELVES)
            raise
        link.call("in_time.clear", SHELVES)
        return Outcome(model, epochs, model.trainer.attempted, done, skipped, ending)

    def _checkpoint(self) -> None:
        try:
            self._link.call("in_time.checkpoint", MODEL_IN_TRANSIT)
            self.fetched = self._fetch()
        except BoardError:
            pass  # Too little flash or heap for a spare copy is no reason to stop.

    def _fetch(self) -> Any:
        model = from_nisps_bytes(self._link.take(MODEL_IN_TRANSIT))
        model.trainer.restore_best()
        model.trainer.drop_best()
        self._job.complete(model)
        return model
