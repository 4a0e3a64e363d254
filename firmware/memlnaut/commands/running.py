"""Commands that tell about the instrument."""

import gc

import board
from nisps import kernels

from .. import session
from ..ticker import between_ticks
from .common import as_point

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SWITCHES = ("pedal", "thru", "usb")
_STATES = ("learning", "paused", "holding", "designing", "exploring", "jolting")


def status() -> None:
    instrument = session.instrument()
    store, budget, mapper = instrument.store, instrument.ticker.budget, instrument.mapper
    states = [state for state in _STATES if getattr(mapper, state)]
    states.insert(0, "playing" if instrument.ticker.running else "stopped")
    slot = "no slot" if store.settings.slot is None else f"slot {store.settings.slot!r}"
    shape = "-".join([str(size) for size in mapper.shape])
    if store.settings.locked:
        states.append("locked")
    if store.company:
        states += _in_time(store.company)
    switched_on = [f", {name} on" for name in _SWITCHES if getattr(store.settings, name)]
    pedal_note = "".join(switched_on)
    gc.collect()
    print(f"{board.TITLE}: " + ", ".join(states))
    print(f"mapping   {shape}, {slot}" + (", unsaved" if store.unsaved else ""))
    likes = f"{mapper.like_count} of {mapper.capacity}" + ("" if mapper.pinned else ", lifted")
    print(f"likes     {likes}, loss {between_ticks(getattr, mapper, 'loss'):.6f}")
    print(f"dislikes  {mapper.dislike_count}")
    print(f"input     {store.rig.source} at {as_point(mapper.position)}{pedal_note}")
    print(f"knobs     strength {mapper.dislike_strength:.2f}, rate {mapper.learning_rate:.2f}, "
          f"noise {mapper.noise:.2f}, smoothing {mapper.smoothing:.2f}")  # fmt: skip
    if store.sound and store.sound.cycles:
        print("sound    ", _sound(store))
    print(f"back end  {kernels.active()}")
    print(f"tick load {budget.load}%, longest tick {budget.longest_us / 1000:.1f} ms")
    print(f"memory    {gc.mem_free() // 1024} KB free")
    for notice in instrument.notices.all:
        if notice not in instrument.notices.unread:
            print("earlier:", notice)


def _sound(store: "Any") -> str:
    from ..sound.page import LET_IN, UNDERRUNS, VOLUME

    page, (engine, listens) = store.sound.page, store.sound.built_for
    parts = [engine["name"]] if engine else []
    parts += ["listening"] * listens + [f"volume {page[VOLUME] / 65535:.2f}"]
    parts += [f"{store.sound.cycles} cycles a frame", f"{page[UNDERRUNS]} underruns"]
    return ", ".join(parts + [f"{page[LET_IN]} interruptions"] * (page[LET_IN] > 0))


def _in_time(company: "Any") -> list[str]:
    watcher, answerer = company.watcher, company.answerer
    flags = (
        ("recording", watcher and watcher.recorder),
        ("listening", answerer and answerer.is_listening),
        ("answering", answerer and answerer.left),
        ("training", company.workshop.loan),
    )
    return [state for state, is_so in flags if is_so]
