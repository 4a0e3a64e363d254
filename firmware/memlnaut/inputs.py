"""Moves the mapper from the chosen source, and listens to a MIDI foot controller."""

from array import array
from time import ticks_diff, ticks_ms

import board
from micropython import const
from nisps.kernels.words import copy

from .blame import Blame
from .controls import Pots
from .midi import open_uart, read_waiting
from .settings import SOURCES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from machine import UART

    from .gestures import Gestures
    from .midi_in import MidiParser
    from .slip import SlipDecoder
    from .store import Store

_SENSOR_BAUD = const(115_200)
_LEASE_MS = const(5_000)
_MIDI_BYTES = const(48)  # three ticks of the wire, and the most work in one


class Inputs:
    def __init__(self, store: "Store", gestures: "Gestures", midi: "UART | None") -> None:
        with Blame("JOYSTICK"):
            self.joystick = Pots(getattr(board, "JOYSTICK", ()))
        self._store = store
        self._gestures = gestures
        self._midi = midi
        self._midi_bytes = bytearray(_MIDI_BYTES)
        self._parser: MidiParser | None = None
        self._on_control: Callable[[int, int], None] = self._set_input
        self._sensor: tuple[UART, SlipDecoder] | None = None
        self._received = bytearray(256)  # from the sensor
        self._leased_at: Any = None  # ticks_ms, while a computer sets the inputs
        self._levels = array("i")
        self._axes = 0  # how many inputs the joystick moves
        self.moved = False

    def sources(self) -> list[str]:
        fitted = (self.joystick.count, self._midi, hasattr(board, "SENSOR"), True)
        return [source for source, part in zip(SOURCES, fitted) if part]

    def choose(self, source: object) -> None:
        if source not in self.sources():
            raise ValueError(f"The source must be one of {self.sources()}, not {source!r}")
        self._store.settings.source = str(source)
        self._take_up_source()

    def use_pedal(self, on: bool) -> None:
        self._store.settings.pedal = on
        self._listen_to_midi()

    def attach(self) -> None:
        """A new mapper starts from where the last one was, as far as they share inputs."""
        levels = array("i", self._store.mapper.position_levels)
        for axis in range(min(len(levels), len(self._levels))):
            levels[axis] = self._levels[axis]
        first = not self._levels
        self._axes = 0
        self._levels = levels
        self._axes = min(self.joystick.count, len(levels))
        if first:
            self._take_up_source()
        self._store.mapper.move_levels(levels)

    def move(self, position: "Sequence[float]") -> None:
        """Go to a typed position, which holds until the source next moves."""
        mapper = self._store.mapper
        mapper.move(position)
        for axis in range(mapper.inputs):
            self._levels[axis] = mapper.position_levels[axis]
        self.joystick.rest()
        self.moved = False
        mapper.tick(False)  # so that the next command sees the new sound

    def lease(self, renew_only: bool = False) -> None:
        """Ignore the joystick for a while: a computer is playing, and there may be none wired."""
        if not renew_only or self._leased_at is not None:
            self._leased_at = ticks_ms()

    def end_lease(self) -> None:
        self._leased_at = None

    def poll(self) -> None:
        if self._leased_at is not None:
            if abs(ticks_diff(ticks_ms(), self._leased_at)) > _LEASE_MS:
                self._leased_at = None
        elif self._store.settings.source == "joystick" and self.joystick.poll():
            self._read_joystick()
        if self._sensor:
            uart, decoder = self._sensor
            if decoder.feed(self._received, read_waiting(uart, self._received), self._levels):
                self.moved = True

    def poll_midi(self) -> None:
        """Even unheeded, the bytes are read, lest they go stale."""
        size = read_waiting(self._midi, self._midi_bytes) if self._midi else 0
        if size and self._parser is not None:
            size, at = self._parser.parse(size), 0
            while at < size:
                self._on_control(self._parser.changes[at], self._parser.changes[at + 1])
                at += 2

    def deliver(self) -> None:
        if self.moved:
            self._store.mapper.move_levels(self._levels)
            self.moved = False

    def close(self) -> None:
        sensor, self._sensor = self._sensor, None
        if sensor:
            sensor[0].deinit()

    def _take_up_source(self) -> None:
        self.close()
        self._listen_to_midi()
        source = self._store.settings.source
        if source == "joystick":
            self._read_joystick()
        elif source == "sensor" and hasattr(board, "SENSOR"):
            from .slip import SlipDecoder

            with Blame("SENSOR"):
                self._sensor = open_uart(board.SENSOR, _SENSOR_BAUD), SlipDecoder()

    def _listen_to_midi(self) -> None:
        settings, self._parser = self._store.settings, None
        if settings.source == "midi" or settings.pedal:
            from .midi_in import MidiParser, Pedal

            # As a source it overrides the pedal, which uses the same numbers.
            pedal = Pedal(self._gestures).control_change
            self._on_control = self._set_input if settings.source == "midi" else pedal
            self._parser = MidiParser(self._midi_bytes)

    def _read_joystick(self) -> None:
        copy(self._levels, 0, self.joystick.levels, 0, self._axes)
        self.moved = True

    def _set_input(self, controller: int, value: int) -> None:
        if 1 <= controller <= len(self._levels):
            self._levels[controller - 1] = value * 65535 // 127
            self.moved = True
