# The half of a Mapper that plays: its parts, the tick, the settings and what can be read.

from array import array

from micropython import const

from .. import checks, kernels
from ..kernels.program import Program
from ..kernels.views import Buffer
from ..kernels.words import zeros
from ..optimisers import Adam, Optimizer
from .field import Field
from .learner import ERROR_SCALE, KNOB, LOSS, Learner
from .memory import ASIDE, COUNT, ROWS, UNLEARNT, Memory
from .points import FULL, Point
from .voice import Voice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Sequence

_MOST_LIKES = const(256)
_LARGEST_BATCH = const(64)
_DEEPEST_UNDO = const(32)
_BATCH = const(9)
_RATE = 0.01
_MILLION = const(1_000_000)
_CALLS_A_TICK = const(22)  # what all but its programs come to
_JOLT_LEG = const(128)  # ticks for which a jolt heads towards one random network


class Player:
    def __init__(
        self,
        field: Field,
        optimizer: Optimizer | None,
        capacity: int,
        batch_size: int | None,
        undo_depth: int,
    ) -> None:
        # The public attributes are for reading. Nothing here trusts them, as they can be rebound.
        self.inputs = inputs = field.inputs
        self.outputs = field.outputs
        self.capacity = checks.whole("capacity", capacity, 1, _MOST_LIKES)
        checks.whole("undo_depth", undo_depth, 1, _DEEPEST_UNDO)
        rows = _BATCH if batch_size is None else batch_size
        checks.whole("batch_size", rows, 3, _LARGEST_BATCH)
        if optimizer is None:
            optimizer = Adam(_RATE)
        elif not isinstance(optimizer, Optimizer):
            raise ValueError(f"optimizer must be SGD, RMSProp or Adam, not {optimizer!r}")
        self.shape = field.shape
        self.metadata: dict[str, Any] = {}
        self.revision = 0
        self._overhead = _CALLS_A_TICK * kernels.backend().CALL_PRICE
        self._field = field
        self._memory = Memory(field, capacity, undo_depth)
        self._pages = self._memory.pages
        self._learner = Learner(field, self._memory, optimizer, rows)
        self._learner.work[KNOB] = self._strength = _MILLION
        self._voice = voice = Voice(field)
        self._unreported = False
        self._jolted = 0  # ticks into this leg of a jolt, from 1
        self.position, self.position_levels = voice.position.values, voice.position.levels
        self.output, self.output_levels = voice.heard.values, voice.heard.levels
        self.focused = bytearray(b"\1" * self.outputs)
        self._mask = Point(self.outputs, "the mask")
        self._spot = Point(inputs, "the input")
        self._prediction = zeros("f", self.outputs)
        self._levels, self._fractions = zeros("i", inputs), zeros("f", inputs)
        p, fractions = Program(), Buffer("fractions", self._fractions).whole()
        p.from_int(fractions, Buffer("levels", self._levels).whole())
        p.div(fractions, fractions, FULL)
        self._to_fractions = p.compile()
        voice.position.set([0.5] * inputs)

    def move(self, x: "Sequence[float]") -> None:
        voice = self._voice
        stale, voice.stale = voice.stale, True  # first, in case of Ctrl-C
        voice.stale = voice.position.set(x) > 0 or stale

    def move_levels(self, levels: "Sequence[int]") -> None:
        """As move, for ints from 0 to 65535."""
        inputs = self._field.inputs
        try:
            if len(levels) != inputs:
                raise ValueError(f"the input must have {inputs} values, not {len(levels)}")
            for axis in range(inputs):
                self._levels[axis] = min(max(levels[axis] | 0, 0), FULL)
        except (TypeError, LookupError):
            raise ValueError(f"levels must be a sequence of {inputs} whole numbers")
        self._to_fractions.run()
        voice = self._voice
        stale, voice.stale = voice.stale, True
        voice.stale = voice.position.take(self._fractions) > 0 or stale

    def tick(self, learn: bool = True) -> bool:
        """5 ms go by. Whether `output` has changed since the last tick."""
        if self._jolted:
            self._touch()
            if self._jolted == 1:
                self._field.draw()
            self._field.drift()
            self._jolted = self._jolted % _JOLT_LEG + 1
        elif learn and self.learning:
            stale = self._voice.stale
            self._touch()
            self._voice.stale = self._learner.advance() or stale
        changed, self._unreported = self._unreported, True
        changed = self._voice.play() or changed
        self._unreported = False
        return changed

    def predict(self, x: "Sequence[float]") -> array:
        """The bare mapping. The result is the mapper's own array, which the next call reuses."""
        self._spot.set(x)
        if not self._field.evaluate(self._spot.values, self._prediction):
            raise ValueError("the network overflows float32 at this input")
        return self._prediction

    def limit_tick(self, cycles: int) -> None:
        """Spreads each learning step over as many ticks as keep a tick under `cycles`."""
        checks.whole("cycles", cycles, 10_000, 0x3FFFFFFF)
        rest = self._voice.price() + self._overhead
        self._learner.cycles = max(cycles - rest, cycles // 4)

    def focus(self, mask: "Sequence[float] | None") -> None:
        """Outputs whose mask is 0 stay where they are. None frees them all."""
        if mask is not None:
            self._mask.set(mask)
        self._catch_up()
        self._touch()
        voice, live = self._voice, self._mask.levels
        voice.masked = True
        for index in range(len(live)):
            voice.mask[index] = self.focused[index] = 1 if mask is None or live[index] else 0
        voice.masked = not all(self.focused)

    @property
    def optimizer(self) -> Optimizer:
        return self._learner.optimizer

    @property
    def learning(self) -> bool:
        pages = self._pages
        return pages[UNLEARNT] > 0 and not pages[ASIDE] and self._learner.work[KNOB] > 0

    @property
    def holding(self) -> bool:
        return self._voice.holding

    @property
    def exploring(self) -> bool:
        return self._pages[ASIDE] > 0

    @property
    def jolting(self) -> bool:
        return self._jolted > 0

    @property
    def loss_level(self) -> int:
        """`loss` in millionths."""
        return self._learner.work[LOSS] // (ERROR_SCALE // _MILLION)

    @property
    def loss(self) -> float:
        """The mean squared error at the likes in the last learning step."""
        return self._learner.work[LOSS] / ERROR_SCALE

    @property
    def like_count(self) -> int:
        return self._pages[COUNT]

    def like_level(self, index: int, axis: int) -> int:
        """One coordinate of a like, from 0 to 65535. The oldest has index 0."""
        row = self._pages[ROWS + checks.whole("index", index, 0, self._pages[COUNT] - 1)]
        inputs = self._field.inputs
        return self._memory.spots[row * inputs + checks.whole("axis", axis, 0, inputs - 1)]

    def like_levels(self) -> array:
        """Every like's levels, oldest first, at the start of an array that is reused."""
        return self._memory.list_spots()

    def likes(self) -> list[tuple[list[float], list[float]]]:
        """Each like's position and output, oldest first."""
        table, width, inputs = self._memory.table, self._memory.width, self._field.inputs
        starts = [row * width for row in self._pages[ROWS : ROWS + self._pages[COUNT]]]
        return [
            (list(table[at : at + inputs]), list(table[at + inputs : at + width])) for at in starts
        ]

    @property
    def dislike_strength(self) -> float:
        return self._strength / _MILLION

    @dislike_strength.setter
    def dislike_strength(self, value: float) -> None:
        self._strength = self._setting("dislike_strength", value, 2)

    @property
    def learning_rate(self) -> float:
        return self._learner.work[KNOB] / _MILLION

    @learning_rate.setter
    def learning_rate(self, value: float) -> None:
        self._learner.work[KNOB] = self._setting("learning_rate", value, 2)

    @property
    def noise(self) -> float:
        return self._voice.noise / _MILLION

    @noise.setter
    def noise(self, value: float) -> None:
        self._voice.noise = self._setting("noise", value, 1)

    @property
    def smoothing(self) -> float:
        return self._voice.smoothing / _MILLION

    @smoothing.setter
    def smoothing(self, value: float) -> None:
        self._voice.smoothing = self._setting("smoothing", value, 1)

    def set_dislike_level(self, level: int) -> None:
        self._strength = 2 * self._knob(level)

    def set_rate_level(self, level: int) -> None:
        self._learner.work[KNOB] = 2 * self._knob(level)

    def set_noise_level(self, level: int) -> None:
        self._voice.noise = self._knob(level)

    def set_smoothing_level(self, level: int) -> None:
        self._voice.smoothing = self._knob(level)

    def _setting(self, name: str, value: float, most: int) -> int:
        if not 0 <= checks.finite(name, value) <= most:
            raise ValueError(f"{name} must be from 0 to {most}, not {value!r}")
        self._touch()
        return round(value * _MILLION)

    def _knob(self, level: int) -> int:
        """A knob's travel in millionths, by steps that all fit in a small int."""
        checks.whole("level", level, 0, FULL)
        self._touch()
        return (level + (level > 32768)) * 15625 >> 10

    def _touch(self) -> None:
        """Comes before any change to what is saved, so that Ctrl-C cannot hide the change."""
        self._voice.stale = True
        self.revision = self.revision + 1 & 0x3FFFFFFF

    def _catch_up(self) -> None:
        """A gesture is about the sound here and now, even if no tick has played it yet."""
        if self._voice.stale:
            self._unreported = True
            self._voice.play()
