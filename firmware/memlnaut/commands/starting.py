"""Commands that start and stop the instrument."""

import board

from ..session import instrument
from .common import say


def start() -> None:
    instrument().start()
    say(f"{board.TITLE} is playing. Type help() for the commands.")


def stop() -> None:
    instrument().stop()
    instrument().store.autosave()  # no tick is left to do it
    say("stopped")
