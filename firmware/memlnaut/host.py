"""For the `memlnaut` command and other programs. Nothing prints, or interleaves with a tick."""

import gc

import board
from nisps import save

from . import flash, session
from .mappings import NoRoom
from .slots import COPIES, ManyNames, page
from .slots import names as slots
from .slots import path_of as slot_path
from .ticker import between_ticks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

__all__ = (
    "export", "info", "install", "move", "outputs", "pause", "release", "resume", "routes",
    "running", "save_work", "slot_path", "slots", "slots_after", "copies", "copies_after",
)  # fmt: skip


def slots_after(name: str) -> list[str]:
    return page(name)


def copies() -> list[str] | ManyNames:
    return slots(COPIES)


def copies_after(name: str) -> list[str]:
    return page(name, COPIES)


def running() -> bool:
    return session.current is not None and session.current.ticker.running


def save_work() -> None:
    """Autosave now if anything has changed. This must come before any soft reset."""
    if session.current:
        between_ticks(session.current.store.autosave)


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
    put_off = False
    try:
        rescued = between_ticks(instrument.store.install, path, name, replace)
    except NoRoom as refusal:
        if not or_at_boot:
            raise
        instrument.stop()
        instrument.store.put_off(name, path)
        put_off = True
        return {"rescued": refusal.rescued, "at_boot": True}
    finally:
        if not put_off:
            flash.remove(path)
            between_ticks(instrument.wake)
    instrument.gestures.announce(b"loaded")
    result = info()
    result["rescued"], result["replaced"] = rescued, instrument.store.replaced
    return result


def export(path: str) -> None:
    """Write the mapping that is playing to a file."""
    store = session.instrument().store
    between_ticks(lambda: save(path, store.mapper))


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
    """Channel, controller (None if muted), low and high, for each output."""
    store = session.instrument().store
    return [store.settings.routes.get(index) for index in range(store.mapper.outputs)]
