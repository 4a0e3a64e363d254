"""memlnaut pull"""

from pathlib import Path

import click

from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.files import check_target, write_file
from memlnaut_tools.link.options import force_option, port_option
from memlnaut_tools.operations.instrument import instrument
from memlnaut_tools.operations.pulling import SUFFIXES, fetch


@click.command()
@click.argument("file", required=False, type=click.Path(path_type=Path))
@click.option("--slot", metavar="NAME", help="A saved slot.  [default: what is playing]")
@port_option
@force_option
def pull(file: Path | None, slot: str | None, port: str | None, force: bool) -> None:
    """Fetch a mapping, or its likes, from the board.

    FILE.nisps gets the whole mapping, and FILE.csv its likes. With no FILE, it lists the slots.
    There is no soft reset.
    """
    if file is None:
        if slot is not None:
            raise click.UsageError("Name a FILE, ending in .nisps or .csv, to hold the slot.")
        with instrument(port) as board:
            click.echo("\n".join(board.slots()) or "The board has no saved slots.")
            if copies := board.slots("copies"):
                click.echo("\nCopies that the board kept:\n" + "\n".join(copies))
        return
    suffix = file.suffix.lower()
    if suffix not in SUFFIXES:
        raise CommandError(
            f"{file} must end in .nisps for the mapping, or .csv for its likes. "
            "`memlnaut convert` makes other formats from a .nisps file."
        )
    check_target(file, force)
    with instrument(port) as board:
        data, source = fetch(board, slot, suffix)
    write_file(file, data, force)
    click.echo(f"Wrote {source} to {file}.")
