"""Commands that save, load and forget."""

import os

from .. import flash, session
from .common import do


def save(name: str | None = None, replace: bool = False) -> None:
    """With no name, save to the slot that is playing, or to a new one."""
    instrument = session.instrument()
    if name is None:
        name = instrument.store.settings.slot or flash.free_slot_name("mapping-")
    do(lambda instrument: instrument.store.save(name, replace))
    instrument.gestures.announce(b"saved")
    note = ", as it was before you began exploring" if instrument.mapper.exploring else ""
    print(f"saved {name!r}{note}")


def load(name: str) -> None:
    rescued = do(lambda instrument: instrument.store.load(name))
    session.instrument().gestures.announce(b"loaded")
    _print_outcome(f"loaded {name!r}", rescued)


def delete(name: str) -> None:
    do(lambda instrument: instrument.store.delete(name))
    print(f"deleted {name!r}")


def slots() -> list[str]:
    return do(lambda _: flash.slot_names())


def new(inputs: int | None = None, outputs: int | None = None) -> None:
    """Start again with no likes. The sizes default to the board's own."""
    seed = 1 + int.from_bytes(os.urandom(3), "big")
    rescued = do(lambda instrument: instrument.store.start_afresh(inputs, outputs, seed))
    mapper = session.instrument().mapper
    session.instrument().gestures.announce(b"new mapping")
    _print_outcome(f"new mapping: {mapper.inputs} in, {mapper.outputs} out", rescued)


def forget() -> None:
    rescued = do(lambda instrument: instrument.gestures.forget())
    _print_outcome(session.instrument().gestures.last.decode(), rescued)


def _print_outcome(what: str, rescued: str | None) -> None:
    print(f"{what}; your unsaved work is in the slot {rescued!r}" if rescued else what)
