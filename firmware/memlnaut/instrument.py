"""Builds the parts that this board has, and says what a tick does with them."""

import board
import machine
from micropython import const

from .autosave import Autosave
from .budget import Budget
from .controls import Analogue, Switches
from .gestures import Gestures
from .inputs import Inputs
from .midi import MidiOut, open_uart
from .ticker import Ticker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nisps import Mapper

    from .encoder import Encoder
    from .notices import Notices
    from .screen import Screen
    from .store import Store

_MIDI_BAUD = const(31_250)
_PLAY_US = const(1_500)  # a first guess at a tick without learning


class Instrument:
    def __init__(self, store: "Store", notices: "Notices") -> None:
        self.notices = notices
        self.store = store
        self.gestures = Gestures(self.store, self.notices)
        self.switches = Switches(getattr(board, "SWITCHES", {}))
        self.knobs = [(name, Analogue(gpio)) for name, gpio in getattr(board, "KNOBS", {}).items()]
        self._led = machine.Pin(board.LED, machine.Pin.OUT) if hasattr(board, "LED") else None
        self.midi = open_uart(board.MIDI, _MIDI_BAUD) if hasattr(board, "MIDI") else None
        self._midi_out = MidiOut(self.midi, self.store.settings.routes) if self.midi else None
        self.inputs = Inputs(self.store, self.gestures, self.midi)
        self.encoder: Encoder | None = None
        if hasattr(board, "ENCODER"):
            from . import encoder

            self.encoder = encoder.Encoder(*board.ENCODER)
        self.screen: Screen | None = None
        if hasattr(board, "SCREEN"):
            try:
                from . import screen

                self.screen = screen.Screen(self)
            except Exception as error:
                self.notices.fault("the screen", error)
        self._autosave = Autosave(self.store, self.notices)
        self._generation = 0
        self._waited = 0  # while learning has no time, 1 and 2 by turns
        self._on_switch = self._switch  # binding a method allocates, so it is done once
        self._flash_visits = self.store.visits
        self.follow_mapper()

        self._budget = Budget(board.TICK_CYCLES // (machine.freq() // 1_000_000) + _PLAY_US)
        stages = [
            ("loading", self.follow_mapper),
            ("the panel", self._read_panel),
            ("the inputs", self.inputs.poll),
            ("the mapper", self._map),
            ("MIDI out", self._send),
            ("the screen", self._show),
            ("autosave", self._keep),
        ]
        self.ticker = Ticker(stages, self._budget, self.notices)

    @property
    def mapper(self) -> "Mapper":
        return self.store.mapper

    def follow_mapper(self) -> None:
        """Fit the other parts to a newly loaded mapper. If interrupted, the next tick does it."""
        try:
            self.store.recover()
        except MemoryError:
            self.ticker.stop()
            raise
        if self._generation != self.store.generation:
            self.inputs.attach()
            self.store.mapper.tick(False)
            if self.screen:
                self.screen.attach()
            self._generation = self.store.generation

    def start(self) -> None:
        if not self.ticker.running:
            self.switches.accept()
            if self._midi_out:
                self._midi_out.resend()
        self.ticker.start()

    def stop(self) -> None:
        self.ticker.stop()
        if self.store.mapper:
            self.store.mapper.jolt(False)
        if self._led:
            self._led.value(0)

    def close(self) -> None:
        """Stop, and take away the interrupts that would keep this object in memory."""
        self.stop()
        self.inputs.close()
        if self.encoder:
            self.encoder.close()

    def _read_panel(self) -> None:
        if self.encoder and self.screen:
            steps = self.encoder.take()
            if steps:
                self.screen.turn(steps)
        self.switches.poll(self._on_switch)
        for name, knob in self.knobs:
            if knob.poll():
                self.gestures.knob(name, knob.level)

    def _switch(self, name: str, pressed: bool) -> None:
        if name != "select":
            self.gestures.switch(name, pressed)
        elif pressed and self.screen:
            try:
                self.screen.select()
            except MemoryError:
                if not self.store.mapper:
                    machine.reset()  # a callback cannot ask for a soft one
                raise
            self.follow_mapper()

    def _map(self) -> None:
        mapper, spare = self.store.mapper, self._budget.spare
        # A moving joystick could take all the time, so play drops to 100 Hz while learning waits.
        self._waited = self._waited % 2 + 1 if not spare and mapper.learning else 0
        if self._waited == 2:
            return
        self.inputs.deliver()
        try:
            mapper.tick(spare)
        except Exception as error:
            self.notices.fault("the mapper", error)
            mapper.tick(False)  # if the fault is in learning, play can go on

    def _send(self) -> None:
        if self._midi_out:
            self._midi_out.send(self.store.mapper.output_levels)

    def _show(self) -> None:
        learning = self.store.mapper.learning
        if self._led:
            self._led.value(self.notices.age_ms() >> 9 & 1 if self.notices.banner else learning)
        if self.screen and self._waited != 2:
            self.screen.draw(self._budget.spare and not learning)

    def _keep(self) -> None:
        self._autosave.poll()
        if self._flash_visits != self.store.visits:
            self._flash_visits = self.store.visits
            self._budget.excuse()
