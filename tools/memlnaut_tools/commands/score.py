"""`memlnaut score`: how well a model does on some examples, with no board."""

from pathlib import Path

import click

from memlnaut_tools.formats.columns import Choice
from memlnaut_tools.formats.matching import read_answers
from memlnaut_tools.formats.options import FILE, inputs_option, sheet_option
from memlnaut_tools.training.predictor import Predictor
from memlnaut_tools.training.printing import print_notes, printable
from memlnaut_tools.training.scores import Trial, print_scores, shortfall


@click.command()
@click.argument("model", type=FILE)
@click.argument("files", type=FILE, nargs=-1, required=True, metavar="FILE...")
@inputs_option
@click.option("--outputs", metavar="N|NAMES", help="The same, for its outputs.")
@click.option("--label", metavar="COLUMN", help="The same, for a classifier's labels.")
@sheet_option
def score(
    model: Path,
    files: tuple[Path, ...],
    inputs: str | None,
    outputs: str | None,
    label: str | None,
    sheet: str | None,
) -> None:
    """Print a model's RMS error, or a classifier's accuracy, on files of examples.

    The files are of any kind that `train` reads.
    """
    predictor = Predictor.read(model)
    examples = read_answers(files, predictor.signature, Choice(inputs, outputs, label, sheet))
    print_notes(examples.notes)
    trial = Trial.of(predictor, examples)
    print_scores({"test": trial}, predictor.signature)
    if len(set(examples.labels)) != 1 and (
        fault := shortfall(trial, trial, "test", predictor.signature)
    ):
        click.secho(printable(fault), bold=True)
