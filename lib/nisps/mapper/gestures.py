# The Mapper: what a player's gestures do. Each returns at once, and the ticks do the learning.

from array import array

from micropython import const

from .. import checks
from ..kernels.words import copy, zeros
from ..optimisers import Optimizer
from .field import MOST_INPUTS, WIDEST, Field
from .memory import COUNT, ROWS, STRAYED, UNLEARNT
from .player import Player
from .points import Point, gap
from .push import Push

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Sequence

    from ..network import MLP
    from ..storage import Reader

_SAME_SOUND = const(14 * 14)  # an output's share of the gap that counts as learnt


class Mapper(Player):
    KIND = "mapper"

    def __init__(
        self,
        inputs: int = 3,
        outputs: int = 8,
        seed: int = 1,
        hidden: "Sequence[int]" = (24, 24),
        optimizer: Optimizer | None = None,
        capacity: int = 64,
        batch_size: int | None = None,
        undo_depth: int = 8,
        _field: Field | None = None,
    ) -> None:
        field = _field or _random_field(inputs, outputs, hidden, seed)
        super().__init__(field, optimizer, capacity, batch_size, undo_depth)
        self.replaced = 0
        self.likes_revision = 0
        self._push = Push(self.outputs, field.key, field.evaluation)
        self._sound = Point(self.outputs, "the output")
        self._mapped = Point(self.outputs)
        self._gave_way = zeros("f", self.inputs)
        self._catch_up()

    @staticmethod
    def from_network(net: "MLP", inputs: int | None = None, **options: "Any") -> "Mapper":
        """Plays a copy of `net` over 0..1 of its scaled units. With fewer `inputs` than it has,
        the rest are padded as in the C++ firmware. The options are those of Mapper."""
        from .networks import from_network

        return from_network(net, inputs, options)

    def to_network(self) -> "MLP":
        """A plain network that predicts the same, with the source's scalings, if it had any."""
        from .networks import to_network

        return to_network(self)

    def like(self, output: "Sequence[float] | None" = None) -> array | None:
        """Likes `output`, or else what is heard, at the position. If the memory was full, it
        gives the position of the oldest like, which gave way."""
        if output is None:
            self._catch_up()
            self._sound.take(self._voice.heard.values)
        else:
            self._sound.set(output)
        return self._teach(self._voice.position)

    def add_like(self, position: "Sequence[float]", output: "Sequence[float]") -> array | None:
        """As like, somewhere else."""
        self._spot.set(position)
        self._sound.set(output)
        return self._teach(self._spot)

    def dislike(self) -> None:
        if self.holding:
            self.release()
        elif self.exploring:
            self.explore()
        else:
            self._catch_up()
            self._remember()
            voice, memory, push = self._voice, self._memory, self._push
            here, heard = voice.position, voice.heard.values
            self.replaced = memory.remove_near(here)
            near = push.aim(memory, here, voice.mapped, heard, voice.mask, self._strength)
            self._learner.learn_dislike(here, push.work, push.target_at, near)

    def hold(self) -> None:
        """Freezes what is heard, until place, release or cancel."""
        self._catch_up()
        self._voice.holding = True

    def place(self) -> array | None:
        """Likes the sound that is held or auditioned, here, on the real mapping."""
        return self.like()

    def release(self) -> None:
        self._voice.stale = True
        self._voice.holding = False

    def explore(self) -> None:
        """Sets the mapping aside, and auditions a random one. Again, another."""
        self._audition()
        self._field.randomise()

    def nudge(self) -> None:
        """As explore, with a small variation of the mapping that is playing."""
        self._audition()
        self._field.nudge()

    def cancel(self) -> bool:
        """Ends holding and exploring. False if there was neither."""
        busy = self.holding or self.exploring
        self.release()
        if self.exploring:
            self._change()
            self._memory.end_exploring()
        return busy

    def randomise(self) -> None:
        """The likes stay, and are learnt again at the next like or dislike."""
        self._stray()
        self._field.randomise()

    def jolt(self, on: bool = True) -> None:
        """While on, the mapping drifts at random. A change of weights or likes also ends it."""
        if not on:
            self._jolted = 0
        elif not self._jolted:
            self._stray()
            self._jolted = 1

    def forget(self) -> None:
        """Clears the likes, and leaves the mapping as it is."""
        self.cancel()
        if self._pages[COUNT] or self._pages[UNLEARNT]:
            self._remember()
            self._pages[UNLEARNT] = self._pages[COUNT] = 0

    def undo(self) -> bool:
        """Takes back the last gesture, or the last audition. False if there is none."""
        if not self._memory.can_undo():
            return False
        self._change()
        if self.exploring:  # the lesson that was set aside is untouched
            self._memory.undo()
        else:
            self._learner.drop_goals()
            self._memory.undo()
            self._learner.resume()
        return True

    def _teach(self, position: Point) -> array | None:
        self.cancel()
        self._remember()
        memory, pages = self._memory, self._pages
        oldest = pages[ROWS]
        replaced = memory.add(position, self._sound)
        self.replaced = max(replaced, 0)
        if pages[UNLEARNT] or pages[STRAYED] or not self._plays_already(position):
            self._learner.learn_like(position, self._sound)
        if replaced >= 0:
            return None
        copy(self._gave_way, 0, memory.table, oldest * memory.width, memory.inputs)
        return self._gave_way

    def _plays_already(self, position: Point) -> bool:
        mapped, outputs = self._mapped, self._field.outputs
        if not self._field.evaluate(position.values, mapped.values):
            return False
        mapped.take(mapped.values)
        return gap(mapped.levels, 0, self._sound.levels, 0, outputs) < _SAME_SOUND * outputs

    def _audition(self) -> None:
        self.release()
        self._change()
        self._memory.snapshot(not self.exploring)

    def _stray(self) -> None:
        self._remember()
        self._pages[STRAYED] = 1
        self._pages[UNLEARNT] = 0

    def _remember(self) -> None:
        self._change()
        self._memory.snapshot()

    def _change(self) -> None:
        """Comes before anything that changes the weights or the likes outside a tick."""
        self._touch()
        self.likes_revision = self.revision
        self._jolted = 0
        self._learner.interrupt()

    def _pack(self) -> "tuple[dict[str, Any], list[Any]]":
        from .saving import pack

        return pack(self)

    @staticmethod
    def _unpack(header: "dict[str, Any]", reader: "Reader") -> "Mapper":
        from .saving import unpack

        return unpack(header, reader)


def _random_field(inputs: int, outputs: int, hidden: "Any", seed: int) -> Field:
    checks.whole("inputs", inputs, 1, MOST_INPUTS)
    checks.whole("outputs", outputs, 1, WIDEST)
    if not isinstance(hidden, (tuple, list)) or not hidden:
        raise ValueError(f"hidden must list the size of at least one layer, not {hidden!r}")
    # A bounded last hidden layer keeps the outputs off their limits far from any like.
    activations = ("leaky_relu",) * (len(hidden) - 1) + ("tanh", "sigmoid")
    field = Field((inputs,) + tuple(hidden) + (outputs,), activations, inputs, seed)
    field.randomise()
    return field
