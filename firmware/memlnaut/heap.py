"""Keeps the heap in one piece while code is imported or a mapper is built.

Both leave a few lasting objects among much garbage. Left alone, they end up spread over the whole
heap, and no gap between them is large enough for an array. Collecting often packs them together.
"""

import gc
import sys

import board
from micropython import const
from nisps.kernels.on_demand import release_compiler

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# An RP2350 has the heap to build a mapper among its garbage, and to finish it while it plays.
IS_ROOMY = getattr(board, "CHIP", "") != "rp2040"
# It keeps these too, so that a change of song is quick.
FOR_SONGS = ("rigs", "rig_checks", "rig_building", "songs", "mappings", "loading")

_SHARE = const(8)  # of the free heap, between two collections
_SHARE_IN_A_HURRY = const(3)
_MOST_FREE = const(80_000)


class Packed:
    """For a `with` block, which unlike a wrapper adds nothing to the depth of calls. An `arena`
    lends within it."""

    def __init__(self, arena: "Any" = None, hurry: bool = False) -> None:
        self._arena, self._share = arena, _SHARE_IN_A_HURRY if hurry else _SHARE

    def __enter__(self) -> None:
        self._before: Any = gc.threshold()
        gc.collect()
        gc.threshold(min(gc.mem_free(), _MOST_FREE) // self._share)
        if self._arena:
            self._arena.lend(True)

    def __exit__(self, *_: object) -> None:
        gc.threshold(self._before)
        if self._arena:
            self._arena.lend(False)


def tidy() -> None:
    """Comes after anything has been built."""
    if not IS_ROOMY:
        release_compiler()


def borrow(name: str) -> "Any":
    """One of this package's modules, which lasts only as long as it is referred to."""
    name = "memlnaut." + name
    if name in sys.modules:
        return sys.modules[name]
    with Borrowed():
        return __import__(name, None, None, ("__name__",))


class Borrowed:
    """Modules that a `with` block is the first to import are let go at its end. It is for code
    that runs once, and has no viper in it: MicroPython never frees machine code."""

    def __enter__(self) -> None:
        self._kept = set(sys.modules)

    def __exit__(self, *_: object) -> None:
        let_go(set(sys.modules) - self._kept)


def let_go(names: "Any") -> None:
    # The longest first, so that each is taken from its package before that goes.
    for name in sorted(names, key=len, reverse=True):
        if sys.modules.pop(name, None):
            package, _dot, child = name.rpartition(".")
            if package:
                delattr(sys.modules[package], child)
