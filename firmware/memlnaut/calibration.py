"""Learns the inputs' ranges from a player who moves each from end to end.

The joystick's belongs to the instrument. A sensor's, or a computer's, belongs to the song.
"""

from time import ticks_diff, ticks_ms

from micropython import const

from .settings import whole_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from .gestures import Gestures
    from .inputs import Inputs
    from .store import Store

_LEAST_TRAVEL = const(16_384)
_MARGIN = const(100)  # of the travel, at either end, so that a worn joystick still gets there


class Calibration:
    """`only` lists the inputs to learn, from 1."""

    def __init__(
        self, store: "Store", inputs: "Inputs", only: "Sequence[int]" = (), fed: bool = False
    ) -> None:
        self._store, self._inputs = store, inputs
        self._of_joystick = store.rig.source == "joystick" and not fed
        if store.rig.source in ("midi", "typed") and not fed:
            raise ValueError(
                f"The source is {store.rig.source!r}, which has no range to learn. For OSC, send "
                "/memlnaut/calibrate to the bridge"
            )
        count = inputs.joystick.count if self._of_joystick else store.mapper.inputs
        self._axes = [whole_number("An input", n, 1, count) - 1 for n in only] or list(
            range(count) if fed else getattr(inputs.sensor, "axes", range(count))
        )
        self._ends = [[level, level] for level in inputs.joystick.levels]
        self._units = None if self._of_joystick else inputs.units()
        if self._units:
            self._units.forget_extremes()

    def watch(self) -> None:
        """For the joystick, it must be called every few milliseconds."""
        for ends, level in zip(self._ends, self._inputs.joystick.levels):
            ends[0], ends[1] = min(ends[0], level), max(ends[1], level)

    def finish(self) -> None:
        store, units = self._store, self._units
        if units is None:
            self._refuse([n for n in self._axes if self._travel(n) < _LEAST_TRAVEL])
            ends = store.settings.joystick + [[0, 65535]] * len(self._ends)
            for axis in self._axes:
                margin = self._travel(axis) // _MARGIN
                ends[axis] = [self._ends[axis][0] + margin, self._ends[axis][1] - margin]
            return store.set(joystick=ends[: len(self._ends)])
        if units is not self._inputs.units():
            raise ValueError("The song was changed meanwhile, so nothing was calibrated")
        self._refuse([axis for axis in self._axes if not units.most[axis] > units.least[axis]])
        store.edit("set_ranges", {n + 1: (units.least[n], units.most[n]) for n in self._axes})

    def _travel(self, axis: int) -> int:
        return self._ends[axis][1] - self._ends[axis][0]

    def _refuse(self, still: list[int]) -> None:
        if still:
            numbers = " and ".join([str(axis + 1) for axis in still])
            moved = [axis + 1 for axis in self._axes if axis not in still]
            advice = f" For the others alone: calibrate(only={moved})" if moved else ""
            raise ValueError(f"Nothing was calibrated: input {numbers} hardly moved.{advice}")


def from_the_screen(store: "Store", inputs: "Inputs", gestures: "Gestures") -> "Iterator[None]":
    calibration, began = Calibration(store, inputs), ticks_ms()
    while ticks_diff(ticks_ms(), began) < 10_000:
        gestures.announce(b"end to end", ticks_diff(ticks_ms(), began) // 100)
        calibration.watch()
        yield
    gestures.announce(b"not calibrated")
    calibration.finish()
    gestures.announce(b"calibrated")
