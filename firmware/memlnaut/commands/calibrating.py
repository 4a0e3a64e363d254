"""The command that learns the ranges of the inputs, and of the touch panel."""

import time

from ..heap import borrow
from ..session import instrument
from ..ticker import between_ticks
from .common import as_list, change

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def calibrate(seconds: "Any" = 10, only: "Any" = ()) -> None:
    """In place of the seconds, "touch" does the screen, and False forgets what was learnt."""
    store, inputs = instrument().store, instrument().inputs
    if seconds == "touch":
        return _calibrate_touch()
    if seconds is False:
        change(store.edit, "forget_ranges")
        change(store.set, joystick=[])
        return print("The joystick, the sensor and OSC are back to their usual ranges.")
    if type(seconds) not in (int, float) or not 0 < seconds <= 600:
        raise ValueError(f'Give the seconds, from 1 to 600, or "touch", not {seconds!r}')
    _need_ticks()
    learning = between_ticks(borrow, "calibration")
    calibration = between_ticks(learning.Calibration, store, inputs, as_list((only,)))
    print(f"Move each input from end to end, for {seconds} seconds.")
    began = time.ticks_ms()
    while time.ticks_diff(time.ticks_ms(), began) < seconds * 1000:
        calibration.watch()
        time.sleep_ms(5)
    change(calibration.finish)
    print("calibrated")


def _calibrate_touch() -> None:
    screen = instrument().screen
    if not screen or not screen.touch:
        raise ValueError("This board has no touch panel")
    if instrument().store.settings.locked:
        raise ValueError("The panel is locked: type lock(False) first")
    _need_ticks()
    targets = between_ticks(screen.calibrate)
    print("Tap the middle of each of four targets.")
    try:
        while not targets.is_over:
            time.sleep_ms(20)
    finally:
        targets.is_over = True
    if targets.problem:
        raise ValueError(targets.problem)
    print("calibrated")


def _need_ticks() -> None:
    if not instrument().ticker.running:
        raise ValueError("Nothing is read until you type start()")
