"""Commands that save, load and forget."""

import os

import machine

from ..mappings import NoRoom
from ..session import instrument
from ..slots import COPIES, ManyNames, free_name, listing, page
from .common import Command, SlowCommand, say


@Command
def save(name: str | None = None, replace: bool = False) -> None:
    """With no name, save to the slot that is playing, or to a new one."""
    store = instrument().store
    if name is None:
        name = store.settings.slot or free_name("mapping-")
    store.save(name, replace)
    instrument().gestures.announce(b"saved, old kept" if store.replaced else b"saved")
    note = ", as it was before you began exploring" if store.mapper.exploring else ""
    if store.replaced:
        note += f"; the likes that it had are in the copy {store.replaced!r}"
    say(f"saved {name!r}{note}")


@Command
def load(name: str) -> None:
    try:
        rescued = instrument().store.load(name)
    except NoRoom as refusal:
        instrument().stop()  # an autosave would call it off
        instrument().store.put_off(name)
        _say_outcome(f"restarting, to make room for {name!r}", refusal.rescued)
        machine.soft_reset()
    instrument().gestures.announce(b"loaded")
    _say_outcome(f"loaded {name!r}", rescued)


@Command
def delete(name: str) -> None:
    instrument().store.delete(name)
    say(f"deleted {name!r}")


@SlowCommand
def slots() -> list[str] | ManyNames:
    return listing(page())


@SlowCommand
def copies() -> list[str] | ManyNames:
    return listing(page("", COPIES), COPIES)


@Command
def new(
    inputs: int | None = None,
    outputs: int | None = None,
    hidden: int | tuple[int, ...] | None = None,
) -> None:
    """Start again with no likes. The sizes default to the board's own."""
    seed = 1 + int.from_bytes(os.urandom(3), "big")
    rescued = instrument().store.start_afresh(inputs, outputs, hidden, seed)
    mapper = instrument().mapper
    instrument().gestures.announce(b"new mapping")
    _say_outcome(f"new mapping: {mapper.inputs} in, {mapper.outputs} out", rescued)


@Command
def forget() -> None:
    rescued = instrument().gestures.forget()
    _say_outcome(instrument().gestures.last.decode(), rescued)


def _say_outcome(what: str, rescued: str | None) -> None:
    say(f"{what}; your unsaved work is in the copy {rescued!r}" if rescued else what)
