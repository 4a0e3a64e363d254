"""Which family of model `memlnaut train` is asked for."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats import series, tunes
from memlnaut_tools.formats.columns import Choice
from memlnaut_tools.formats.files import as_text, read_file
from memlnaut_tools.formats.models import read_model
from memlnaut_tools.in_time import gestures, phrases
from memlnaut_tools.in_time.job import Job, option

_ONLY_IN_TIME = ("steps", "weight_decay", "warmup_steps", "decay_steps")


def job_in_time(
    paths: Sequence[Path],
    choice: Choice,
    take: str | None,
    tests: Sequence[Path],
    given: dict[str, Any],
    checkpoint: Path | None,
) -> Job | None:
    """None for a dense model."""
    family = given.get("model") or _implied(paths[0], take, checkpoint)
    if family == "generator":
        refuse_columns(choice, take)
        return phrases.PhraseJob(paths, tests, given, checkpoint)
    if family != "dense":
        if choice.outputs is not None:
            raise CommandError("A classifier of takes has no --outputs: give --label.")
        return gestures.GestureJob(paths, choice, take, tests, given, checkpoint)
    for name in ["take"] * (take is not None) + [n for n in _ONLY_IN_TIME if n in given]:
        raise CommandError(f"{option(name)} is not for a dense model.")
    return None


def refuse_columns(choice: Choice, take: str | None) -> None:
    for name, value in (vars(choice) | {"take": take}).items():
        if value:
            raise CommandError(f"{option(name)} is not for a generator: tunes have no columns.")


def _implied(path: Path, take: str | None, checkpoint: Path | None) -> str:
    if checkpoint:
        kinds = {gestures.KIND: "conv", phrases.KIND: "generator"}
        return kinds.get(read_model(checkpoint).KIND, "dense")
    if take is not None:
        return "conv"
    if not path.is_file():  # A pipe can be read only once.
        return "dense"
    data = read_file(path)
    if tunes.is_midi(data):
        return "generator"
    try:
        return "conv" if series.recognises(as_text(path, data)) else "dense"
    except CommandError:  # It is not text.
        return "dense"
