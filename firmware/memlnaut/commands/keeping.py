"""Commands that save, load and forget."""

from ..gestures import NO_PROGRAM
from ..heap import IS_ROOMY, borrow
from ..refusals import NoRoom
from ..session import instrument
from ..slots import free_name
from .common import restart_for, say, say_outcome

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def save(name: str | None = None, replace: bool = False, program: int | None = None) -> None:
    """With no name, save to the slot that is playing, or to a new one."""
    store = instrument().store
    if name is None:
        name = store.settings.slot or free_name("mapping-")
    if program is None:
        store.save(name, replace)
    else:
        borrow("songs").save(store, name, replace, program)
    instrument().gestures.announce(b"saved, old kept" if store.replaced else b"saved")
    note = "" if program is None or program is False else f" as program {program}"
    if store.mapper.exploring:
        note += ", as it was before you began exploring"
    if store.replaced:
        note += f"; the likes that it had are in the copy {store.replaced!r}"
    say(f"saved {name!r}{note}")


def load(name: "Any" = None, steps: int = 0) -> None:
    """With `steps`, it is the song that is so far on in the set list."""
    if steps:
        name = borrow("songs").choose(instrument().store, NO_PROGRAM, steps)
        if name == instrument().store.settings.slot:
            return say(f"{name!r} is playing")
    try:
        rescued = borrow("loading").load(instrument().store, name)
    except NoRoom as refusal:
        return restart_for(repr(name), refusal.rescued, (name,))
    instrument().gestures.announce(b"loaded")
    say_outcome(f"loaded {name!r}", rescued)


def delete(name: str) -> None:
    borrow("songs").delete(instrument().store, name)
    say(f"deleted {name!r}")


def new(
    inputs: int | None = None,
    outputs: int | None = None,
    hidden: int | tuple[int, ...] | None = None,
) -> None:
    """Start again with no likes. The sizes default to the board's own, or the engine's."""
    if outputs is None and instrument().store.sound:
        outputs = len(instrument().store.sound.parameters) or None
    sizes = inputs, outputs, hidden
    try:
        rescued = borrow("loading").start_afresh(instrument().store, sizes)
    except NoRoom as refusal:
        if IS_ROOMY:  # a restart would gain next to nothing
            raise
        return restart_for("a new mapping", refusal.rescued, (None, sizes))
    mapper = instrument().mapper
    instrument().gestures.announce(b"new mapping")
    say_outcome(f"new mapping: {mapper.inputs} in, {mapper.outputs} out", rescued)


def forget() -> None:
    rescued = instrument().gestures.forget()
    say_outcome(instrument().gestures.last.decode(), rescued)
