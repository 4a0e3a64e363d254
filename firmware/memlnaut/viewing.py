"""What the studio shows. Nothing here changes the instrument, or keeps a tick waiting long."""

import board
from nisps.kernels.words import zeros
from nisps.mapper.points import Point

from . import session
from .heap import IS_ROOMY
from .ticker import between_ticks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = ("song", "spots", "sounds")

_STATES = ("paused", "holding", "designing", "exploring", "jolting", "pinned")

_scratch: "list[Any]" = []


def glance() -> "list[Any]":
    """For each exchange, so it has no keys to send: Glance, on the computer, has them."""
    instrument = session.instrument()
    store, mapper = instrument.store, instrument.store.mapper
    watcher = store.company and store.company.watcher
    recorder = watcher and watcher.recorder
    return [
        [state for state in _STATES if getattr(mapper, state)],
        instrument.gestures.last.decode(),
        mapper.loss_level,
        [mapper.dislike_strength, mapper.learning_rate, mapper.noise, mapper.smoothing],
        mapper.dislike_count,
        mapper.revision,
        store.generation,
        store.slots_revision,
        store.settings.slot,
        store.unsaved,
        watcher and watcher.record["takes"],
        recorder and [recorder.name, recorder.kept, recorder.wanted],
        bool(watcher and watcher.model is not None),
        bool(store.company and not store.company.workshop.is_settled()),
    ]


def song() -> "dict[str, Any]":
    return between_ticks(_song)


def _song() -> "dict[str, Any]":
    instrument = session.instrument()
    store, mapper = instrument.store, instrument.store.mapper
    watcher = store.company and store.company.watcher
    return {
        "title": board.TITLE,
        "is_roomy": IS_ROOMY,
        "sizes": [mapper.inputs, mapper.outputs],
        "capacity": mapper.capacity,
        "name": board.NAME,
        "rig": store.rig.stored,
        "names": store.rig.names,
        "sources": instrument.inputs.sources(),
        "locked": store.settings.locked,
        "answers": "phrases" in mapper.metadata,
        "gestures": watcher.record["names"] if watcher else [],
    }


def spots(first: int, count: int) -> list[int]:
    """So many of the levels of the likes' positions, and then of the dislikes'."""
    return list(between_ticks(session.instrument().mapper.like_levels)[first : first + count])


def sounds(positions: "list[list[float]]") -> str:
    """In hex, a byte for each output at each. A tick may come between any two."""
    found = b""
    for position in positions:
        found += bytes([level >> 8 for level in between_ticks(_levels_at, position)])
    return found.hex()


def _levels_at(position: "list[float]") -> "Any":
    """As a tick would play it: `predict` is exact, and so can take many times as long."""
    mapper = session.instrument().mapper
    if not _scratch or (_scratch[0].size, _scratch[1].size) != (mapper.inputs, mapper.outputs):
        _scratch[:] = [Point(mapper.inputs, "the input"), Point(mapper.outputs)]
        _scratch.append(zeros("f", mapper.outputs))
        _scratch.append(zeros("f", mapper.outputs + 1))
    spot, sound, played, sums = _scratch
    spot.set(position)
    if mapper.corrections.play(spot, played, sums):
        raise ValueError("the network overflows there")
    sound.take(played)
    return sound.levels
