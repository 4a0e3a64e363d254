"""MEMLNaut firmware: start playing, and leave the commands at the prompt."""

from memlnaut.commands import *  # noqa: F403
from memlnaut.commands import start

start()
