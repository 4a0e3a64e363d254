"""The options of the commands that read examples."""

import math
from pathlib import Path

import click

FILE = click.Path(path_type=Path)

sheet_option = click.option(
    "--sheet", metavar="NAME", help="Which of a workbook's sheets, if several have numbers."
)
inputs_option = click.option(
    "--inputs",
    metavar="N|NAMES",
    help="The file's columns for the model's inputs.  [default: those with the model's names]",
)
take_option = click.option(
    "--take", metavar="COLUMN", help="The column that names each row's take of a gesture."
)


def finite(_: click.Context, __: click.Parameter, value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise click.BadParameter(f"{value} is not a finite number.")
    return value
