"""The one instrument, which the REPL commands and the host's tools share."""

import board
from machine import Pin
from nisps.kernels import backend
from nisps.kernels.on_demand import fetch_compiler

from . import flash
from .heap import Borrowed, Packed, borrow
from .instrument import Instrument
from .mappings import IS_ROOMY
from .notices import Notices
from .store import Store

current: Instrument | None = None


def instrument() -> Instrument:
    """The instrument. If there is none yet, it is built from the flash, and starts playing."""
    global current
    if current is None:
        with Borrowed():
            from .board_file import check

            check()
        del check
        for gpio in getattr(board, "HELD_HIGH", ()):
            Pin(gpio, Pin.OUT, value=1)
        with Packed():
            # Code that stays comes before the mapper, so that what a load frees is in one piece.
            if IS_ROOMY:
                fetch_compiler()
                backend()
                __import__("memlnaut.rigs")
                __import__("memlnaut.songs")
            if hasattr(board, "SCREEN"):
                __import__("memlnaut.screen")
            notices = Notices()
            store = Store(notices)
            store.take_up()
            store.recover()
            if flash.exists(flash.SONGS):
                borrow("songs").note_programs(store)
            current = Instrument(store, notices)
        current.start()
    return current
