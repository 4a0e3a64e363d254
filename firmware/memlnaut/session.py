"""The one instrument, which the REPL commands and the host's tools share."""

import board
from machine import Pin
from nisps.kernels import backend
from nisps.kernels.on_demand import fetch_compiler

from . import flash
from .heap import FOR_SONGS, IS_ROOMY, Borrowed, Packed, borrow, let_go
from .notices import Notices
from .store import Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .instrument import Instrument

# Modules that stay. A borrowed one must not be the first to import them.
_SHARED = ("settings", "refusals", "routes", "blame")
# The deepest come first, as nested imports take much of the stack.
_PLAYING = ("outbox", "midi", "gestures", "controls", "design", "instrument")

current: "Instrument | None" = None


def instrument() -> "Instrument":
    """The instrument. If there is none yet, it is built from the flash, and starts playing."""
    global current
    if current is None:
        with Borrowed():
            from .board_file import check

            check()
        del check
        for gpio in getattr(board, "HELD_HIGH", ()):
            Pin(gpio, Pin.OUT, value=1)
        notices = Notices()
        if IS_ROOMY and flash.exists(flash.TO_LEARN):
            from .in_time.lessons import learn_at_boot

            with Packed():
                learn_at_boot(notices)
            del learn_at_boot
            let_go(("memlnaut.in_time.lessons",))
        with Packed():
            # An RP2350 takes its code before the mapper, so that what a load frees is in one
            # piece. A Pico needs that room to build the mapper in.
            for name in _SHARED + (_PLAYING + FOR_SONGS) * IS_ROOMY:
                __import__("memlnaut." + name)
            if IS_ROOMY:
                fetch_compiler()
                backend()
            if hasattr(board, "SCREEN"):
                __import__(__import__("memlnaut.screen").screen.PLAY)
            store = Store(notices)
            if flash.exists(flash.PUT_OFF):
                borrow("loading").take_up(store)
            store.recover()
            if flash.exists(flash.SONGS):
                borrow("songs").note_programs(store)
            for name in _PLAYING:
                __import__("memlnaut." + name)
            from .instrument import Instrument

            current = Instrument(store, notices)
        current.start()
    return current
