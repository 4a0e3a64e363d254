"""Keeps the sound in step with the song."""

import gc

import board
from micropython import const
from nisps import kernels

from ..heap import Packed, borrow, let_go

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

STACK = const(2_048)  # core 1's, in bytes
_ENOUGH = const(48_000)

_kept: "list[Any]" = []  # of a player that has been let go, for the next
_room: "list[Any]" = [None, None]  # for its stack and its rings, as there would be no such gaps
_told: "list[Any]" = [None]


def follow(instrument: "Any") -> None:
    """Whatever goes wrong, MIDI plays on, and it is not tried again for the same song."""
    store = instrument.store
    wanted = store.mapper.metadata.get("engine"), store.rig.source in ("audio", "both")
    if crowd := _crowd(store):
        if any(wanted) and _told[0] != (store.generation, crowd):
            _told[0] = store.generation, crowd
            store.notices.add("The sound rests: " + crowd)
        return _let_player_go(instrument)
    _told[0] = None
    if store.sound is None and not any(wanted):
        return
    try:
        if player_of(instrument).built_for != wanted:
            _start(instrument, wanted)
            if not any(wanted) and _is_short_of_heap():
                return _let_player_go(instrument)
        return store.sound.follow(instrument.inputs)
    except KeyboardInterrupt:
        store.changes += 1  # so that a tick tries again
        raise
    except MemoryError:
        problem = "there is no room now. Restart the board"
    except Exception as error:  # whatever is wrong, the instrument must start
        problem = str(error)
    if store.sound is not None:
        store.sound.built_for = wanted
    store.notices.add("No sound, but MIDI plays on: " + problem)


def player_of(instrument: "Any") -> "Any":
    """It takes no heap until it is needed."""
    store = instrument.store
    if store.sound is None:
        if "fpu" not in kernels.available():
            raise ValueError("sound needs the Arm build of MicroPython")
        if _crowd(store):
            raise ValueError(_crowd(store))
        with Packed():
            from . import asm_sound  # noqa: F401 (it must not be borrowed)
            from .player import Player

            store.sound = Player(store, instrument.ticker, _kept)
    return store.sound


def open_path(instrument: "Any") -> None:
    player = player_of(instrument)
    if not player.path:
        instrument.store.visits += 1
        with Packed():
            borrow("sound.path").start(instrument.store, _room)
    if player not in instrument.destinations.all:
        instrument.destinations.all.append(player)


def _start(instrument: "Any", wanted: tuple) -> None:
    store = instrument.store
    store.visits += 1
    if instrument.ticker.running:
        instrument.destinations.flush()  # so that the song's MIDI does not wait for its sound
    if any(wanted):
        open_path(instrument)
    if store.company is None:
        borrow("sound.starting").start(store, *wanted)
    else:
        with Packed(hurry=True):  # which is slower, but the heap is nearly full
            borrow("sound.starting").start(store, *wanted)
    store.sound.built_for = wanted


def _crowd(store: "Any") -> str:
    """Why a board that has a screen has no heap for sound, if it has none."""
    if hasattr(board, "SCREEN"):
        if "gestures" in store.mapper.metadata and "phrases" in store.mapper.metadata:
            return "there is no room for it beside both gestures and phrases"
        if store.company is not None and store.company.workshop.loan is not None:
            return "there is no room for it while gestures or phrases are being learnt"
    return ""


def _is_short_of_heap() -> bool:
    """Otherwise an idle player stays, as the next song with sound would wait for the codec."""
    gc.collect()
    return gc.mem_free() < _ENOUGH


def _let_player_go(instrument: "Any") -> None:
    store, ports = instrument.store, instrument.destinations.all
    if store.sound is not None:
        memory = store.sound.path and store.sound.path[0]
        _kept[:] = store.sound.close()
        if store.sound in ports:
            ports.remove(store.sound)
        store.sound = None
        let_go(("memlnaut.sound.player", "memlnaut.sound.keys", "memlnaut.sound.ear"))
        gc.collect()
        if memory:
            _room[:] = bytearray(STACK), None if store.arena and store.arena.for_rings else memory
