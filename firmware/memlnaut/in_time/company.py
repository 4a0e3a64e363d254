"""Keeps the playing song's gestures and phrases company: a watcher for the one, an answerer for
the other, and what the player asks of them."""

import micropython
from micropython import const
from nisps.kernels.on_demand import fetch_compiler
from nisps.time import recogniser  # noqa: F401 (it has viper, so nothing borrowed may be first)

from .. import flash, parts
from ..heap import Borrowed, Packed, borrow
from ..outbox import COUNT
from . import records
from .workshop import FAMILIES, Workshop

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..budget import Budget
    from ..destinations import Destinations
    from ..gestures import Gestures
    from ..outbox import Port
    from ..store import Store

BEATS = const(8)  # of an answer


class Company:
    """`watcher` and `answerer` are None for a song that has no such record."""

    def __init__(
        self,
        store: "Store",
        gestures: "Gestures",
        destinations: "Destinations",
        budget: "Budget",
        nap: bytearray,
        workshop: Workshop,
    ) -> None:
        self._store, self._gestures, self._destinations = store, gestures, destinations
        self._budget, self._nap, self.workshop = budget, nap, workshop
        self.watcher: Any = None
        self.answerer: Any = None
        self._generation = -1

    def record(self, family: str) -> "dict[str, Any]":
        """The song's, or one to start from."""
        stored = self._store.mapper.metadata.get(family)
        if stored is not None:
            return records.checked(family, stored)
        usual = {"channels": self._store.mapper.inputs} if family == "gestures" else {}
        return dict(records.USUAL[family], **usual)

    def keep(self, family: str, record: "dict[str, Any] | None") -> None:
        """Plays another record, and saves it at once."""
        store = self._store
        if record is not None:
            record = records.checked(family, record)
        store.mark_unsaved()
        store.mapper.metadata.pop(family, None)
        if record is not None:
            store.mapper.metadata[family] = record
        self.follow()
        store.autosave()
        parts.sweep(store.mapper.metadata)

    def follow(self) -> None:
        """Comes after any change of the song, its rig or its records."""
        store = self._store
        is_booting = self._generation < 0 and store.generation == 1
        is_new, self._generation = self._generation != store.generation, store.generation
        if is_new:
            self.hush()
        for family in FAMILIES:
            if is_new:
                self.stop_teaching(family)
            try:
                self._follow(
                    family, family in store.mapper.metadata and self.record(family), is_new
                )
            except ValueError as error:
                self._follow(family, None, is_new)
                store.notices.add(f"This song's {family} cannot be played: {error}")
        for player in (self.watcher, self.answerer) if is_booting else ():
            for channel in player.channels() if player else ():
                player.voice.clear_channel(channel)

    def hush(self) -> None:
        """Ends every note now, for when no tick will."""
        if self.answerer is not None:
            self.answerer.stop()
        for _ in range(2):  # as a port that is full takes no end until it has been emptied
            for player in (self.watcher, self.answerer):
                if player is not None:
                    player.voice.end()
            if any([port.outbox.queue[COUNT] for port in self._destinations.all]):
                self._destinations.flush()

    def undo(self) -> bool:
        """While a gesture is being recorded, Undo is for its takes."""
        recorder = self.watcher and self.watcher.recorder
        if recorder and recorder.kept:
            recorder.waiting = -1
            return True
        return False

    def start_recording(self, name: str, takes: int) -> None:
        self.workshop.put_off()
        self.workshop.drop_models()
        fetch_compiler()
        with Borrowed(), Packed():
            from .recording import Recorder

            recorder = Recorder(self.record("gestures"), name, takes)
        self._follow("gestures", self.record("gestures"), False)
        self.watcher.recorder = recorder
        self._gestures.announce(b"recording")

    def stop_recording(self) -> None:
        if self.watcher is not None and self.watcher.recorder is not None:
            self.stop_teaching("gestures")
            is_alone = len(self.watcher.record["names"]) == 1
            self._gestures.announce(b"now another one" if is_alone else b"recorded")

    def stop_teaching(self, family: str) -> None:
        self.workshop.is_due = True
        if family == "gestures" and self.watcher is not None:
            self.watcher.recorder = None
        elif family == "phrases" and self.answerer is not None:
            self.answerer.is_listening = self.answerer.has_phrase = False

    def unlearn(self, family: str, name: str | None) -> str | None:
        """Gives the copy in which unsaved work was kept first, if there was any."""
        if name is not None and name not in self.record(family)["names"]:
            raise ValueError(f"There is no gesture {name!r}: gestures() lists them")
        rescued, record = self._store.rescue(), None
        self.stop_teaching(family)
        if name is not None:
            record = borrow("in_time.recording").without(self.record(family), name)
        self.keep(family, record if record and record["names"] else None)
        self._gestures.announce(b"unlearnt")
        return rescued

    def listen(self, on: bool) -> None:
        if on:
            self.workshop.put_off("phrases")
            self._follow("phrases", self.record("phrases"), False)
        answerer = self.answerer
        if answerer is not None and on != answerer.is_listening:
            answerer.has_phrase = answerer.has_phrase or not on and answerer.ear.is_open
            answerer.is_listening, answerer.ear.is_open = on, False
            self.workshop.is_due = True
            self._store.changes += 1  # for the screen's sake
            self._gestures.announce(b"listening" if on else b"not listening")

    def answer(self, beats: int = BEATS) -> None:
        """It stops listening, and first learns what it has heard."""
        if self.answerer is None or not self.answerer.has_heard():
            raise ValueError("This song has heard no phrases: listen(), and play it some")
        self.listen(False)
        self.workshop.try_again("phrases")
        self.answerer.wanted = beats

    def hear(self, port: "Port", at: int) -> None:
        if self.answerer is not None:
            self.answerer.hear(port, at)

    def poll(self) -> None:
        if self.watcher is not None:
            self._nap[0] = 0
            self.watcher.poll()
        if self.answerer is not None:
            self._nap[0] = 0
            self.answerer.poll()

    @micropython.native  # whose frame is on the stack: its handler would put it on the heap
    def work(self) -> None:
        try:
            self._start_answer()
            self._work()
        except (OSError, ValueError) as error:
            self._store.notices.add(flash.explain(error))

    def _start_answer(self) -> None:
        if self.watcher is not None and self.watcher.wants_answer:
            self.watcher.wants_answer = False
            self.answer()
        answerer = self.answerer
        if answerer is not None and answerer.wanted and not answerer.has_phrase:
            if answerer.model is not None:
                answerer.begin()
                self._gestures.announce(b"answering")
            elif self.workshop.is_settled():
                answerer.wanted = 0

    def _work(self) -> None:
        """It can halt play for a moment, so it waits while a note of ours sounds."""
        watcher, answerer = self.watcher, self.answerer
        if answerer is not None and answerer.left:
            return
        if watcher is not None and watcher.voice.sounding:
            return
        if answerer is not None and answerer.has_phrase:
            self._keep_phrase()
        elif watcher is None or watcher.recorder is None or self.workshop.loan is not None:
            self.workshop.work(self._budget.spare)
        elif watcher.recorder.waiting:
            self._keep_take()

    def _keep_take(self) -> None:
        watcher, recorder = self.watcher, self.watcher.recorder
        self._store.visits += 1
        if recorder.waiting < 0:
            recorder.waiting = 0
            return self.keep("gestures", recorder.without_take(watcher.record))
        record = recorder.with_take(watcher.record, watcher.strokes.levels, watcher.values)
        if record is not None:
            self._gestures.announce(f"take {recorder.kept} of {recorder.wanted}".encode())
            self.keep("gestures", record)
            if recorder.kept >= recorder.wanted:
                self.stop_recording()

    def _keep_phrase(self) -> None:
        self._store.visits += 1
        self.workshop.is_due = True
        if record := self.answerer.with_phrase():
            self._gestures.announce(b"heard")
            self.keep("phrases", record)

    def _follow(self, family: str, record: "Any", is_new: bool) -> None:
        player, store, ports = self.workshop.players[family], self._store, self._destinations.all
        if not record:
            if player is not None and player.is_taught():
                return
            if player is not None:
                self.hush()
            player = None
        elif record.get("channels", 0) > store.mapper.inputs:
            raise ValueError(f"they take {record['channels']} inputs")
        elif player is not None:
            player.follow(record)
        elif family == "gestures":
            from .watcher import Watcher

            player = Watcher(record, store, self._gestures, ports)
        else:
            from .answerer import Answerer

            player = Answerer(record, store, ports)
        self.workshop.follow(family, player, is_new)
        self.watcher, self.answerer = [self.workshop.players[name] for name in FAMILIES]
