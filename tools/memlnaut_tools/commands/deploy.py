"""memlnaut deploy"""

import click

from memlnaut_tools.errors import CommandError
from memlnaut_tools.link.boards import board_data
from memlnaut_tools.link.connection import connect
from memlnaut_tools.link.install import install_firmware
from memlnaut_tools.link.options import backend_option, board_option, port_option


@click.command()
@board_option
@port_option
@backend_option
def deploy(board: str, port: str | None, backend: str | None) -> None:
    """Put the instrument on a board that has MicroPython.

    Copies only what has changed, and leaves saved mappings and settings alone. It saves any
    unsaved likes, soft-resets the board, and leaves it playing.
    """
    with connect(port, soft_reset=True) as link:
        changes = install_firmware(link, board, backend)
        for note in changes.notes():
            click.echo(note)
        click.echo(
            f"Files: {len(changes.copy)} copied and verified, {changes.unchanged} unchanged, "
            f"{len(changes.remove)} removed."
        )
        printed = link.restart()
        if not link.call("instrument.running"):
            lines = printed.rpartition("MicroPython ")[0].strip().splitlines()
            places = [line.strip() + ":" for line in lines if '"board.py"' in line]
            raise CommandError(f"The instrument did not start: {' '.join(places + lines[-1:])}")
        kernels = link.call("instrument.backend")
    click.echo(f"The {board_data(board).TITLE} on {link.port} is playing, with {kernels} kernels.")
