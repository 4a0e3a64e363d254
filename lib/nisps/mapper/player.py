# The half of a Mapper that plays: its parts, the tick, the settings and what can be read.

from array import array

from micropython import const

from .. import checks, kernels
from ..kernels.words import zeros
from ..network import MLP, Sequential
from ..optimisers import Adam, Optimizer
from .corrections import ERROR_SCALE, Corrections
from .lesson import FINISHED, KNOB, MILLION, Lesson
from .mapping import MOST_INPUTS, WIDEST, Mapping
from .pins import AUDITION, FADING, FIELD, LESSON, LIKES, PINS, ROWS, STRAYED, Pins
from .playback import Playback
from .points import FULL, Point
from .push import Push
from .randomiser import Randomiser
from .snapshots import Snapshots

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterable, Sequence

_MOST_LIKES = const(256)
_LARGEST_BATCH = const(64)
_DEEPEST_UNDO = const(32)
BATCH = const(9)
RATE = 0.01
UNDO_DEPTH = const(8)
_CALLS_A_TICK = const(35)  # what all but its programs come to
_JOLT_LEG = const(128)  # ticks for which a jolt heads towards one random network


class Player:
    def __init__(
        self,
        inputs: int = 3,
        outputs: int = 8,
        seed: int = 1,
        hidden: "Sequence[int]" = (24, 24),
        optimizer: Optimizer | None = None,
        capacity: int = 64,
        batch_size: int | None = None,
        undo_depth: int = UNDO_DEPTH,
        centred: Sequential | None = None,
        hurry: bool = False,
    ) -> None:
        """`centred` is a network to take over, in the units that mapping.py gives it. In a
        `hurry`, it can play before it can be taught: see `finish_some`."""
        # The numbers are for reading. Nothing here trusts them, as they can be rebound.
        self.capacity = checks.whole("capacity", capacity, 1, _MOST_LIKES)
        checks.whole("undo_depth", undo_depth, 1, _DEEPEST_UNDO)
        rows = BATCH if batch_size is None else batch_size
        checks.whole("batch_size", rows, 3, _LARGEST_BATCH)
        if optimizer is None:
            optimizer = Adam(RATE)
        elif not isinstance(optimizer, Optimizer):
            raise ValueError(f"optimizer must be SGD, RMSProp or Adam, not {optimizer!r}")
        net = centred or MLP(*design(inputs, outputs, hidden), seed=None)
        self.mapping = mapping = Mapping(net, inputs)
        self.inputs, self.outputs, self.shape = inputs, mapping.outputs, net.shape
        self.metadata: dict[str, Any] = net.metadata
        self.revision = self.likes_revision = self.replaced = 0
        self.randomiser = Randomiser(mapping, seed)
        self.pins = pins = Pins(inputs, self.outputs, capacity, undo_depth)
        self.corrections = Corrections(mapping, pins)
        self.lesson = Lesson(mapping, pins, self.corrections, optimizer, rows, seed)
        self.push = Push(self.outputs, self.randomiser.key, mapping.evaluation)
        self.playback = playback = Playback(self.corrections, inputs, self.outputs, seed)
        self.snapshots = Snapshots(mapping, pins, undo_depth)
        # The snapshots are last, as they alone need no compiler and no room to work in.
        self.unfinished: list[Any] = [self.randomiser, self.lesson, self.push, playback]
        self.unfinished.append(self.snapshots)
        self._tick_cycles = 0
        if not centred:
            self.unfinished.pop(0).lay_out()
            self.randomiser.randomise(mapping.weights)
        while self.unfinished and not hurry:
            self.unfinished.pop(0).lay_out()
        self._page = pins.page
        self._overhead = _CALLS_A_TICK * kernels.backend().CALL_PRICE
        self.latched = False
        self.position, self.position_levels = playback.position.values, playback.position.levels
        self.output, self.output_levels = playback.heard.values, playback.heard.levels
        self.focused = bytearray(b"\1" * self.outputs)
        self._mask, self._spot = Point(self.outputs, "the mask"), Point(inputs, "the input")
        self._prediction, self._sums = zeros("f", self.outputs), zeros("f", self.outputs + 1)
        playback.position.set([0.5] * inputs)
        playback.play()

    def move(self, x: "Sequence[float]") -> None:
        self.playback.position.set(x)

    def move_levels(self, levels: "Sequence[int]") -> None:
        """As move, for ints from 0 to 65535."""
        try:
            if len(levels) == self.pins.inputs:
                return self.playback.position.set_levels(levels)
        except checks.NOT_NUMBERS:
            levels = ()
        self._refuse_levels(levels)

    def tick(self, learn: bool = True) -> bool:
        """5 ms go by. Whether `output` has changed since the last tick."""
        if self.randomiser.jolted:
            self._drift()
        elif learn and (self._page[LESSON] or self.corrections.stale or self.corrections.aged):
            self._learn()
        return self.playback.tick()

    def predict(self, x: "Sequence[float]") -> array:
        """The bare mapping. The result is the mapper's own array, which the next call reuses."""
        self._spot.set(x)
        self.corrections.renew_near(self._spot)
        if self.corrections.play(self._spot, self._prediction, self._sums):
            raise ValueError("the network overflows float32 at this input")
        return self._prediction

    def limit_tick(self, cycles: int) -> None:
        """Spreads each learning step over as many ticks as keep a tick under `cycles`."""
        self._tick_cycles = checks.whole("cycles", cycles, 10_000, 0x3FFFFFFF)
        if not self.unfinished:
            rest = self.playback.price() + self._overhead
            self.lesson.cycles = max(cycles - rest, cycles // 4)

    def finish_some(self, which: int = 0) -> None:
        """Lays out a part that is `unfinished`. Learning waits for all; a gesture does them."""
        if self.unfinished:
            self.unfinished[which].lay_out()
            del self.unfinished[which]
            if self._tick_cycles:
                self.limit_tick(self._tick_cycles)

    def set_output_level(self, index: int, level: int) -> None:
        """Holds one output at 0..65535, until a like keeps it or something lets go of it."""
        checks.whole("index", index, 0, self.pins.outputs - 1)
        playback = self.playback
        playback.design[index] = checks.whole("level", level, 0, FULL)
        playback.designing = True
        playback.heard.overlay(playback.design)

    def restore(
        self, rows: "Iterable[array]", likes: int, dislikes: int, strayed: int, unlearnt: bool
    ) -> None:
        """For a mapper that is being loaded, whose weights may have changed too. Each row is a
        position and a sound, as array('f'): first the dislikes, and then the likes."""
        pins, page = self.pins, self._page
        checks.whole("likes", likes, 0, pins.capacity)
        count = checks.whole("pins", likes + dislikes, likes, pins.room)
        self.touch()
        self.corrections.outdate()
        row = likes - 1
        for contents in rows:
            row = (row + 1) % count
            if pins.spot.take(contents) or pins.sound.take(memoryview(contents)[pins.inputs :]):
                raise ValueError("a like or a dislike has a NaN")
            pins.write(row, pins.spot, pins.sound.values)
            page[ROWS + row] = row
        page[LIKES], page[PINS], page[STRAYED], page[LESSON] = likes, count, strayed, 0
        if unlearnt:
            self.lesson.begin_with_all()
        self._survey()
        self.playback.catch_up()

    def focus(self, mask: "Sequence[float] | None") -> None:
        """Outputs whose mask is 0 stay where they are. None frees them all."""
        if mask is not None:
            self._mask.set(mask)
        self.playback.catch_up()
        self.touch()
        self.playback.masked = True
        for index in range(self.pins.outputs):
            live = 1 if mask is None or self._mask.levels[index] else 0
            self.playback.mask[index] = self.focused[index] = live
        self.playback.masked = not all(self.focused)

    @property
    def optimizer(self) -> Optimizer:
        return self.lesson.optimizer

    @property
    def learning(self) -> bool:
        page = self._page
        return page[LESSON] > 0 and not page[AUDITION] and self.lesson.progress[KNOB] > 0

    @property
    def paused(self) -> bool:
        """Whether the learning rate is 0."""
        return not self.lesson.progress[KNOB]

    @property
    def pinned(self) -> bool:
        """False while the likes are lifted."""
        return self.corrections.pinned()

    @property
    def holding(self) -> bool:
        return self.playback.holding

    @property
    def designing(self) -> bool:
        return self.playback.designing

    @property
    def exploring(self) -> bool:
        return self._page[AUDITION] > 0

    @property
    def jolting(self) -> bool:
        return self.randomiser.jolted > 0

    @property
    def loss_level(self) -> int:
        """`loss` in millionths, as the ticks last worked it out."""
        return self.corrections.mean_error() // (ERROR_SCALE // MILLION)

    @property
    def loss(self) -> float:
        """The mean squared error of the network alone, at the likes."""
        self._survey()
        return self.corrections.mean_error() / ERROR_SCALE

    @property
    def like_count(self) -> int:
        return self._page[LIKES]

    @property
    def dislike_count(self) -> int:
        return self._page[PINS] - self._page[LIKES]

    def like_level(self, index: int, axis: int) -> int:
        """One coordinate of a like, from 0 to 65535. The oldest has index 0."""
        index = self.pins.row_of_like(index)
        checks.whole("axis", axis, 0, self.pins.inputs - 1)
        return self.pins.spots[index * self.pins.inputs + axis]

    def like_levels(self) -> array:
        """Each like's levels and then each dislike's, at the start of an array that is reused."""
        return self.pins.list_spots()

    def likes(self) -> list[tuple[list[float], list[float]]]:
        """Each like's position and output, oldest first."""
        pins = self.pins
        rows = [list(pins.contents(row)) for row in pins.rows()[: self._page[LIKES]]]
        return [(row[: pins.inputs], row[pins.inputs :]) for row in rows]

    @property
    def dislike_strength(self) -> float:
        return self.push.strength / MILLION

    @dislike_strength.setter
    def dislike_strength(self, value: float) -> None:
        self.push.strength = self._setting("dislike_strength", value, 2)

    @property
    def learning_rate(self) -> float:
        return self.lesson.progress[KNOB] / MILLION

    @learning_rate.setter
    def learning_rate(self, value: float) -> None:
        self.lesson.progress[KNOB] = self._setting("learning_rate", value, 2)

    @property
    def noise(self) -> float:
        return self.playback.noise / MILLION

    @noise.setter
    def noise(self, value: float) -> None:
        self.playback.noise = self._setting("noise", value, 1)

    @property
    def smoothing(self) -> float:
        return self.playback.smoothing / MILLION

    @smoothing.setter
    def smoothing(self, value: float) -> None:
        self.playback.smoothing = self._setting("smoothing", value, 1)

    def set_dislike_level(self, level: int) -> None:
        self.push.strength = 2 * self._knob(level)

    def set_rate_level(self, level: int) -> None:
        self.lesson.progress[KNOB] = 2 * self._knob(level)

    def set_noise_level(self, level: int) -> None:
        self.playback.noise = self._knob(level)

    def set_smoothing_level(self, level: int) -> None:
        self.playback.smoothing = self._knob(level)

    def _setting(self, name: str, value: float, most: int) -> int:
        if not 0 <= checks.finite(name, value) <= most:
            raise ValueError(f"{name} must be from 0 to {most}, not {value!r}")
        self.touch()
        return round(value * MILLION)

    def _knob(self, level: int) -> int:
        """A knob's travel in millionths, by steps that all fit in a small int."""
        checks.whole("level", level, 0, FULL)
        self.touch()
        return (level + (level > 32768)) * 15625 >> 10

    def touch(self) -> None:
        """Comes before any change to what is saved, so that Ctrl-C cannot hide the change."""
        self.playback.stale[0] = 1
        self.revision = self.revision + 1 & 0x3FFFFFFF

    def _survey(self) -> None:
        while self.corrections.stale:
            self.corrections.spent = 0
            self.corrections.refresh()

    def _drift(self) -> None:
        self.touch()
        if self.randomiser.jolted == 1:
            self.randomiser.draw()
        elif self._page[AUDITION]:
            self.randomiser.drift(self.mapping.draft)
        else:
            self.corrections.outdate()
            self._page[FIELD] = self.revision
            self.randomiser.drift(self.mapping.weights)
        self.randomiser.jolted = self.randomiser.jolted % _JOLT_LEG + 1

    def _learn(self) -> None:
        if self.unfinished:
            return
        page, lesson, corrections = self._page, self.lesson, self.corrections
        corrections.spent = 0
        if corrections.aged:
            self.playback.map()
            self._settle_pins()
            return
        if corrections.stale:
            corrections.refresh()
        if corrections.spent:
            return
        if page[LESSON] == FADING:
            if not self.playback.fading:
                page[LESSON] = 0
        elif page[LESSON] and not page[AUDITION] and lesson.progress[KNOB]:
            if lesson.ready:
                self._play_draft()
            else:
                lesson.advance()

    def _play_draft(self) -> None:
        self.playback.map()
        self.touch()
        self.corrections.age()
        self.mapping.copying.run(self.mapping.weights, self.mapping.draft)
        self.playback.glide()
        if self.lesson.ready == FINISHED:
            self._page[LESSON] = FADING
        self.lesson.ready = 0

    def _settle_pins(self) -> None:
        # The mapping is played both before and after, and may first need its closest pins.
        self.corrections.refresh(self.lesson.allowance() - 3 * self.corrections.price())
        self.playback.glide()
        self.corrections.aged = self.corrections.stale

    def _refuse_levels(self, levels: "Sequence[int]") -> None:
        if levels:
            raise ValueError(f"the input must have {self.pins.inputs} values, not {len(levels)}")
        raise ValueError(f"levels must be a sequence of {self.pins.inputs} whole numbers")


def design(inputs: int, outputs: int, hidden: "Any") -> tuple[tuple[int, ...], tuple[str, ...]]:
    """The shape and the activations."""
    checks.whole("inputs", inputs, 1, MOST_INPUTS)
    checks.whole("outputs", outputs, 1, WIDEST)
    if not isinstance(hidden, (tuple, list)) or not hidden:
        raise ValueError(f"hidden must list the size of at least one layer, not {hidden!r}")
    for size in hidden:
        checks.whole("the size of a layer", size, 1, WIDEST)
    # A bounded last hidden layer keeps the outputs off their limits far from any like.
    activations = ("leaky_relu",) * (len(hidden) - 1) + ("tanh", "sigmoid")
    return (inputs,) + tuple(hidden) + (outputs,), activations
