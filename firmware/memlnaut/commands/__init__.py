"""The commands at the prompt."""

from .helping import help
from .keeping import delete, forget, load, new, save, slots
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
    smoothing,
    strength,
    undo,
)
from .routing import focus, pedal, route, source
from .running import selftest, start, status, stop

__all__ = (
    "move", "outputs", "likes", "like", "place", "dislike", "hold", "explore", "nudge", "cancel",
    "randomise", "undo", "jolt", "strength", "rate", "noise", "smoothing", "save", "load",
    "delete", "slots", "new", "forget", "route", "source", "pedal", "focus", "help", "status",
    "start", "stop", "selftest",
)  # fmt: skip
