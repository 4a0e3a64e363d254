# Runs on the board: the firmware's side of the bridge.

from memlnaut.remote import *  # noqa: F403
