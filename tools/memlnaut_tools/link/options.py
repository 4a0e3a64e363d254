"""The options that several commands share."""

import click

from memlnaut_tools.link.boards import board_names

port_option = click.option(
    "--port",
    metavar="DEVICE",
    help="A serial device, or `virtual`.  [default: the one attached board]",
)
board_option = click.option(
    "--board",
    type=click.Choice(board_names(), case_sensitive=False),
    required=True,
    help="Which board this is. They look alike over USB, so it is never guessed.",
)
backend_option = click.option(
    "--backend",
    type=click.Choice(["viper", "fpu", "rom"], case_sensitive=False),
    help="Force these kernels.  [default: the fastest that the chip can run]",
)
force_option = click.option("--force", is_flag=True, help="Overwrite what is already there.")
