"""Makes room for gestures and phrases, the first time that a song has any."""

import gc
from time import ticks_diff, ticks_us

from micropython import const

from .. import flash
from ..heap import FOR_SONGS, let_go
from ..store import new_arena
from .company import Company
from .workshop import Workshop

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_BREATH_US = const(8_000)


def make_room(store: "Any") -> None:
    """It may leave no mapper, until `Store.recover`."""
    if store.arena is not None and not store.arena.is_small:
        # The mapping moves to a smaller arena by way of the flash, as at the next boot.
        store.autosave()
        flash.make_folder(flash.PARTS)
        store.mapper = None
        store.arena.empty()
        store.arena = None
        gc.collect()
        store.arena = new_arena()


def join(instrument: "Any", stages: "list[Any]", nap: bytearray) -> None:
    """Gives the store a company, and the tick its two stages."""
    store, gestures = instrument.store, instrument.gestures
    let_go(["memlnaut." + name for name in FOR_SONGS])
    breathed_at = [ticks_us()]

    def breathe() -> None:
        if not 0 <= ticks_diff(ticks_us(), breathed_at[0]) < _BREATH_US:
            instrument.inputs.poll()
            if not store.settings.pedal:  # whose gestures must wait for the end of the tick
                instrument.midi_in.poll()
            instrument.inputs.deliver()
            store.mapper.tick(False)
            instrument.destinations.send()
            breathed_at[0] = ticks_us()

    workshop = Workshop(store, gestures, instrument.screen, breathe)
    given = instrument.destinations, instrument.ticker.budget, nap, workshop
    company = store.company = Company(store, gestures, *given)
    names = [name for name, _ in stages]
    stages.insert(names.index("autosave"), ("gestures and phrases", company.work))
    stages.insert(names.index("the mapper"), ("gestures and phrases", company.poll))
