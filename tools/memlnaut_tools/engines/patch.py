"""What an engine's `play(p)` is given: the parts that it can wire together. docs/sound.md has
each."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from ..constants import constants
from ..shim import firmware
from .graph import Graph, Signal, Table, Value, Words, either, is_fast, number, slow

page = SimpleNamespace(**constants("memlnaut/sound/page.py"))

RATE = 150_000_000 / 3072
BLOCK_MS = 1000 * page.FRAMES / RATE
CURVES = ("linear", "square", "exp")
DRONE_LEVEL, DRONE_MS = 0.4, 50
LONGEST_DELAY_MS = 2_000
LARGEST_TABLE = 2_048
_SETTLED = 4.6  # time constants, for 99% of the way


@dataclass(frozen=True)
class Note:
    voice: Words
    hz: Signal
    velocity: Signal


class Patch:
    rate = RATE

    def __init__(self) -> None:
        self.graph = Graph()
        self.parameters: list[str] = []
        self.voices = 0
        self._tables: dict[tuple, Table] = {}
        self._inputs: dict[str, Signal] = {}

    def parameter(
        self, name: str, low: float = 0, high: float = 1, curve: str = "linear", glide: float = 40
    ) -> Signal:
        count = len(self.parameters)
        firmware("names").check([*self.parameters, name or None], count)
        if count == page.MOST_LEVELS:
            raise ValueError(f"it has more than {page.MOST_LEVELS} parameters")
        if curve not in CURVES:
            raise ValueError(f"curve is one of {CURVES}, not {curve!r}")
        low, high = number("low", low), number("high", high)
        if curve == "exp":
            if min(low, high) <= 0:
                raise ValueError(f"{name!r} has an exp curve, so low and high must be above 0")
            low, high = math.log2(low), math.log2(high)
        self.parameters.append(name)
        terms = 1 - _share("glide", glide), low, high - low, curve == "square", 65535
        level = Words("page", 1, page.LEVELS + count)
        value = self.graph.add("parameter", False, level, terms, Words("state", 2))
        return self.exp2(value) if curve == "exp" else value

    def notes(self, count: int) -> list[Note]:
        if self.voices or type(count) is not int or not 1 <= count <= page.MOST_VOICES:
            raise ValueError(f"ask for notes once, and for 1 to {page.MOST_VOICES} of them")
        self.voices, notes, bend = count, [], self._read(page.BEND, 1 / (12 * 4096))
        for voice in range(page.VOICES, page.VOICES + count * page.VOICE, page.VOICE):
            hz = 440 * self.exp2(self._read(voice, 1 / 12) + bend)
            velocity = self._read(voice + page.VELOCITY, 1 / 127)
            notes.append(Note(Words("page", page.VOICE, voice), hz, velocity))
        return notes

    def note(self) -> Note:
        return self.notes(1)[0]

    def envelope(
        self, note: Note, attack: Value, decay: Value, sustain: Value, release: Value
    ) -> Signal:
        if not isinstance(note, Note):
            raise ValueError("an envelope's first argument is a note")
        shape = [slow("an envelope's shape", x) for x in (attack, decay, sustain, release)]
        terms = BLOCK_MS, 1 / 127, DRONE_LEVEL, DRONE_MS
        return self.graph.add("envelope", False, *shape, note.voice, terms, Words("state", 6))

    def input(self, side: str = "both") -> Signal:
        if side not in ("left", "right", "both"):
            raise ValueError(f"side is 'left', 'right' or 'both', not {side!r}")
        if side not in self._inputs:
            self._inputs[side] = self.graph.add("input", True, (side != "right", side != "left"))
        return self._inputs[side]

    def phase(self, hz: Value, latch: bool = False) -> Signal:
        if latch or not is_fast(hz):
            given = slow("a latched hz", hz), (1 / RATE, bool(latch)), Words("state", 2)
            return self.graph.add("steady phase", True, *given)
        return self.graph.add("phase", True, hz, 1 / RATE, Words("state"))

    def lfo(self, hz: Value) -> Signal:
        return self.graph.add("phase", False, slow("hz", hz), page.FRAMES / RATE, Words("state"))

    def sine(self, phase: Value, offset: Value = 0) -> Signal:
        return self.graph.combine("sine", phase, offset)

    def noise(self) -> Signal:
        return self.graph.add("noise", True, Words("state"))

    def hold(self, x: Value, phase: Signal) -> Signal:
        return self.graph.add("hold", is_fast(phase), either(x), either(phase), Words("state", 2))

    def table(
        self,
        x: Value,
        function: Callable[[float], float],
        low: float = 0,
        high: float = 1,
        size: int = 128,
    ) -> Signal:
        low, size = number("low", low), int(number("size", size, 1, LARGEST_TABLE))
        if not number("high", high) > low:
            raise ValueError("a table's high must be above its low")
        places = [low + (high - low) * min(at, size) / size for at in range(size + 2)]
        values = tuple(number("what a table holds", function(place)) for place in places)
        table = self._tables.setdefault(values, Table(values))
        terms = size / (high - low), low, 0, size
        return self.graph.add("table", is_fast(x), either(x), terms, table)

    def lowpass(self, x: Value, hz: Value, q: Value = 0.7071) -> Signal:
        return self._filter("lowpass", x, hz, q)

    def bandpass(self, x: Value, hz: Value, q: Value = 0.7071) -> Signal:
        return self._filter("bandpass", x, hz, q)

    def highpass(self, x: Value, hz: Value, q: Value = 0.7071) -> Signal:
        return self._filter("highpass", x, hz, q)

    def delay(
        self, x: Value, ms: Value, feedback: Value = 0, damping: Value = 0, longest: float = 0
    ) -> Signal:
        return self._line(x, ms, longest, (feedback, damping), False)

    def allpass(self, x: Value, ms: Value, feedback: Value, longest: float = 0) -> Signal:
        return self._line(x, ms, longest, (feedback, 0), True)

    def follow(self, x: Value, rise: float = 10, fall: float = 100) -> Signal:
        shares = _share("rise", rise), _share("fall", fall)
        return self.graph.add("follow", False, either(x), shares)

    def pitch(self, x: Signal) -> tuple[Signal, Signal]:
        """In Hz, which is 0 until there has been one; and the aperiodicity."""
        if not is_fast(x):
            raise ValueError("a pitch is found in a fast signal")
        second, sums = Words("state"), Words("state", 2 * page.LAGS + 8)
        hz = self.graph.add("pitch", False, self.lowpass(x, 2_500), RATE / 4, sums, second)
        # The last operand only keeps the pitch from being dropped as unread.
        return hz, self.graph.add("minimum", False, second, 1.0, hz)

    def tanh(self, x: Value) -> Signal:
        return self.graph.combine("tanh", x)

    def floor(self, x: Value) -> Signal:
        return self.graph.combine("floor", x)

    def exp2(self, x: Value) -> Signal:
        return self.graph.combine("exp2", x)

    def log2(self, x: Value) -> Signal:
        return self.graph.combine("log2", x)

    def minimum(self, x: Value, y: Value) -> Signal:
        return self.graph.combine("minimum", x, y)

    def maximum(self, x: Value, y: Value) -> Signal:
        return self.graph.combine("maximum", x, y)

    def above(self, x: Value, y: Value) -> Signal:
        return self.graph.combine("above", x, y)

    def _read(self, word: int, scale: float) -> Signal:
        return self.graph.add("read", False, Words("page", 1, word), scale)

    def _filter(self, name: str, x: Value, hz: Value, q: Value) -> Signal:
        given = self.graph.fast(x), slow("a filter's hz", hz), slow("q", q), math.pi / RATE
        return self.graph.add(name, True, *given, Words("state", 2))

    def _line(self, x: Value, ms: Value, longest: float, loop: tuple, is_allpass: bool) -> Signal:
        if isinstance(ms, Signal) and not longest:
            raise ValueError("a delay whose time moves needs longest=, in ms")
        longest = number("a delay's ms", longest or ms, 0, LONGEST_DELAY_MS)
        frames = max(1, math.ceil(longest * RATE / 1000))
        given = [self.graph.fast(x), self.graph.fast(ms), *(slow("feedback", y) for y in loop)]
        memory = Words("state", 2), Words("line", frames // 2 + 2)
        return self.graph.add("delay", True, *given, (RATE / 1000, frames, is_allpass), *memory)


def send_out(patch: Patch, sound: Any) -> None:
    """Takes what `play` gave."""
    sides = sound if isinstance(sound, tuple | list) else (sound, sound)
    if len(sides) != 2 or not all(isinstance(side, Signal) for side in sides):
        raise ValueError("play(p) must return a signal, or two for left and right")
    patch.graph.add("output", True, *map(patch.graph.fast, sides), into=Words("state", 2))


def tell(patch: Patch, index: int, x: Signal, most: float = 1) -> None:
    """Gives core 0 a slow signal, as that one of the page's FEATURES."""
    word = Words("page", 1, page.FEATURES + index)
    patch.graph.add("minimum", False, patch.maximum(x, 0), float(most), into=word)


def _share(what: str, ms: float) -> float:
    """Of the way that a block goes, to have settled in that time."""
    return 1 - math.exp(-_SETTLED * BLOCK_MS / max(0.1, number(what, ms, 0, 60_000)))
