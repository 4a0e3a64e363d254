"""memlnaut bench: speed in modelled cycles, or in microseconds on a board, and learning."""

import json
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click
from rich.console import Console

from ..bench import c_yardstick, learning, sequences, sound, speed, speed_report, studio
from ..bench.mapper_tick import worst_tick
from ..errors import CommandError
from ..link.connection import connect
from ..link.install import install_library


@click.command()
@click.option("--port", help="Time the yardstick on this physical board instead.")
@click.option("--json", "as_json", is_flag=True, help="Print only the speed figures, as JSON.")
@click.option(
    "--data",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Measure only the models in time, on the folders wand and tunes in this one.",
)
@click.option(
    "--studio",
    "of_the_studio",
    is_flag=True,
    help="Measure only the studio's delay and gaps, for a minute in Chromium.",
)
def bench(port: str | None, as_json: bool, data: Path | None, of_the_studio: bool) -> None:
    """Measure how fast the kernels are, how well the models learn, and what the sound costs."""
    if of_the_studio:
        if port or as_json or data:
            raise click.UsageError("--studio takes no other option.")
        return studio.report(Console())
    if data and (port or as_json):
        raise click.UsageError("--data takes neither --port nor --json.")
    if port not in (None, "virtual"):
        timings = _time_on_board(port)
        lines = (f"{name}: {value}" for name, value in timings.items())
        click.echo(json.dumps(timings) if as_json else "\n".join(lines))
        return
    if not find_spec("rp2040py"):
        raise CommandError('The benchmark needs its extra: pip install ".[bench]"')
    if data:
        return sequences.report(Console(), data)
    figures = {"rp2350": speed.rp2350(), "rp2040": speed.rp2040()}
    figures["rp2350"]["mapper_worst_tick"] = worst_tick()
    for chip, found in figures.items():
        found["c"] = c_yardstick.cycles(chip)
    if as_json:
        click.echo(json.dumps(figures, indent=2))
        return
    console = Console()
    speed_report.show(console, figures)
    learning.report(console)
    sound.report(console)
    if studio.find_chromium():
        studio.report(console)
    else:
        console.print(f"The studio is left out. {studio.NO_CHROMIUM}", markup=False)


def _time_on_board(port: str | None) -> dict[str, Any]:
    with connect(port, soft_reset=True) as link:
        install_library(link)
        return link.call("yardstick.microseconds", timeout=120)
