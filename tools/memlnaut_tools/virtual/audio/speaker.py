"""Takes the sound as it is made, by the wall's clock and not by the board's."""

import time
from collections.abc import Callable

import numpy as np

_FEWEST_BLOCKS = 12  # at a time, as each go has the cost of sharing the memory
_LONGEST_LAG = 0.25  # seconds, that are made up
_REST = 0.25  # of the time that a go took, which is left to core 0 however slow the computer is


class Speaker:
    """On a computer that cannot emulate it all in time, core 0 slows down and the sound does not.

    `play` is given frames as a tape is, and their rate.
    """

    def __init__(self, play: Callable[[np.ndarray, float], object]) -> None:
        self._play = play
        self._heard_until = self._rests_until = time.monotonic()

    def catch_up(self, render: Callable[[int], np.ndarray], block: int, rate: float) -> None:
        """`render` gives so many blocks, of `block` frames each."""
        began = time.monotonic()
        self._heard_until = max(self._heard_until, began - _LONGEST_LAG)
        count = int((began - self._heard_until) * rate / block)
        if count >= _FEWEST_BLOCKS and began >= self._rests_until:
            self._heard_until += count * block / rate
            self._play(render(count), rate)
            ended = time.monotonic()
            self._rests_until = ended + _REST * (ended - began)
