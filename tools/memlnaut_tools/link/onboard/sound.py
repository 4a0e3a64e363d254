# Runs on the board: the firmware's side of pushing an engine.

from memlnaut.sound.remote import *  # noqa: F403
