"""Trains a model of any family on the board, from files of examples."""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from memlnaut_tools.audience import print_notes, say
from memlnaut_tools.formats.columns import Choice
from memlnaut_tools.formats.examples import Examples, read_examples
from memlnaut_tools.formats.matching import Signature, read_answers
from memlnaut_tools.in_time import session as in_time
from memlnaut_tools.in_time.families import job_in_time
from memlnaut_tools.link.connection import Link
from memlnaut_tools.link.install import install_library
from memlnaut_tools.training import session
from memlnaut_tools.training.recipe import Job, new_job, resumed_job
from memlnaut_tools.training.report import describe, report, report_in_time
from memlnaut_tools.wording import counted

LARGEST_COUNT = 0x3FFFFFFF  # a small int on the board


class Training:
    """Making one reads and checks the files, which needs no board. `given` has the options that
    the user chose, by their names in `memlnaut train`."""

    def __init__(
        self,
        data: tuple[Path, ...],
        choice: Choice,
        take: str | None,
        given: dict[str, Any],
        test: tuple[Path, ...] = (),
        checkpoint: Path | None = None,
    ) -> None:
        self._run: Any = None
        self._timed = job_in_time(data, choice, take, test, given, checkpoint)
        if self._timed:
            print_notes(self._timed.notes)
            return
        given = {name: value for name, value in given.items() if name != "model"}
        columns = {name: getattr(choice, name) for name in ("inputs", "outputs", "label", "sheet")}
        if checkpoint:
            self._job = resumed_job(data, columns, given, checkpoint)
        else:
            self._job = new_job(read_examples(*data, **columns), given)
        self._unseen = _test_examples(self._job, test, choice.sheet) if test else None
        print_notes(self._job.examples.notes + self._job.split.notes)
        print_notes(self._unseen.notes if self._unseen else ())

    @property
    def last_checkpoint(self) -> Any:
        """The best model that has been fetched, for when `complete` has failed, or None."""
        return self._run and self._run.fetched

    def send(self, link: Link, backend: str | None = None) -> str:
        """The board's heap has just been emptied. Says what is about to be trained."""
        session.pack_heap(link)
        changes = install_library(link, backend)
        for note in changes.notes():
            say(note)
        if changes.copy:
            say(f"Brought the board's code up to date: {counted(len(changes.copy), 'file')}.")
        if not self._timed:
            kernels = session.send(link, self._job, backend)
            self._run = session.Run(link, self._job)
            return describe(self._job, link.port, kernels)
        kernels, on_flash = in_time.send(link, self._timed, backend)
        self._run = in_time.Run(link, self._timed)
        what = f"{self._timed.describe()}, on {link.port} ({kernels} kernels)."
        aside = "\nThe examples are too many for its heap, so they stay on its flash."
        return what + aside * on_flash

    def complete(self, is_stopped: Callable[[], bool]) -> session.Outcome:
        return self._run.complete(is_stopped)

    def report(self, outcome: session.Outcome) -> list[str]:
        """Says how the model scores, which one in time also notes in its metadata. Gives what is
        wrong with it, if anything."""
        if not self._timed:
            return report(self._job, outcome, self._unseen)
        return report_in_time(outcome, bool(self._timed.recipe["validation"]), self._timed.report)


def set_aside(model: bytes) -> str:
    """For one that would otherwise be lost. Gives its file's name."""
    with tempfile.NamedTemporaryFile(prefix="model-", suffix=".nisps", delete=False) as spare:
        spare.write(model)
    return spare.name


def _test_examples(job: Job, paths: tuple[Path, ...], sheet: str | None) -> Examples:
    model = Signature.of(job.metadata(0), job.shape[0], job.shape[-1], job.examples.classes)
    examples = read_answers(paths, model, Choice(sheet=sheet))
    seen = {row.tobytes() for row in job.examples.inputs}
    if repeated := sum(row.tobytes() in seen for row in examples.inputs):
        note = f"{repeated} of the {len(examples)} test rows have the inputs of a training row"
        return replace(examples, notes=(*examples.notes, note))
    return examples
