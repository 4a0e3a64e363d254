"""The host's side of a training run on a board."""

import base64
import threading
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.models import nisps_bytes
from memlnaut_tools.link.checkpoints import unpack
from memlnaut_tools.link.connection import Link
from memlnaut_tools.link.instrument import MODEL_IN_TRANSIT
from memlnaut_tools.link.terminal import progress_bar
from memlnaut_tools.training.recipe import Job

# Heap for taking in commands, and for saving the model.
WORKING_BYTES = 24_000
CHUNK_BYTES = 2048
# One step of a big network, or one pass over many examples, cannot be cut short.
SLICE_TIMEOUT = 600.0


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
    ending: str  # "epochs", "fitted", "patience", "diverged" or "interrupted"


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
    row_bytes = 4 * (job.shape[0] + job.shape[-1])
    room = max(0, min(free - job.model_bytes - WORKING_BYTES, in_one_piece)) // row_bytes
    if len(job.examples) > room:
        # Free memory varies a little from run to run, and the number that is given has to fit.
        raise CommandError(
            f"{len(job.examples)} examples are too many for the board: "
            f"{room - room // 50} would fit beside this network. Use fewer rows or columns."
        )
    rows, parts = job.rows(), job.split()
    link.call("training.reserve", [len(part) for part in parts])
    step = max(1, CHUNK_BYTES // row_bytes)
    with progress_bar("Sending", len(rows)) as bar:
        for which, part in enumerate(parts):
            for chunk in np.split(rows[part], range(step, len(part), step)):
                link.call("training.add", which, base64.b64encode(chunk.tobytes()))
                bar.advance(len(chunk))
    return kernels


def train(link: Link, job: Job, stop: threading.Event) -> Outcome:
    """Runs until it ends or `stop` is set, and fetches the model as it was at its best."""
    recipe = job.recipe
    first = getattr(job.resumed, "trainer", job.resumed).epoch if job.resumed else 0
    link.call(
        "training.begin", recipe.epochs, recipe.patience, recipe.min_error, timeout=SLICE_TIMEOUT
    )
    epochs: list[Epoch] = []
    ending = None
    with progress_bar("Training", recipe.epochs - first) as bar:
        while not ending:
            finished, ending = link.call("training.advance", timeout=SLICE_TIMEOUT)
            epochs += map(Epoch._make, finished)
            if finished:
                bar.advance(
                    len(finished), f"epoch {epochs[-1].number}, loss {epochs[-1].loss:.3g}"
                )
            if stop.is_set():
                ending = ending or "interrupted"
    best_epoch, skipped = link.call("training.finish", MODEL_IN_TRANSIT)
    if ending == "diverged":
        link.call("files.remove", MODEL_IN_TRANSIT)
        raise CommandError(f"Training overflowed at --rate {recipe.rate:g}: use a lower one.")
    if not best_epoch:
        raise CommandError("Stopped before the end of the first epoch, so there is no model.")
    model = unpack(link.read(MODEL_IN_TRANSIT))
    link.call("files.remove", MODEL_IN_TRANSIT)
    last_epoch = epochs[-1].number if epochs else first
    model.net.metadata = job.metadata(last_epoch)
    return Outcome(model, epochs, best_epoch, last_epoch, skipped, ending)
