"""Keeps the bulletin true to the board, and asks the board only for what has changed."""

import re
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from memlnaut_tools.formats.examples import numbered
from memlnaut_tools.link.connection import BoardError
from memlnaut_tools.operations import peeking, songs
from memlnaut_tools.operations.instrument import FULL_LEVEL, Instrument
from memlnaut_tools.shim import firmware
from memlnaut_tools.studio.bulletin import Bulletin
from memlnaut_tools.studio.picture import Picture

KNOBS = ("dislike_strength", "learning_rate", "noise", "smoothing")
_LEVELS_AT_ONCE = 96
_MOST_NOTICES = 20
_MOST_LOSSES, _LOSS_SECONDS = 240, 0.1
_REFUSAL = re.compile(r"The board refused \w+: ")


class Glance(NamedTuple):
    """What the firmware's `viewing.glance` gives."""

    states: list[str]
    last: str
    loss: int  # in millionths
    knobs: list[float]
    dislikes: int
    revision: int
    generation: int
    slots_revision: int
    slot: str | None
    unsaved: bool
    takes: str | None
    recording: list[Any] | None  # the name, the takes so far, and the takes wanted
    recognises: bool
    is_preparing: bool


def add_notice(bulletin: Bulletin, text: str) -> None:
    bulletin.post("notices", [*(bulletin["notices"] or []), text][-_MOST_NOTICES:])
    bulletin.tell(warning=text)


def _updated(state: dict[str, Any], peek: peeking.Peek) -> dict[str, Any]:
    glance = Glance(*state["glance"])
    return state | {
        "glance": glance._replace(loss=peek.loss, knobs=peek.knobs, revision=peek.revision),
        "learning": peek.learning,
        "position": peek.position,
        "outputs": peek.outputs,
        "midi": peek.midi.hex(),
        "recognised": [],
        "news": [],
    }


class Mirror:
    """It lasts for one connection."""

    def __init__(self, board: Instrument, bulletin: Bulletin) -> None:
        self._board, self._bulletin = board, bulletin
        self.picture = Picture(bulletin)
        self._fetched: dict[str, object] = {}  # for each topic, the version of it that is up
        self._edition = self._slots_revision = 0
        self._state: dict[str, Any] | None = None  # of the last exchange, unless there is news
        self._listed: int | None = None
        self._plotted_at = 0.0

    def outdate(self, with_songs: bool = True) -> None:
        """After a task, which may have restarted the board and so the counts that it keeps."""
        self._edition, self._state = self._edition + 1, None
        if with_songs:
            self._listed = None

    def exchange(self, actions: list[list[Any]], with_midi: bool) -> bool:
        """Does the actions, by a peek where that will do. Whether anything shown has changed."""
        has_changed, actions = False, list(actions)
        while state := self._state:
            action, sizes = (
                next(iter(actions), None),
                (len(state["position"]), len(state["outputs"])),
            )
            if action and not peeking.can_do(action, sizes[0]):
                break
            if not (found := peeking.peek(self._board.link, action, sizes, with_midi)):
                break
            has_changed |= self._follow(_updated(state, found))
            if not (actions := actions[1:]):
                return has_changed
        self._state = None
        for state in self._board.exchange(actions, with_midi, with_glance=True):
            has_changed |= self._follow(state)
        self._list_songs()
        self._state = state
        return has_changed

    def _follow(self, state: dict[str, Any]) -> bool:
        glance, bulletin = Glance(*state["glance"]), self._bulletin
        position = [level / FULL_LEVEL for level in state["position"]]
        seen = [glance.generation, state["gestures"]]
        live = {
            "position": position,
            "outputs": state["outputs"],
            "states": glance.states + ["learning"] * state["learning"],
            "last": glance.last,
            "knobs": dict(zip(KNOBS, glance.knobs, strict=True)),
            "slot": glance.slot,
            "unsaved": glance.unsaved,
            "recording": glance.recording,
            "recognises": glance.recognises,
            "preparing": glance.is_preparing,
        }
        has_changed = bulletin.post("live", live)
        self._pass_on(state)
        self._plot(glance.loss / 1e6 if state["likes"] else None, state["learning"])
        self._renew("song", (state["changes"], glance.generation, glance.takes), self._song)
        counts = state["likes"], glance.dislikes
        self._renew("likes", (seen, counts), lambda: self._likes(seen, len(position), *counts))
        self._slots_revision = glance.slots_revision
        self.picture.follow((self._edition, glance.generation, glance.revision), position)
        return has_changed

    def _list_songs(self) -> None:
        """If they have changed. This halts play for a moment, as a save does."""
        if self._listed != self._slots_revision:
            self._listed = self._slots_revision
            self._board.shed()
            try:
                self._bulletin.post("songs", self._songs())
            except BoardError as error:
                add_notice(self._bulletin, f"The songs cannot be listed. {error.message}")
            self._board.shed()

    def _pass_on(self, state: dict[str, Any]) -> None:
        if state["midi"]:
            self._bulletin.tell(midi=state["midi"])
        for _, name in state["recognised"]:
            self._bulletin.tell(recognised=name)
        for news in state["news"]:
            if refusal := _REFUSAL.match(news):
                reason = news[refusal.end() :]
                self._bulletin.tell(warning=reason[:1].upper() + reason[1:])
            else:
                add_notice(self._bulletin, news)

    def _plot(self, loss: float | None, is_learning: bool) -> None:
        """Time stands still in the plot while the loss does."""
        losses = self._bulletin["losses"] or []
        if loss is None:
            self._bulletin.post("losses", [])
        elif time.monotonic() > self._plotted_at + _LOSS_SECONDS:
            if is_learning or [loss] != losses[-1:]:
                self._plotted_at = time.monotonic()
                self._bulletin.post("losses", [*losses, loss][-_MOST_LOSSES:])

    def _renew(self, topic: str, version: object, fetch: Callable[[], Any]) -> None:
        if self._fetched.get(topic) != (self._edition, version):
            self._bulletin.post(topic, fetch())
            self._fetched[topic] = self._edition, version

    def _song(self) -> dict[str, Any]:
        song = self._board.link.call("viewing.song")
        rig, stored, (inputs, outputs) = song.pop("rig"), song.pop("names"), song.pop("sizes")
        for side, letter, count in (("inputs", "x", inputs), ("outputs", "y", outputs)):
            given = firmware("names").given(stored, side, count)
            song[side] = [a or b for a, b in zip(given, numbered(letter, count), strict=True)]
        return song | {
            "engine": firmware("names").engine(stored).get("name"),
            "source": rig["source"],
            "routes": [firmware("rigs").route_of(rig, index) for index in range(outputs)],
        }

    def _likes(self, seen: list[int], inputs: int, likes: int, dislikes: int) -> dict[str, Any]:
        levels, count = [], inputs * (likes + dislikes)
        for first in range(0, count, _LEVELS_AT_ONCE):
            wanted = min(_LEVELS_AT_ONCE, count - first)
            levels += self._board.link.call("viewing.spots", first, wanted)
        places = [
            [level / FULL_LEVEL for level in levels[at : at + inputs]]
            for at in range(0, len(levels), inputs)
        ]
        return {"seen": seen, "likes": places[:likes], "dislikes": places[likes:]}

    def _songs(self) -> dict[str, Any]:
        board, names = self._board, self._board.slots()
        try:
            stored = songs.set_list(board)
        except BoardError as error:
            if error.kind != "ValueError":
                raise
            add_notice(self._bulletin, f"The set list cannot be read: {error.detail}")
            stored = {"steps": names, "programs": {}}
        return songs.choices(board) | {
            "set": stored["steps"],
            "others": [name for name in names if name not in stored["steps"]],
            "copies": [name for name in board.slots("copies") if name not in stored["steps"]],
            "programs": list(stored["programs"].items()),
        }
