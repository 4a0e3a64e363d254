# Runs on the board: the firmware's own calls, with no wrapper to deepen the stack.

from memlnaut.host import *  # noqa: F403
