"""Keeps the sound in step with the song."""

from nisps import kernels

from ..heap import Borrowed, Packed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def player_of(instrument: "Any") -> "Any":
    """It takes no heap until it is needed."""
    store = instrument.store
    if store.sound is None:
        if "fpu" not in kernels.available():
            raise ValueError("sound needs the Arm build of MicroPython")
        with Packed():
            from .player import Player

            store.sound = Player(store, instrument.ticker)
    return store.sound


def follow(instrument: "Any") -> None:
    """Whatever goes wrong, MIDI plays on, and it is not tried again for the same song."""
    store = instrument.store
    wanted = store.mapper.metadata.get("engine"), store.rig.source in ("audio", "both")
    if store.sound is None and not any(wanted):
        return
    try:
        if player_of(instrument).built_for != wanted:
            store.visits += 1
            with Borrowed():
                from .starting import start

                start(instrument, *wanted)
            store.sound.built_for = wanted
        return store.sound.follow(instrument.inputs)
    except MemoryError:
        problem = "there is no room now. Restart the board"
    except (OSError, ValueError) as error:
        problem = str(error)
    if store.sound is not None:
        store.sound.built_for = wanted
    store.notices.add("No sound, but MIDI plays on: " + problem)
