"""`memlnaut score`: how well a model does on some examples, with no board."""

from pathlib import Path

import click

from memlnaut_tools.audience import print_notes, printable
from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.columns import Choice
from memlnaut_tools.formats.matching import read_answers
from memlnaut_tools.formats.models import read_model
from memlnaut_tools.formats.options import FILE, inputs_option, sheet_option, take_option
from memlnaut_tools.formats.takes import read_takes
from memlnaut_tools.formats.tunes import read_tunes
from memlnaut_tools.in_time import gestures, phrases
from memlnaut_tools.in_time.families import refuse_columns
from memlnaut_tools.training.predictor import Predictor
from memlnaut_tools.training.scores import Trial, print_scores, shortfall


@click.command()
@click.argument("model", type=FILE)
@click.argument("files", type=FILE, nargs=-1, required=True, metavar="FILE...")
@inputs_option
@click.option("--outputs", metavar="N|NAMES", help="The same, for its outputs.")
@click.option("--label", metavar="COLUMN", help="The same, for a classifier's labels.")
@take_option
@sheet_option
def score(
    model: Path,
    files: tuple[Path, ...],
    inputs: str | None,
    outputs: str | None,
    label: str | None,
    take: str | None,
    sheet: str | None,
) -> None:
    """Print a model's RMS error, a classifier's accuracy or a generator's bits a token.

    The files are of any kind that `train` reads.
    """
    loaded, choice = read_model(model), Choice(inputs, outputs, label, sheet)
    if loaded.KIND == phrases.KIND:
        refuse_columns(choice, take)
        tunes = read_tunes(files)
        tunes.check_known(loaded.tokens)
        print_notes(tunes.notes)
        phrases.print_bits(loaded, "test", tunes.sequences)
        return
    if loaded.KIND == gestures.KIND:
        if outputs is not None:
            raise CommandError("this model takes --label, not --outputs")
        signature = gestures.signature_of(loaded)
        takes = read_takes(files, choice, take, signature)
        print_notes(takes.notes)
        trial, labels = (
            gestures.print_gesture_scores(loaded, {"test": takes})["test"],
            takes.labels,
        )
    else:
        if take is not None:
            raise CommandError(f"--take is not for {model}, which takes single rows")
        predictor = Predictor(loaded, str(model))
        signature = predictor.signature
        examples = read_answers(files, signature, choice)
        print_notes(examples.notes)
        trial, labels = Trial.of(predictor, examples), examples.labels
        print_scores({"test": trial}, signature)
    if len(set(labels)) != 1 and (fault := shortfall(trial, trial, "test", signature)):
        click.secho(printable(fault), bold=True)
