"""`memlnaut flash`: from a blank board to playing."""

import os
import sys
import time
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

import click

from memlnaut_tools.bootsel import WAY_IN, find_drive
from memlnaut_tools.commands.deploy import deploy
from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.files import SIZE_LIMIT, read_file
from memlnaut_tools.formats.uf2 import check_image
from memlnaut_tools.link.boards import board_data
from memlnaut_tools.link.options import board_option
from memlnaut_tools.link.ports import attached
from memlnaut_tools.wording import counted

RELEASE = "20260824-v1.29.0"
WARNING = (
    "MicroPython replaces the board's firmware. If that is the MEMLNaut's C++ firmware, the "
    "samples and settings that it keeps in flash are wiped. The SD card is left alone."
)


@click.command(epilog=f"To enter BOOTSEL mode: {WAY_IN}.\n\n{WARNING}")
@board_option
@click.option(
    "--uf2", type=click.Path(path_type=Path), help="A MicroPython image, instead of a download."
)
@click.option(
    "--drive", type=click.Path(path_type=Path), help="The BOOTSEL drive, if it is not found."
)
@click.option("--port", help="The serial device to wait for. By default, the one that appears.")
@click.option(
    "--mirror",
    default="https://micropython.org/resources/firmware",
    show_default=True,
    metavar="URL",
    help="Where to download from.",
)
@click.option(
    "--wait",
    type=click.IntRange(0),
    default=30,
    show_default=True,
    metavar="SECONDS",
    help="How long the board may take to restart.",
)
@click.option("--yes", "-y", is_flag=True, help="Do not ask before writing.")
@click.pass_context
def flash(
    context: click.Context,
    board: str,
    uf2: Path | None,
    drive: Path | None,
    port: str | None,
    mirror: str,
    wait: int,
    yes: bool,
) -> None:
    """Install MicroPython and the firmware on a board that is in BOOTSEL mode."""
    if port and port.startswith("virtual"):
        raise CommandError("the virtual board has MicroPython already: use `memlnaut deploy`")
    wanted = board_data(board)
    target = find_drive(drive)
    if target.chip != wanted.CHIP:
        raise CommandError(
            f"a {wanted.TITLE} has an {wanted.CHIP.upper()}, but the board at {target.path} has "
            f"an {target.chip.upper()}: check --board"
        )
    if uf2:
        image = read_file(uf2)
        check_image(str(uf2), image, target.chip)
    else:
        image = _download(mirror, board, wanted.BUILD, target.chip)

    click.echo(WARNING)
    if not yes and _at_terminal() and not click.confirm("Go on?"):
        raise CommandError("nothing was written. Reset the board, or plug it in again, to use it")
    others = set(attached())
    click.echo(f"Copying MicroPython to {target.path}")
    target.copy(image)
    click.echo("Waiting for the board to restart")
    device = _await_port(port, others, wait)
    if device is None:
        raise CommandError(
            f"{port or 'a new serial port'} did not appear within {counted(wait, 'second')} of "
            "the copy. Reset the board or plug it in again, holding no button, then run "
            f"`memlnaut deploy --board {board}`"
        )
    context.invoke(deploy, board=board, port=device)


def _at_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def _download(mirror: str, board: str, build: str, chip: str) -> bytes:
    url = f"{mirror.rstrip('/')}/{build}-{RELEASE}.uf2"
    click.echo(f"Downloading {url}")
    try:
        with urlopen(url, timeout=30) as response:
            image = response.read(SIZE_LIMIT)
        check_image("the file", image, chip)
    except (OSError, HTTPException, ValueError, CommandError) as error:
        raise CommandError(
            f"the download failed ({getattr(error, 'reason', error)}). Get MicroPython 1.28 or "
            f"later from https://micropython.org/download/{build}/ and run "
            f"`memlnaut flash --board {board} --uf2 FILE`"
        ) from error
    return image


def _await_port(port: str | None, others: set[str], seconds: float) -> str | None:
    """The flashed board's port. Boards that were attached before the copy are left alone."""
    deadline = time.monotonic() + seconds
    while True:
        found = sorted(set(attached()) - others)
        if port:
            found = [port] if port in found or os.path.exists(port) else []
        if len(found) > 1:
            raise CommandError(
                f"{' and '.join(found)} both appeared: run `memlnaut deploy` with --port"
            )
        late = time.monotonic() >= deadline
        # On Linux a new device belongs to root alone for a moment.
        if found and (late or os.name == "nt" or os.access(found[0], os.R_OK | os.W_OK)):
            return found[0]
        if late:
            return None
        time.sleep(0.1)
