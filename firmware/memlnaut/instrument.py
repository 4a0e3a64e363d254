"""Builds the parts that this board has, and says what a tick does with them."""

import board
import machine
from micropython import const

from .autosave import Autosave
from .blame import Blame
from .budget import Budget
from .controls import Pots, Switches
from .destinations import Destinations
from .errands import Errands
from .gestures import Gestures
from .heap import IS_ROOMY, tidy
from .inputs import Inputs
from .midi_in import MidiIn
from .ticker import Ticker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from nisps import Mapper

    from .encoder import Encoder
    from .notices import Notices
    from .screen import Screen
    from .store import Store

_PLAY_US = const(1_500)  # a first guess at a tick without learning
_NAP = const(3)  # ticks that only watch the controls, after one in which nothing happened
_MOST_RECOVERIES = const(3)  # tries in a row to bring a dropped mapping back from the flash


class Instrument:
    """A tick tests `is None` and seldom stores here: see "Traps" in docs/architecture.md."""

    def __init__(self, store: "Store", notices: "Notices") -> None:
        self.notices = notices
        self.store = store
        self.gestures = Gestures(store, notices)
        self.switches = Switches(getattr(board, "SWITCHES", {}))
        knobs = getattr(board, "KNOBS", {})
        self.knob_names = list(knobs)
        with Blame("KNOBS"):
            self.knobs = Pots([knobs[name] for name in self.knob_names])
        self._led = machine.Pin(board.LED, machine.Pin.OUT) if hasattr(board, "LED") else None
        if hasattr(board, "CARD"):
            machine.Pin(board.CARD["cs"], machine.Pin.OUT, value=1)
        self.destinations = Destinations(store)
        self.inputs = Inputs(store, notices)
        self._nap = bytearray(1)  # how many are left
        self.midi_in = MidiIn(store, self.gestures, self.inputs, self.destinations.all, self._nap)
        self.encoder: Encoder | None = None
        if hasattr(board, "ENCODER"):
            from . import encoder

            self.encoder = encoder.Encoder(*board.ENCODER)
        self.screen: Screen | None = None
        if hasattr(board, "SCREEN"):
            try:
                from . import screen

                with Blame("SCREEN"):
                    self.screen = screen.Screen(store, notices, self.gestures, self.inputs)
            except Exception as error:
                notices.fault("the screen", error)
        self._autosave = Autosave(store, notices)
        self._errands = Errands(store, self.gestures)
        self._changes = self._recoveries = 0
        self._waited = 0  # while learning has no time, 1 and 2 by turns
        self._flash_visits = store.visits
        self._budget = Budget(board.TICK_CYCLES // (machine.freq() // 1_000_000) + _PLAY_US)
        stages: list[tuple[str, Callable[[], object]]] = [
            ("loading", self.follow_mapper),
            ("the panel", self._read_panel),
            ("the inputs", self.inputs.poll),
            ("MIDI in", self.midi_in.poll),
            ("the mapper", self._map),
            ("MIDI out", self._send),
            ("the screen", self._show),
            ("autosave", self._keep),
        ]
        self._stages = stages
        self.ticker = Ticker(stages, self._budget, notices)
        self.gestures.owner = self
        self.follow_mapper()

    @property
    def mapper(self) -> "Mapper":
        return self.store.mapper

    def follow_mapper(self) -> None:
        """Fit the other parts to a new mapper, rig or setting. If cut short, a tick does it."""
        if self.store.mapper is None:
            self._recoveries += 1
            if self._recoveries > _MOST_RECOVERIES:  # only a fresh heap has room for it
                machine.reset()
            self.store.recover()
            self._recoveries = 0
        if self._changes != self.store.changes:
            self._nap[0] = 0
            self.inputs.attach()
            self.midi_in.follow_settings(self.notices)
            self.destinations.attach()
            self.gestures.follow_explore(self.switches.is_on("explore"))
            self.store.mapper.tick(False)
            tidy()
            self._changes, metadata = self.store.changes, self.store.mapper.metadata
            if (
                self.store.company
                or IS_ROOMY
                and ("gestures" in metadata or "phrases" in metadata)
            ):
                self.company().follow()
            if hasattr(board, "AUDIO"):
                from .sound.following import follow

                follow(self)

    def company(self) -> "Any":
        """What watches for gestures and answers phrases. It takes no heap until it is needed."""
        if self.store.company is None:
            if not IS_ROOMY:
                raise ValueError("Gestures and phrases are for an RP2350: this heap is too small")
            from .in_time.joining import join, make_room

            make_room(self.store)
            self.store.recover()
            join(self, self._stages, self._nap)
            self.follow_mapper()
        return self.store.company

    def wake(self) -> None:
        """Comes before and after whatever acts between two ticks."""
        self._nap[0] = 0
        self.follow_mapper()
        if self.screen:
            self.screen.follow_store()
        if not self.ticker.running:
            self._autosave.catch_up()

    def start(self) -> None:
        self._nap[0] = 0
        if not self.ticker.running:
            self.switches.accept()
            if self.store.mapper:
                self.gestures.follow_explore(self.switches.is_on("explore"))
            self.destinations.attach()
        self.ticker.start()

    def stop(self) -> None:
        self.ticker.stop()
        if self.store.mapper:
            self.store.mapper.jolt(False)
        if self.midi_in.thru is not None:
            self.midi_in.thru.end_notes()
            self.destinations.flush()
        if self.store.company is not None:
            self.store.company.hush()
        if self.store.sound:
            self.store.sound.hush()
        if self._led:
            self._led.value(0)

    def lock(self, on: bool) -> None:
        """What the panel had begun is called off, as the panel could not end it."""
        if on:
            self.mapper.jolt(False)
            self.mapper.cancel()
        self.gestures.announce(b"locked" if on else b"unlocked")
        self.store.set(locked=on)

    def close(self) -> None:
        """Stop, and take away the interrupts that would keep this object in memory."""
        self.stop()
        self.inputs.close()
        if self.store.sound:
            self.store.sound.close()
        if self.encoder:
            self.encoder.close()

    def _read_panel(self) -> None:
        if self.screen is not None:
            self.screen.poll(0 if self.encoder is None else self.encoder.take())
            self.follow_mapper()
        while name := self.switches.next_change():
            if name != "select":
                self.gestures.switch(name, self.switches.pressed)
            elif self.switches.pressed and self.screen:
                self.screen.select()
                self.follow_mapper()
        if self.knob_names:
            self._read_knobs()

    def _read_knobs(self) -> None:
        moving, index = self.knobs.poll(), 0
        while moving >> index:
            if moving >> index & 1:
                self.gestures.knob(self.knob_names[index], self.knobs.levels[index])
            index += 1

    def _map(self) -> bool:
        """True ends the tick."""
        mapper = self.store.mapper
        if self._nap[0]:
            if self.inputs.moved or mapper.playback.stale[0] or self.gestures.errand_is_due:
                self._nap[0] = 0
            else:
                self._nap[0] -= 1
                return True
        # A moving joystick could take all the time, so play drops to 100 Hz while learning waits.
        if not self._budget.spare and mapper.learning:
            self._waited = self._waited % 2 + 1
            if self._waited == 2:
                return False
        elif self._waited:
            self._waited = 0
        self.inputs.deliver()
        try:
            if not mapper.tick(self._budget.spare) and self.screen is None:
                self._nap[0] = _NAP
        except Exception:
            mapper.tick(False)  # if the fault is in learning, play can go on
            raise
        return False

    def _send(self) -> None:
        if self.destinations.send():
            self._nap[0] = 0

    def _show(self) -> None:
        learning = self.store.mapper.learning
        if learning:
            self._nap[0] = 0
        if self._led:
            self._led(self.notices.age_ms() >> 9 & 1 if self.notices.banner else learning)
        if self.screen is not None and self._waited != 2:
            self.screen.draw(self._budget.spare and not learning)

    def _keep(self) -> None:
        if (
            self.gestures.errand_is_due
            or self.store.mapper.unfinished
            and not self._errands.is_lent()
        ):
            self._errands.run()
            self.follow_mapper()
        if self._autosave.is_due():
            self._autosave.save()
        if self._flash_visits != self.store.visits:
            self._flash_visits = self.store.visits
            self._budget.excuse()
