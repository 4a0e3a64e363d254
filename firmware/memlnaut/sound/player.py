"""Core 0's side of the sound, in each tick: a destination whose wire is the shared page."""

from time import sleep_ms

from micropython import const
from nisps.kernels.words import clear, zeros

from .. import names
from ..heap import borrow
from ..outbox import COUNT, Port
from .keys import Keys
from .page import FAULTS, PLAYING, SIZE, STOP, VOLUME, WANTED, address_of, gather

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..routes import Routes

_HUSH_TICKS = const(200)
_FAULT_TICKS = const(100)
_LONGEST_FADE_MS = const(1_000)  # a PWM pin's takes half of that
_NOT_A_NUMBER = "The engine gave what is not a number, as by dividing by 0, and was started afresh"


class Player(Port):
    """starting.py gives it a `path` to the codec, and a program to play. It has no machine code of
    its own, which could not be let go."""

    IS_WIRE = IS_MIDI = False

    def __init__(self, store: "Any", ticker: "Any", kept: "list[Any]") -> None:
        """`kept` is what the last one's `close` gave, if there was one."""
        super().__init__(1)
        self._store, self._ticker = store, ticker
        self.page = zeros("i", SIZE)
        self.keys = Keys(self.page)
        self.path: Any = None
        self.knob: Any = None
        self.is_new = True  # so that it has no volume yet
        if kept:
            self.page[VOLUME], self.is_new, self.knob, self.keys.has_heard = kept
        self.cycles = self.heap_bytes = self.address = self._silence = self._faults = 0
        self._fixed: list[Any] = []  # these keep all that core 1 can reach from being collected
        self._changing: list[Any] = []
        self.built_for: Any = None
        self.parameters: list[str] = []
        self.outputs = b""  # the one that moves each, from 0

    def play(self, fixed: "list[Any]", changing: "list[Any]", cycles: int) -> None:
        self._fixed, self._changing, self._silence = fixed, changing, 0
        self.address, self.cycles = address_of(fixed[0]), cycles

    def release(self) -> None:
        """Fades out, and lets go of the program and all its memory."""
        self.address = self.cycles = self.heap_bytes = 0
        self.built_for, self.parameters, self.outputs = None, [], b""
        self._wait_for(0)
        self._fixed, self._changing = [], []

    def hush(self) -> None:
        """Fades out for a second, as a reset may be about to cut the sound off."""
        self._silence = _HUSH_TICKS
        self._wait_for(0)

    def close(self) -> tuple:
        self.release()
        self._wait_for(STOP)
        path, self.path = self.path, None
        if path:
            borrow("sound.path").close(path)
        return self.page[VOLUME], self.is_new, self.knob, self.keys.has_heard

    def follow(self, inputs: "Any") -> None:
        """Fits itself to the song, whose engine it has."""
        store, mapper = self._store, self._store.mapper
        titles = names.given(mapper.metadata, "outputs", mapper.outputs)
        for index, name in zip(self.outputs, self.parameters):
            if index < len(titles) and not titles[index] and name not in titles:
                titles[index] = name
                stored = names.to_store("outputs", titles)
                store.rig.names["outputs"] = mapper.metadata["outputs"] = stored
                store.changes += 1
        if self.cycles and self.built_for[1]:
            from .ear import Ear

            inputs.sensor = Ear(self.page, store.rig)
            inputs.units()

    def attach(self, routes: "Routes") -> None:
        """An engine takes the outputs as they are."""
        self._silence = 0

    def take(self, events: bytearray, at: int) -> None:
        if self.path is not None and not self.outbox.add(events, at >> 2):
            self.lost = True

    def receive(self) -> int:
        return 0

    def send(self) -> bool:
        page, levels = self.page, self._store.mapper.output_levels
        gather(page, levels, len(levels), self.outputs, len(self.outputs))
        while self.outbox.queue[COUNT]:
            self.outbox.take(self.events, 1)
            self.keys.hear(self.events)
        if self.lost:
            self.lost = False
            self.keys.end_notes()
        if self.knob is not None:
            self._follow_knob()
        if self._silence or page[FAULTS] != self._faults:
            self._keep_silent()
        page[WANTED] = self.address if self._ticker.running and not self._silence else 0
        return self._silence > 0  # or a board that is at rest would count fewer ticks

    def _follow_knob(self) -> None:
        """A volume that is under the knob's place catches up only as the knob is turned up."""
        before = self.knob.levels[0]
        if self.knob.poll():
            level = self.knob.levels[0]
            self.page[VOLUME] = min(level, self.page[VOLUME] + 2 * max(0, level - before))

    def _keep_silent(self) -> None:
        if not self._silence:
            self._silence = _FAULT_TICKS
            self._store.notices.add(_NOT_A_NUMBER)
        self._silence -= 1
        if not self._silence and self.page[FAULTS] != self._faults:
            self._faults = self.page[FAULTS]
            self.keys.forget_strikes()
            for memory in self._changing:
                clear(memory, len(memory))

    def _wait_for(self, state: int) -> None:
        self.page[WANTED] = state
        for _ in range(_LONGEST_FADE_MS if self.path else 0):
            sleep_ms(1)  # first, as core 1 may be taking up what was wanted before
            if self.page[PLAYING] == state:
                return sleep_ms(3)  # for what is in the ring
