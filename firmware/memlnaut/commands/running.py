"""Commands that start and stop the instrument, and tell about it."""

import gc

import board
from nisps import kernels

from .. import session
from .common import as_point, do, print_notices

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..instrument import Instrument


def status() -> None:
    instrument = session.instrument()
    store, budget, mapper = instrument.store, instrument.ticker.budget, instrument.mapper
    states = [s for s in ("learning", "holding", "exploring", "jolting") if getattr(mapper, s)]
    states.insert(0, "playing" if instrument.ticker.running else "stopped")
    slot = "no slot" if store.settings.slot is None else f"slot {store.settings.slot!r}"
    shape = "-".join([str(size) for size in mapper.shape])
    pedal_note = ", pedal on" if store.settings.pedal else ""
    gc.collect()
    print(f"{board.TITLE}: " + ", ".join(states))
    print(f"mapping   {shape}, {slot}" + (", unsaved" if store.unsaved else ""))
    print(f"likes     {mapper.like_count} of {mapper.capacity}, loss {mapper.loss:.6f}")
    print(f"input     {store.settings.source} at {as_point(mapper.position)}{pedal_note}")
    print(f"knobs     strength {mapper.dislike_strength:.2f}, rate {mapper.learning_rate:.2f}, "
          f"noise {mapper.noise:.2f}, smoothing {mapper.smoothing:.2f}")  # fmt: skip
    print(f"back end  {kernels.active()}")
    print(f"tick load {budget.load}%, longest tick {budget.longest_us / 1000:.1f} ms")
    print(f"memory    {gc.mem_free() // 1024} KB free")
    for notice in instrument.notices.all:
        if notice not in instrument.notices.unread:
            print("earlier:", notice)
    print_notices(instrument)


def start() -> None:
    do(lambda instrument: instrument.start())
    print(f"{board.TITLE} is playing. Type help() for the commands.")


def stop() -> None:
    def halt(instrument: "Instrument") -> None:
        instrument.stop()
        instrument.store.autosave()  # no tick is left to do it

    do(halt)
    print("stopped")
