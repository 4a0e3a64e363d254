"""Finds memory for an engine. Delay lines are too large for a MEMLNaut's heap, so they have what
the mapper has left of the arena, and then its steps of undo, down to two."""

import gc

from micropython import const
from nisps.kernels.words import clear

from ..heap import Packed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PLENTY = const(48_000)  # bytes of the heap that are left, when no undo need be given up
_FOR_SONGS = const(24_000)  # and the least that delay lines leave, so that a song can be loaded
_LEAST = const(4_000)  # beside the code that is loading the engine
_LEAST_UNDO = const(2)


def plan(store: "Any", headers: "list[Any]") -> "tuple[int, list[Any], int]":
    """The steps of undo to give up; for each line its words, or None for the heap's; and the bytes
    of the heap that it all takes."""
    slots = [slot for header in headers for slot in header["slots"]]
    sizes = [size for kind, size in slots if kind == "line"]
    small = 4 * sum([size for kind, size in slots if kind not in ("line", "page")])
    small += 4 * sum([sum(header["pieces"]) for header in headers])
    gc.collect()
    free = gc.mem_free() + store.sound.heap_bytes - small
    places: list[Any] = [None] * len(sizes)
    steps, missing, lent = 0, 4 * sum(sizes), 0
    if missing and free - missing < _PLENTY and store.arena and not store.arena.is_small:
        while store.mapper.unfinished:  # which would take more of the arena
            with Packed(store.arena, True):
                store.mapper.finish_some()
        undo = store.mapper.snapshots.weights
        for steps in range(max(0, len(undo) - _LEAST_UNDO) + 1):
            pieces = [store.arena.stretch_of(())]
            if steps and store.arena.has_lent(undo[-1]):
                pieces.append(store.arena.stretch_of(undo[-steps:]))
            lent, places = 4 * sum(map(len, pieces)), _fit(sizes, pieces)
            missing = 4 * sum([size for size, place in zip(sizes, places) if place is None])
            if not missing:
                break
    spare = free - (_FOR_SONGS if missing else _LEAST)
    if missing > spare:
        needs = small + 4 * sum(sizes)
        there_is = max(0, min(needs - 1024, small + max(lent, spare + needs - small - missing)))
        raise ValueError(f"it needs {needs // 1024} KB, and there is room for {there_is // 1024}")
    return steps, places, small + missing


def take(store: "Any", headers: "list[Any]") -> "list[Any]":
    """The last engine has been released. Gives the places of the lines."""
    steps, places, store.sound.heap_bytes = plan(store, headers)
    store.mapper.snapshots.spare(steps)
    for place in places:
        if place is not None:
            clear(place, len(place))
            store.arena.evict = store.sound.release
    return places


def give_back(store: "Any") -> None:
    store.sound.release()
    store.mapper.snapshots.spare(0)
    if store.arena:
        store.arena.evict = None


def _fit(sizes: list[int], pieces: "list[Any]") -> "list[Any]":
    """The largest first, each in the smallest piece that holds it."""
    places: list[Any] = [None] * len(sizes)
    for size, line in sorted(zip(sizes, range(len(sizes))), reverse=True):
        pieces.sort(key=len)
        for index, piece in enumerate(pieces):
            if len(piece) >= size:
                places[line], pieces[index] = piece[:size], piece[size:]
                break
    return places
