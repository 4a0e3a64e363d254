"""Keeps the heap in one piece while code is imported or a mapper is built.

Both leave a few lasting objects among much garbage. Left alone, they end up spread over the whole
heap, and no gap between them is large enough for an array. Collecting often packs them together.
"""

import gc

from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SHARE = const(8)  # of the free heap, between two collections


class Packed:
    """For a `with` block, which unlike a wrapper adds nothing to the depth of calls."""

    def __enter__(self) -> None:
        self._before: Any = gc.threshold()
        gc.collect()
        gc.threshold(gc.mem_free() // _SHARE)

    def __exit__(self, *_: object) -> None:
        gc.threshold(self._before)
