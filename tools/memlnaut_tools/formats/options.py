"""The options of the commands that read examples."""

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
