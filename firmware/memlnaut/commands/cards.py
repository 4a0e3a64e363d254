"""Commands for the SD card. Play goes on while they run."""

import board

from ..session import instrument
from ..ticker import between_ticks
from .common import say

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def card(model: str | None = None, slot: str | None = None, replace: bool = False) -> "Any":
    """Gives the C++ firmware's models that are on it, or makes one a slot and plays it."""
    jobs = _jobs()
    if model is None:
        return _run(jobs.list_models())
    return say(_run(jobs.load_model(instrument().store, model, slot, replace)))


def backup() -> None:
    say(_run(_jobs().back_up(instrument().store)))


def restore(number: int | None = None) -> None:
    say(_run(_jobs().restore(instrument().store, number)))


def _jobs() -> "Any":
    if not hasattr(board, "CARD"):
        raise ValueError("This board has no SD card socket")
    if instrument().gestures.job is not None:
        raise ValueError("A job from the screen has not ended yet")
    return between_ticks(__import__, "memlnaut.card.jobs", None, None, ("__name__",))


def _run(job: "Any") -> "Any":
    try:
        while True:
            next(job)
    except StopIteration as end:
        return end.value
    except OSError as error:
        instrument().notices.add(str(error))
        instrument().notices.unread.remove(str(error))  # the prompt is about to show it
        raise OSError(str(error))
    finally:
        job.close()
        between_ticks(instrument().wake)
