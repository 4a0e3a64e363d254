"""A training from the page, which every tab follows, and the model that it leaves."""

import threading
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from memlnaut_tools.audience import addressing, say
from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.models import nisps_bytes
from memlnaut_tools.link.connection import BoardError, LinkLost
from memlnaut_tools.operations.instrument import Instrument
from memlnaut_tools.operations.parts import KINDS
from memlnaut_tools.operations.training import LARGEST_COUNT, Training
from memlnaut_tools.studio import columns
from memlnaut_tools.studio.bulletin import Bulletin
from memlnaut_tools.studio.transcript import Transcript
from memlnaut_tools.studio.uploads import Uploads


class Settings(msgspec.Struct, forbid_unknown_fields=True):
    """Those of `memlnaut train`, with its limits."""

    model: Literal["dense", "conv", "gru", "generator"] | None = None
    hidden: tuple[Annotated[int, Meta(ge=1, le=999_999)], ...] | None = None
    optimizer: Literal["adam", "rmsprop", "sgd"] | None = None
    rate: Annotated[float, Meta(gt=0)] | None = None
    batch_size: Annotated[int, Meta(ge=1, le=4096)] | None = None
    epochs: Annotated[int, Meta(ge=1, le=LARGEST_COUNT)] | None = None
    validation: Annotated[float, Meta(ge=0, lt=1)] | None = None
    seed: Annotated[int, Meta(ge=0, le=LARGEST_COUNT)] | None = None


class Lesson:
    """`model` is the last result, which `is_kept` once it has been played or downloaded."""

    def __init__(self, bulletin: Bulletin, uploads: Uploads, quitting: threading.Event) -> None:
        self._bulletin, self._uploads, self._quitting = bulletin, uploads, quitting
        self.stop = threading.Event()
        self.model, self.name, self.is_kept = b"", "", True
        self.joins_a_song = False
        self._transcript, self._is_running = Transcript(uploads), False

    def run(
        self,
        board: Instrument,
        paths: tuple[Path, ...],
        sheet: str | None,
        roles: list[columns.Role],
        settings: Settings,
    ) -> None:
        """A file that is refused changes nothing. Otherwise the board restarts at the end."""
        given = {k: v for k, v in msgspec.structs.asdict(settings).items() if v is not None}
        transcript = Transcript(self._uploads, self._post)
        with addressing(transcript):
            roles = [] if settings.model == "generator" else roles
            training = Training(paths, *columns.choice_of(paths, sheet, roles), given)
            self._transcript, self._is_running = transcript, True
            self._post()
            try:
                self._train(board, training, paths[0].stem)
            except CommandError as error:
                say(error.message, "fault")
                if isinstance(error, LinkLost):
                    raise
            finally:
                self._is_running = False
                self._post()
            if board.link.needs_restart:
                board.link.restart()

    def _train(self, board: Instrument, training: Training, name: str) -> None:
        board.link.empty_the_heap()
        say(training.send(board.link))
        try:
            outcome = training.complete(lambda: self.stop.is_set() or self._quitting.is_set())
        except (LinkLost, BoardError):
            if training.last_checkpoint is not None:
                self._take(training.last_checkpoint, name)
                say("The model is as it was at the last checkpoint.")
            raise
        self._take(outcome.model, name)
        for fault in training.report(outcome):
            say(fault, "fault")
        self._take(outcome.model, name)  # again, with any scores

    def _take(self, model: Any, name: str) -> None:
        self.model, self.name, self.is_kept = nisps_bytes(model), name, False
        self.joins_a_song = model.KIND in KINDS

    def _post(self) -> None:
        transcript = self._transcript
        result = {"name": self.name, "joins": self.joins_a_song} if self.model else None
        self._bulletin.post(
            "training",
            {
                "running": self._is_running,
                "stage": transcript.stage,
                "curve": transcript.curve,
                "lines": transcript.lines,
                "result": result,
            },
        )
