"""Watches the inputs for a song's gestures, and does what each is a cue for."""

from time import ticks_diff, ticks_ms

from micropython import const
from nisps.kernels.on_demand import new_program
from nisps.kernels.views import BATCH, Buffer, View
from nisps.kernels.words import bound, copy, largest_at, zeros

from .records import cue_of
from .strokes import MOST_FRAMES, Strokes
from .voice import Voice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..gestures import Gestures
    from ..outbox import Port
    from ..store import Store

REMEMBERED = const(16)
_NOTE_MS = const(100)
_VELOCITY = const(100)
_LOOK_TICKS = const(4)  # between two looks at the position, for a classifier of single rows
_STEADY = const(3)  # looks for which its answer must hold


class Watcher:
    """`model` is a Recogniser, or the network of a dense classifier. While there is a
    `recorder`, that gets the takes instead.

    `seen` has the latest classes, and `count` how many there have been.
    """

    def __init__(
        self, record: "dict[str, Any]", store: "Store", gestures: "Gestures", ports: "list[Port]"
    ) -> None:
        self.record, self._store, self._gestures = record, store, gestures
        self.model: Any = None
        self.recorder: Any = None
        self.voice, self._played_at = Voice(ports, False), ticks_ms()
        self.seen, self.count = bytearray(REMEMBERED), 0
        self.wants_answer = False
        self._judging: Any = None
        self._wait = self._held = 0
        self._class = self._candidate = -1
        self._units: Any = None
        self.follow(record)

    def follow(self, record: "dict[str, Any]") -> None:
        """Comes after any change of the record or the rig."""
        channels, rig = record["channels"], self._store.rig
        self._cues = []
        for name in record["names"]:
            cue = cue_of(record, name, rig.stored["channel"])
            self._cues.append(
                (name.encode(), cue["note"], cue["channel"] - 1, cue["song"], cue["answer"])
            )
        units = rig.ranges[:channels] if record["own_units"] else [(0.0, 1.0)] * channels
        if (units, record["pause_ms"]) != self._units:
            self.strokes = Strokes(
                channels, record["pause_ms"], self._store.mapper.position_levels
            )
            self.values, self._row = zeros("f", MOST_FRAMES * channels), zeros("f", channels)
            self._converting = _compile_conversion(units)
            self._units = units, record["pause_ms"]
            self._show_values()
        self.record = record

    def names(self, since: int) -> list[str]:
        """Of the gestures that it has seen since its count was that."""
        known = self.record["names"]
        numbers = [
            self.seen[n % REMEMBERED]
            for n in range(max(since, self.count - REMEMBERED), self.count)
        ]
        return [known[number] for number in numbers if number < len(known)]

    def is_taught(self) -> bool:
        return self.recorder is not None

    def channels(self) -> set[int]:
        return {cue[2] for cue in self._cues if cue[1] is not None}

    def take_model(self, model: "Any", shape: tuple[int, int], judging: "Any") -> None:
        """A network's `judging` leaves a 1 in place of the logit of a class that it is sure of."""
        if shape != (self.record["channels"], len(self.record["names"])):
            raise ValueError("their model is of another size")
        self.model, self._judging, self._class = model, judging, -1
        self._show_values()

    def _show_values(self) -> None:
        """The first sight of an array allocates, so that is not left to the end of a gesture."""
        if self.model is not None and self._judging is None:
            self.model.resampler.resample(self.values, 2)

    def drop_model(self) -> None:
        self.model = self._judging = None

    def poll(self) -> None:
        self.voice.tick()
        if self.voice.sounding and ticks_diff(ticks_ms(), self._played_at) >= _NOTE_MS:
            self.voice.end()
        if self._judging is not None and self.model is not None:
            return self._look()
        count = self.strokes.poll(self._store.mapper.position_levels)
        if count:
            self._converting.set_rows(count)
            self._converting.run(self.strokes.levels, self.values)
            if self.recorder is not None:
                self.recorder.waiting = count
            elif self.model is not None:
                self._cue(self.model.recognise(self.values, count))

    def end_stroke(self) -> None:
        """For a finger that is lifted, and put down again before the pause is over."""
        if self.strokes.is_moving:
            self.strokes.poll(self._store.mapper.position_levels)
            self.strokes.cut_short()
            self.poll()

    def _look(self) -> None:
        self._wait -= 1
        if self._wait > 0:
            return
        self._wait = _LOOK_TICKS
        copy(self.strokes.levels, 0, self._store.mapper.position_levels, 0, len(self._row))
        self._converting.set_rows(1)
        self._converting.run(self.strokes.levels, self._row)
        self._settle_on(self.model.predict(self._row))

    def _settle_on(self, sure: "Any") -> None:
        self._judging.run(sure)
        best = largest_at(sure, len(self._cues))
        if not bound(sure, len(self._cues)) or best != self._candidate:
            self._candidate, self._held = best, 0
        elif self._held < _STEADY:
            self._held += 1
            if self._held == _STEADY and best != self._class:
                # Where the stick lies as a song starts is no cue.
                best, self._class = -1 if self._class < 0 else best, best
                self._cue(best)

    def _cue(self, number: int) -> None:
        if number < 0:
            return
        self.seen[self.count % REMEMBERED] = number
        self.count = self.count + 1 & 0xFFFFFFF
        cue = self._cues[number]
        self._gestures.announce(cue[0])
        if cue[1] is not None:
            self.voice.play(cue[2], cue[1], _VELOCITY)
            self._played_at = ticks_ms()
        if cue[3] is not None and cue[3] != self._store.settings.slot:
            self._gestures.load_song(cue[3])
        self.wants_answer = cue[4]


def _compile_conversion(ranges: "list[tuple[float, float]]") -> "Any":
    """From levels to the inputs' own units."""
    size = MOST_FRAMES * len(ranges)
    levels, values = [View(Buffer(name, size), 0, len(ranges), BATCH) for name in ("in", "out")]
    p = new_program(levels.buffer, values.buffer, most=MOST_FRAMES)
    p.from_int(values, levels)
    p.mul(values, values, p.constant([(high - low) / 65535 for low, high in ranges]))
    p.add(values, values, p.constant([low for low, _ in ranges]))
    return p.compile()
