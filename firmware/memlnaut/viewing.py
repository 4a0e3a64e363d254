"""What the studio shows. Nothing here changes the instrument, or keeps a tick waiting long."""

import board

from . import session
from .heap import IS_ROOMY
from .ticker import between_ticks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = ("song", "spots")

_STATES = ("paused", "holding", "designing", "exploring", "jolting", "pinned")

_seen: "list[object]" = [None] * 12


def has_news() -> bool:
    """Whether a glance would differ from the last, but for its numbers. It allocates nothing."""
    instrument: Any = session.current
    store, mapper = instrument.store, instrument.store.mapper
    count = _note(0, instrument.gestures.last) + _note(1, store.changes)
    count += _note(2, store.slots_revision) + _note(3, store.settings.slot)
    count += _note(4, store.unsaved) + _note(5, mapper.likes_revision)
    return count + _note_states(mapper) + _note_company(store.company) > 0 or bool(
        store.notices.unread
    )


def _note_states(mapper: "Any") -> int:
    bits, index = 0, len(_STATES)
    while index:
        index -= 1
        bits += bits + getattr(mapper, _STATES[index])
    return _note(6, bits)


def _note_company(company: "Any") -> int:
    watcher = company and company.watcher
    count = _note(7, company and company.workshop.is_settled())
    if not watcher:
        return count + _note(8, None)
    count += _note(8, watcher.count) + _note(9, watcher.record["takes"])
    return count + _note(10, watcher.model is None) + _note(11, watcher.recorder is None)


def _note(index: int, value: object) -> int:
    before, _seen[index] = _seen[index], value
    return before != value


def glance() -> "list[Any]":
    """For each exchange, so it has no keys to send: Glance, on the computer, has them."""
    instrument = session.instrument()
    store, mapper = instrument.store, instrument.store.mapper
    watcher = store.company and store.company.watcher
    recorder = watcher and watcher.recorder
    has_news()
    return [
        [state for state in _STATES if getattr(mapper, state)],
        instrument.gestures.last.decode(),
        mapper.loss_level,
        [mapper.dislike_strength, mapper.learning_rate, mapper.noise, mapper.smoothing],
        mapper.dislike_count,
        mapper.revision & 0x1FFFFF,  # as `peeking` sends it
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
