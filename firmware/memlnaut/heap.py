"""Keeps the heap in one piece while code is imported or a mapper is built.

Both leave a few lasting objects among much garbage. Left alone, they end up spread over the whole
heap, and no gap between them is large enough for an array. Collecting often packs them together.
"""

import gc

from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_SCARCE = const(60_000)
_LEAST_INTERVAL = const(2_000)


def packed(build: "Callable[..., Any]", *arguments: object) -> "Any":
    """Call `build`. Collections take time, so they come less often where memory is plentiful."""
    before: Any = gc.threshold()
    try:
        gc.collect()
        gc.threshold(max(_LEAST_INTERVAL, (gc.mem_free() - _SCARCE) // 16))
        return build(*arguments)
    finally:
        gc.threshold(before)
