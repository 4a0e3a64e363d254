"""Commands that start and stop the instrument, and tell about it."""

import gc

import board
from nisps import kernels

from .. import session
from ..heap import Borrowed
from ..ticker import between_ticks
from .common import Command, SlowCommand, as_point, say

_STATES = ("learning", "paused", "holding", "exploring", "jolting")


@SlowCommand
def status() -> None:
    instrument = session.instrument()
    store, budget, mapper = instrument.store, instrument.ticker.budget, instrument.mapper
    states = [state for state in _STATES if getattr(mapper, state)]
    states.insert(0, "playing" if instrument.ticker.running else "stopped")
    slot = "no slot" if store.settings.slot is None else f"slot {store.settings.slot!r}"
    shape = "-".join([str(size) for size in mapper.shape])
    pedal_note = ", pedal on" if store.settings.pedal else ""
    gc.collect()
    print(f"{board.TITLE}: " + ", ".join(states))
    print(f"mapping   {shape}, {slot}" + (", unsaved" if store.unsaved else ""))
    likes = f"{mapper.like_count} of {mapper.capacity}" + ("" if mapper.pinned else ", lifted")
    print(f"likes     {likes}, loss {between_ticks(getattr, mapper, 'loss'):.6f}")
    print(f"dislikes  {mapper.dislike_count}")
    print(f"input     {store.settings.source} at {as_point(mapper.position)}{pedal_note}")
    print(f"knobs     strength {mapper.dislike_strength:.2f}, rate {mapper.learning_rate:.2f}, "
          f"noise {mapper.noise:.2f}, smoothing {mapper.smoothing:.2f}")  # fmt: skip
    print(f"back end  {kernels.active()}")
    print(f"tick load {budget.load}%, longest tick {budget.longest_us / 1000:.1f} ms")
    print(f"memory    {gc.mem_free() // 1024} KB free")
    for notice in instrument.notices.all:
        if notice not in instrument.notices.unread:
            print("earlier:", notice)


@Command
def start() -> None:
    session.instrument().start()
    say(f"{board.TITLE} is playing. Type help() for the commands.")


@Command
def stop() -> None:
    session.instrument().stop()
    session.instrument().store.autosave()  # no tick is left to do it
    say("stopped")


@SlowCommand
def selftest(seconds: float = 30) -> bool:
    if not isinstance(seconds, (int, float)) or not 0 <= seconds <= 3600:
        raise ValueError(f"seconds must be from 0 to 3600, not {seconds!r}")
    instrument = session.instrument()
    was_running = instrument.ticker.running
    try:
        between_ticks(instrument.stop)  # so that trying a Forget button forgets nothing
        with Borrowed():
            from .checking import check_unit
        return check_unit(instrument, int(seconds * 1000))
    finally:
        if was_running:
            between_ticks(instrument.start)
