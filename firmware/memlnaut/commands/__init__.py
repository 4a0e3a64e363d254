"""The commands at the prompt."""

from ..heap import Packed

with Packed():
    # Nested imports take much of the stack, so the deepest come first, one at a time.
    from nisps import Mapper  # noqa: F401

    from .. import session  # noqa: F401
    from .helping import help
    from .keeping import copies, delete, forget, load, new, save, slots
    from .playing import (
        cancel,
        dislike,
        explore,
        hold,
        jolt,
        like,
        likes,
        move,
        noise,
        nudge,
        outputs,
        place,
        randomise,
        rate,
        relearn,
        smoothing,
        strength,
        undo,
    )  # fmt: skip
    from .routing import focus, pedal, route, source
    from .running import selftest, start, status, stop

__all__ = (
    "move", "outputs", "likes", "like", "place", "dislike", "hold", "explore", "nudge", "cancel",
    "randomise", "undo", "jolt", "strength", "rate", "noise", "smoothing", "save", "load",
    "delete", "slots", "new", "forget", "route", "source", "pedal", "focus", "help", "status",
    "start", "stop", "selftest", "relearn", "copies",
)  # fmt: skip
