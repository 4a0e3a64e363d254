"""memlnaut push"""

from pathlib import Path

import click

from memlnaut_tools.formats.options import sheet_option
from memlnaut_tools.link.options import force_option, port_option
from memlnaut_tools.operations.instrument import instrument
from memlnaut_tools.operations.pushing import Push, prepare


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--slot", metavar="NAME", help="The slot to keep it in.  [default: FILE's name]")
@click.option("--program", type=click.IntRange(0, 127), help="The Program Change that loads it.")
@click.option("--only", metavar="NAME,...", help="Of a chart, the parameters to play.")
@click.option(
    "--channel",
    type=click.IntRange(1, 16),
    help="For a chart, in place of its own. For an engine, the one that it hears.",
)
@sheet_option
@port_option
@force_option
def push(
    file: Path,
    slot: str | None,
    program: int | None,
    only: str | None,
    channel: int | None,
    sheet: str | None,
    port: str | None,
    force: bool,
) -> None:
    """Send a model, likes, a synthesiser's chart or an engine to the board, and play it.

    FILE is a .nisps file, a C++ firmware or FluCoMa model, likes as `pull` writes them, a chart,
    or an engine's .py, which is run here to compile it. The mapping that was playing is kept. The
    board restarts only if it needs the room. A classifier or a generator joins the song that is
    playing, which --slot then saves.
    """
    send = prepare(Push(file, slot, program, only, channel, sheet, force))
    with instrument(port) as board:
        send(board)
