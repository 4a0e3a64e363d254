# Runs on the board: the firmware's side of what the studio shows.

from memlnaut.viewing import *  # noqa: F403
