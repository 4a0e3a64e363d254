"""Moves the mapper from the song's source."""

from array import array
from time import ticks_diff, ticks_ms

import board
import micropython
from micropython import const
from nisps.kernels.on_demand import fetch_compiler

from .blame import Blame
from .controls import Pots
from .heap import tidy
from .settings import SOURCES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from viper_types import ptr32

    from .notices import Notices
    from .store import Store
    from .units import Units

_LEASE_MS = const(5_000)

# The words of an axis's travel.
_LOW = const(0)
_SPAN = const(1)
_GAIN = const(2)
_FLIP = const(3)
_AXIS = const(4)


@micropython.viper
def _stretch(levels: ptr32, raw: ptr32, travel: ptr32, count: int) -> int:
    for axis in range(count):
        at = axis * _AXIS
        level = raw[axis] - travel[at + _LOW]
        level = 65535 if level >= travel[at + _SPAN] else level * travel[at + _GAIN] >> 12
        levels[axis] = (level if level > 0 else 0) ^ travel[at + _FLIP]
    return 0


class Inputs:
    def __init__(self, store: "Store", notices: "Notices") -> None:
        with Blame("JOYSTICK"):
            self.joystick = Pots(getattr(board, "JOYSTICK", ()))
        self._store, self._notices = store, notices
        self.sensor: Any = None  # a Sensor, or the sound's Ear
        self._units: Units | None = None
        self._leased_at: Any = None  # ticks_ms, while a computer sets the inputs
        self._levels = array("i")
        self._travel = array("i")
        self._axes = 0  # how many inputs the joystick moves
        self._source = ""
        self.moved = False

    def sources(self) -> list[str]:
        has_midi = hasattr(board, "MIDI") or self._store.settings.usb
        hears, stick = "data_in" in getattr(board, "AUDIO", ()), self.joystick.count
        fitted = (stick, has_midi, hasattr(board, "SENSOR"), True, hears, hears and stick)
        return [source for source, part in zip(SOURCES, fitted) if part]

    def attach(self) -> None:
        """A new mapper starts from where the last one was, as far as they share inputs."""
        store = self._store
        levels = array("i", store.mapper.position_levels)
        for axis in range(min(len(levels), len(self._levels))):
            levels[axis] = self._levels[axis]
        axes, travel = min(self.joystick.count, len(levels)), array("i")
        for axis in range(axes):
            ends = store.settings.joystick
            low, high = ends[axis] if axis < len(ends) else (0, 65535)
            gain = (65535 << 12) // (high - low)
            travel.extend(array("i", (low, high - low, gain, 65535 * store.rig.inverted[axis])))
        shared = min(len(travel), len(self._travel))
        is_new = store.rig.source != self._source or travel[:shared] != self._travel[:shared]
        self._axes, self._units = 0, None
        self._levels, self._travel = levels, travel
        self._axes = axes
        if self._source != "sensor":
            self.close()
        if is_new or axes > shared // _AXIS:
            self._take_up_source()
        if self.sensor is not None:
            self.units()
        store.mapper.move_levels(levels)

    def units(self) -> "Units":
        if self._units is None:
            from .units import Units

            fetch_compiler()
            self._units = Units(self._store.rig, self._levels, self._notices)
            tidy()
        return self._units

    def move(self, position: "Sequence[float]") -> None:
        """Go to a typed position, which holds until the source next moves."""
        self._store.mapper.move(position)
        self.keep_position()

    def keep_position(self) -> None:
        """The mapper has been moved."""
        mapper = self._store.mapper
        for axis in range(mapper.inputs):
            self._levels[axis] = mapper.position_levels[axis]
        self.joystick.rest()
        self.moved = False
        mapper.tick(False)  # so that the next command sees the new sound

    def feed(self, values: "Sequence[float]") -> None:
        """As move, for values in the inputs' own units."""
        self.units().take(values)
        self.moved = True
        self.deliver()
        self._store.mapper.tick(False)

    def point(self, across: int, up: int) -> None:
        """A finger sets the first two levels, which hold until the source next moves."""
        self._levels[0] = across
        if len(self._levels) > 1:
            self._levels[1] = up
        self.moved = True

    def control_change(self, controller: int, value: int) -> bool:
        """Whether it is an input's."""
        rig = self._store.rig
        if rig.source != "midi" or controller not in rig.controllers:
            return False
        controller = rig.controllers[controller]
        self._levels[controller] = value * 65535 // 127 ^ 65535 * rig.inverted[controller]
        self.moved = True
        return True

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
        elif self._source == "joystick" and self.joystick.poll():
            self._read_joystick()
        if self.sensor is not None and self.sensor.poll(self.units()):
            self.moved = True

    def deliver(self) -> None:
        if self.moved:
            self._store.mapper.move_levels(self._levels)
            self.moved = False

    def close(self) -> None:
        sensor, self.sensor = self.sensor, None
        if sensor:
            sensor.close()

    def _take_up_source(self) -> None:
        source = self._store.rig.source
        if source == "both":  # what listens is the sound's to set up
            source = "joystick"
        if source != "sensor":
            self.close()
        if source == "joystick":
            self.joystick.poll_afresh()
            self._read_joystick()
        elif source == "sensor" and self.sensor is None and hasattr(board, "SENSOR"):
            from .sensor import Sensor

            with Blame("SENSOR"):
                self.sensor = Sensor(board.SENSOR)
        self._source = source

    def _read_joystick(self) -> None:
        _stretch(self._levels, self.joystick.levels, self._travel, self._axes)
        self.moved = True
