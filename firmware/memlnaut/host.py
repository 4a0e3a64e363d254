"""For the `memlnaut` command and other programs. Nothing prints, or interleaves with a tick."""

import gc

import board
from nisps import save

from . import flash, session
from .heap import Packed, borrow
from .restarting import OrAtBoot
from .slots import path_of as slot_path
from .ticker import between_ticks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

__all__ = (
    "export", "info", "install", "move", "outputs", "pause", "release", "resume", "routes",
    "running", "save_work", "slot_path", "slots", "slots_after", "copies", "copies_after",
    "rig", "apply_chart", "chart_path", "give_program", "parts", "take_part", "attach",
    "check_attachment", "change", "consult",
)  # fmt: skip


def slots() -> "Any":
    return between_ticks(borrow, "listing").names()


def slots_after(name: str) -> list[str]:
    return between_ticks(borrow, "listing").page(name)


def copies() -> "Any":
    listing = between_ticks(borrow, "listing")
    return listing.names(listing.COPIES)


def copies_after(name: str) -> list[str]:
    listing = between_ticks(borrow, "listing")
    return listing.page(name, listing.COPIES)


def running() -> bool:
    return session.current is not None and session.current.ticker.running


def save_work() -> None:
    """Autosave now if anything has changed. This must come before any soft reset."""
    if session.current:
        if session.current.store.company:
            between_ticks(session.current.store.company.hush)
        between_ticks(session.current.store.autosave)
        if session.current.store.sound:
            between_ticks(session.current.store.sound.hush)


def pause(free: bool = False) -> None:
    """Save and stop. With `free`, give up the mapper's memory too, and its undo history."""
    if session.current:
        between_ticks(_save_and_stop)
        if free:
            session.current.close()
            session.current = None
            gc.collect()


def _save_and_stop() -> None:
    instrument = session.instrument()
    instrument.store.autosave()  # first, so that it plays on if this fails
    instrument.stop()


def resume() -> None:
    between_ticks(session.instrument().start)


def info() -> dict[str, object]:
    store = session.instrument().store
    return {
        "board": board.NAME,
        "inputs": store.mapper.inputs,
        "outputs": store.mapper.outputs,
        "likes": store.mapper.like_count,
        "slot": store.settings.slot,
        "unsaved": store.unsaved,
    }


def install(
    path: str, name: str, replace: bool = False, or_at_boot: bool = False
) -> dict[str, object]:
    """Turn an uploaded model file into a slot, and play it. The upload is removed in any case.

    The result is info(), and under "rescued" and "replaced", the copies that unsaved work and
    the slot's old likes were put in, or None. With `or_at_boot`, a model for which there is no
    room is left for a soft reset, and the result has only "rescued" and "at_boot".
    """
    instrument = session.instrument()
    loading, later = (
        between_ticks(borrow, "loading"),
        OrAtBoot(instrument, or_at_boot, (name, path)),
    )
    try:
        with later:
            rescued = between_ticks(loading.install, instrument.store, path, name, replace)
    finally:
        if not later.outcome:
            flash.remove(path)
    if later.outcome:
        return later.outcome
    instrument.gestures.announce(b"loaded")
    result = info()
    result["rescued"], result["replaced"] = rescued, instrument.store.replaced
    return result


def export(path: str) -> None:
    """Write the mapping that is playing to a file, with the routes that it plays on."""
    store = session.instrument().store

    def write() -> None:
        metadata, store.mapper.metadata = store.mapper.metadata, store.with_own_rig()
        try:
            save(path, store.mapper)
        finally:
            store.mapper.metadata = metadata

    between_ticks(write)


def outputs() -> list[int]:
    """The outputs as 0..65535."""
    instrument = session.instrument()
    instrument.inputs.lease(renew_only=True)
    return between_ticks(lambda: list(instrument.mapper.output_levels))


def move(position: "Sequence[float]") -> None:
    """Set the inputs. The joystick is ignored until release(), or until 5 s of silence."""
    instrument = session.instrument()

    def take_over() -> None:
        instrument.wake()
        instrument.inputs.move(position)
        instrument.inputs.lease()

    between_ticks(take_over)


def release() -> None:
    session.instrument().inputs.end_lease()


def routes() -> list[tuple[int, int | None, int, int]]:
    """Channel, controller (None if it has none), low and high, for each output."""
    store, rigs = session.instrument().store, between_ticks(borrow, "rigs")
    found = [rigs.route_of(store.rig.stored, index) for index in range(store.mapper.outputs)]
    return [(route["channel"], route.get("cc"), route["low"], route["high"]) for route in found]


def rig() -> "dict[str, Any]":
    """The routes and the input settings that are playing, as a file has them."""
    return session.instrument().store.rig.stored


def chart_path(name: str) -> str:
    """Where `synth(name)` looks first."""
    flash.make_folder(flash.CHARTS)
    return between_ticks(borrow, "chart_files").path_for(name)


def apply_chart(
    path: str, channel: int | None = None, or_at_boot: bool = False
) -> dict[str, object]:
    """Applies the chart in a file. The result and `or_at_boot` are as for install."""
    instrument = session.instrument()
    synths = between_ticks(borrow, "synths")
    with OrAtBoot(instrument, or_at_boot) as later:
        rescued = between_ticks(synths.apply, instrument.store, path, (), channel)
    return later.outcome or dict(info(), rescued=rescued)


def change(module: str, function: str, arguments: "list[Any]", again: "Any") -> dict[str, object]:
    """Gives the store and the arguments to a function of a module that is borrowed. The result is
    as for install, and `again` as for OrAtBoot."""
    instrument = session.instrument()
    instrument.gestures.announce(b"ready")  # as the last gesture may be about another song
    action = getattr(between_ticks(_packed, module), function)
    with OrAtBoot(instrument, True, again) as later:
        rescued = between_ticks(action, instrument.store, *arguments)
    return later.outcome or dict(info(), rescued=rescued)


def consult(module: str, function: str, *arguments: object) -> "Any":
    """What a function of a module that is borrowed gives."""
    return between_ticks(getattr(between_ticks(_packed, module), function), *arguments)


def _packed(module: str) -> "Any":
    with Packed():  # or its pieces would cut up what a file needs to be opened
        return borrow(module)


def give_program(name: str, program: int, replace: bool, check_only: bool = False) -> None:
    songs = between_ticks(borrow, "songs").Songs()
    songs.check_program(name, program, replace)
    if not check_only:
        songs.give_program(name, program)
        between_ticks(songs.write, session.instrument().store)


def parts() -> dict[str, str]:
    """The path of each file of gestures or phrases, by its name."""
    module = between_ticks(borrow, "parts")
    return {name: module.path_of(name) for name in module.names()}


def take_part(path: str, name: str) -> None:
    between_ticks(between_ticks(borrow, "parts").take_in, path, name)


def check_attachment(family: str, record: "dict[str, Any]") -> None:
    instrument = session.instrument()
    between_ticks(instrument.company)
    wanted, inputs = record.get("channels", 1), instrument.mapper.inputs
    if wanted > inputs:
        raise ValueError(
            f"the classifier takes {wanted} inputs, and the mapping has {inputs}. Start one with "
            f"new(inputs={wanted})"
        )
    between_ticks(borrow, "in_time.records").checked(family, record)


def attach(
    family: str, record: "dict[str, Any]", ranges: "list[list[float]]", slot: str | None
) -> str | None:
    """Gives the playing song other gestures or phrases, and any of its inputs that has no range
    that of `ranges`. With a `slot`, it is saved there. Gives the copy made of unsaved work."""
    instrument = session.instrument()

    def change() -> str | None:
        company, store = instrument.company(), instrument.store
        rescued = store.rescue() if family in store.mapper.metadata else None
        company.stop_teaching(family)
        try:
            before = company.record(family)  # for its settings
        except ValueError:
            before = {}
        company.keep(family, dict(before, **record))
        unset = [n for n in range(len(ranges)) if tuple(store.rig.ranges[n]) == (0, 1)]
        if unset:
            store.edit("set_ranges", {n + 1: ranges[n] for n in unset})
        if slot is not None:
            store.save(slot, True)
        return rescued

    try:
        return between_ticks(change)
    finally:
        between_ticks(instrument.wake)
