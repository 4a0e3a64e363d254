"""The commands at the prompt. Code takes heap, so only the group last used stays loaded."""

import sys

from ..heap import packed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = (
    "move", "outputs", "likes", "like", "place", "dislike", "hold", "explore", "nudge", "cancel",
    "randomise", "undo", "jolt", "strength", "rate", "noise", "smoothing", "save", "load",
    "delete", "slots", "new", "forget", "route", "source", "pedal", "focus", "help", "status",
    "start", "stop", "selftest",
)  # fmt: skip


class Command:
    def __init__(self, group: str, name: str) -> None:
        self._group = group
        self._name = name

    def __call__(self, *arguments: object, **options: object) -> "Any":
        if self._group not in globals():
            for group in ("playing", "keeping", "routing", "running", "checking", "helping"):
                globals().pop(group, None)
                sys.modules.pop(__name__ + "." + group, None)
            packed(__import__, __name__ + "." + self._group)
        try:
            return getattr(globals()[self._group], self._name)(*arguments, **options)
        except ValueError as error:
            raise ValueError(*error.args)  # a slip of the hand needs no page of traceback

    def __repr__(self) -> str:
        return f"Type {self._name}() to use it, or help() for all the commands."


move = Command("playing", "move")
outputs = Command("playing", "outputs")
likes = Command("playing", "likes")
like = Command("playing", "like")
place = Command("playing", "place")
dislike = Command("playing", "dislike")
hold = Command("playing", "hold")
explore = Command("playing", "explore")
nudge = Command("playing", "nudge")
cancel = Command("playing", "cancel")
randomise = Command("playing", "randomise")
undo = Command("playing", "undo")
jolt = Command("playing", "jolt")
strength = Command("playing", "strength")
rate = Command("playing", "rate")
noise = Command("playing", "noise")
smoothing = Command("playing", "smoothing")

save = Command("keeping", "save")
load = Command("keeping", "load")
delete = Command("keeping", "delete")
slots = Command("keeping", "slots")
new = Command("keeping", "new")
forget = Command("keeping", "forget")

route = Command("routing", "route")
source = Command("routing", "source")
pedal = Command("routing", "pedal")
focus = Command("routing", "focus")

help = Command("helping", "help")
status = Command("running", "status")
start = Command("running", "start")
stop = Command("running", "stop")

selftest = Command("checking", "selftest")
