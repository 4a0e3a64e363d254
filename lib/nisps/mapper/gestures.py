# The Mapper: what a player's gestures do. Each is heard at once, and the ticks do the learning.

from array import array

from ..kernels.words import clear
from ..network import Sequential
from ..optimisers import Optimizer
from . import saved
from .lesson import LEARNT
from .mapping import GAIN
from .pins import (
    AUDITION,
    FIELD,
    JOLTED,
    LEARNING,
    LESSON,
    LIKES,
    NUDGED,
    PINS,
    RANDOM,
    RANDOMISED,
    STRAYED,
)
from .player import Player
from .points import Point

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Sequence

    from ..network import MLP
    from ..packing import Reader


class Mapper(Player):
    KIND = "mapper"
    pack = saved.pack
    refill = saved.refill

    @staticmethod
    def from_network(net: "MLP", inputs: int | None = None, **options: "Any") -> "Mapper":
        """Plays a copy of `net` over 0..1 of its scaled units. With fewer `inputs` than it has,
        the rest are padded as in the C++ firmware. The options are those of Mapper."""
        from .networks import copy_of, substitute

        net = copy_of(net)
        if "outputs" in options or "hidden" in options:
            raise ValueError("outputs and hidden cannot be given: the network's shape fixes them")
        inputs = net.shape[0] if inputs is None else inputs
        substitute(net, inputs, 1 / GAIN, 0.5)
        return Mapper(inputs, centred=net, **options)

    def to_network(self) -> "MLP":
        """The network alone, without the pins, and with the source's scalings if it had any."""
        from .networks import copy_of, substitute

        self.mapping.net.metadata = self.metadata
        net = copy_of(self.mapping.net)
        substitute(net, self.mapping.inputs, GAIN, -GAIN / 2)
        return net

    def can_like(self) -> bool:
        """False if the memory is full, and there is no like here to replace."""
        pins = self.pins
        return pins.page[LIKES] < pins.capacity or pins.measure(self.playback.position) >= 0

    def like(self, output: "Sequence[float] | None" = None) -> None:
        """Likes `output`, or else what is heard, at the position."""
        if output is None:
            self.playback.catch_up()
            self.pins.sound.take(self.playback.heard.values)
        else:
            self.pins.sound.set(output)
        self._teach(self.playback.position, self.pins.measure(self.playback.position))
        if output is None and not self.pins.page[AUDITION]:
            self.playback.centre_noise()

    def add_like(
        self, position: "Sequence[float]", output: "Sequence[float]", replace: bool = True
    ) -> None:
        """As like, somewhere else. Without `replace`, a like in the same place stays too."""
        self.pins.spot.set(position)
        self.pins.sound.set(output)
        nearest = self.pins.measure(self.pins.spot)
        self._teach(self.pins.spot, nearest if replace else -1)

    def change_like(
        self,
        index: int,
        position: "Sequence[float] | None" = None,
        output: "Sequence[float] | None" = None,
    ) -> None:
        """Gives a like another position, sound or both, in one step of undo. It becomes the
        newest."""
        pins = self.pins
        was = pins.contents(pins.row_of_like(index))
        pins.spot.set(was[: pins.inputs] if position is None else position)
        pins.sound.set(was[pins.inputs :] if output is None else output)
        pins.measure(pins.spot)
        if position is not None and pins.is_place_of_another(index):
            raise ValueError("another like is there already")
        self._teach(pins.spot, index)

    def remove_like(self, index: int) -> None:
        """The network keeps what it has learnt from it, until `relearn`."""
        self.pins.row_of_like(index)
        self._leave_off()
        self._remember(False)
        self.corrections.outdate()
        self.pins.delist(index)
        if self.pins.page[LESSON] == LEARNING:
            self.lesson.begin_with_all()

    def dislike(self) -> None:
        if self.playback.holding or self.playback.designing:
            self.release()
        elif self.pins.page[AUDITION]:
            self.explore()
        else:
            self.playback.catch_up()
            self._remember(False)
            self._push_away()
            if self.pins.page[STRAYED]:
                self.lesson.begin_with_all()

    def hold(self) -> None:
        """Freezes what is heard, until place, release or cancel."""
        self.playback.catch_up()
        self.playback.holding = True

    def place(self) -> None:
        """Likes the sound that is held or auditioned, here, on the real mapping."""
        self.like()

    def release(self) -> None:
        self.playback.let_go()

    def explore(self, latched: bool = False) -> None:
        """Auditions a random mapping, and again, another. Once `latched`, only cancel ends it."""
        self._audition()
        self.randomiser.randomise(self.mapping.draft)
        self.pins.page[AUDITION] = RANDOM
        if latched:
            self.latched = True

    def nudge(self) -> None:
        """As explore, with a small variation of the mapping that is playing."""
        self._audition()
        self.randomiser.nudge(self.mapping.draft)
        self.pins.page[AUDITION] = self.pins.page[AUDITION] or NUDGED

    def cancel(self) -> bool:
        """Ends holding, designing and exploring. False if there was none."""
        busy = self.playback.holding or self.playback.designing or self.pins.page[AUDITION] > 0
        self.release()
        if self.pins.page[AUDITION]:
            self._change(True)
            self.latched = False
            self.snapshots.drop_auditions()
            self.pins.page[AUDITION] = 0
        return busy

    def randomise(self) -> None:
        """The likes stay, and are pinned again at the next like or dislike."""
        if self.pins.page[AUDITION]:
            self.explore()
        else:
            self._remember(True)
            self._stray(RANDOMISED)
            self.randomiser.randomise(self.mapping.weights)

    def jolt(self, on: bool = True) -> None:
        """While on, the mapping drifts at random. A change of weights or likes also ends it."""
        if on and not self.randomiser.jolted:
            if self.pins.page[AUDITION]:
                self._audition()
            else:
                self.playback.catch_up()
                self._change(True)
                self.snapshots.take()
                self._stray(self.pins.page[STRAYED] or JOLTED)
                self.playback.glide()
                self.playback.play()
        self.randomiser.jolted = (self.randomiser.jolted or 1) if on else 0

    def relearn(self) -> None:
        """Drops the random field and the dislikes, and learns the likes alone."""
        from .networks import level_out

        mapping, page = self.mapping, self.pins.page
        if not page[LIKES]:
            raise ValueError("there are no likes to learn")
        self._leave_off()
        self._remember(True)
        self.randomiser.draw()
        level_out(mapping, mapping.scratch, self.pins)
        self._stray(RANDOMISED)
        mapping.copying.run(mapping.weights, mapping.scratch)
        page[PINS] = page[LIKES]
        self.lesson.state.moments.forget()
        self.lesson.begin_with_all(anchored=False)

    def forget(self) -> None:
        """Clears the likes and the dislikes, and leaves the network as it is."""
        self._leave_off()
        page = self.pins.page
        if page[PINS] or page[LESSON]:
            self._remember(True)
            page[LESSON] = page[LIKES] = page[PINS] = 0

    def undo(self) -> bool:
        """Takes back the last gesture, or the last audition. False if there is none."""
        stamp = self.snapshots.latest()
        if self.pins.page[AUDITION] and not stamp & 1 and not self.latched:
            return self.cancel()
        if stamp:
            self._change(True)
            if not stamp & 1:
                self.likes_revision = self.revision
                self.corrections.outdate()
            self.snapshots.go_back()
            if not stamp & 1 and self.pins.page[LESSON] == LEARNING:
                self.lesson.begin_with_all()
        return stamp > 0

    def start_over(self, seed: int) -> None:
        """Forgets all but the weights, undo included, as if it had just been built with `seed`."""
        self._change(True)
        self.cancel()
        self.likes_revision, self.replaced, self.latched = self.revision, 0, False
        self.randomiser.key[0] = seed
        clear(self.pins.page, len(self.pins.page))
        self.snapshots.forget()
        self.lesson.start_over(seed)
        self.playback.start_over(seed)
        self.corrections.start_over()

    @staticmethod
    def unpack(header: "dict[str, Any]", file: "Reader") -> "Mapper":
        net = Sequential.unpack(header["network"], file)
        if header["optimizer"]["keys"]:
            raise ValueError("a mapper's optimiser is saved without its moments")
        options = {name: header[name] for name in ("inputs", "seed", "batch_size", "undo_depth")}
        options["optimizer"] = Optimizer.unpack(header["optimizer"], file)
        capacity = header["capacity"]
        if 0 < capacity < file.least_capacity:
            capacity = file.least_capacity
        mapper = Mapper(capacity=capacity, centred=net, hurry=file.hurry, **options)
        saved.read_state(mapper, header, file)
        return mapper

    def _teach(self, position: Point, replaced: int) -> None:
        """The position has just been measured. `replaced` is a like's index, or -1."""
        if replaced < 0 and self.pins.page[LIKES] == self.pins.capacity:
            self._refuse_like()
        self._leave_off()
        self._remember(False)
        row = self._pin(position, self.pins.sound.values, True, replaced)
        if (
            self.corrections.error_at(row) >= LEARNT
            or self.pins.page[LESSON]
            or self.pins.page[STRAYED]
        ):
            self.lesson.begin_with_newest()

    def _refuse_like(self) -> None:
        raise ValueError(
            f"the memory is full, with {self.pins.capacity} likes: dislike one to make room"
        )

    def _push_away(self) -> None:
        playback = self.playback
        target = self.push.aim(self.pins, playback)
        self._pin(playback.position, target, False, self.pins.measure(playback.position))

    def _pin(self, position: Point, sound: array, is_like: bool, replaced: int) -> int:
        row = self.snapshots.free_row()
        self.corrections.outdate(row)
        self.pins.write(row, position, sound)
        self.pins.enlist(row, is_like, replaced)
        self.replaced = 0 if replaced < 0 else 1
        return row

    def _leave_off(self) -> None:
        if self.latched and self.pins.page[AUDITION]:
            self.release()
        else:
            self.cancel()

    def _audition(self) -> None:
        self.release()
        self._change(True)
        if self.pins.page[AUDITION]:
            self.snapshots.take(True)
        else:
            self.mapping.copying.run(self.mapping.draft, self.mapping.weights)

    def _stray(self, why: int) -> None:
        self.corrections.outdate()
        self.pins.page[FIELD] = self.revision
        self.pins.page[STRAYED] = why
        self.pins.page[LESSON] = 0

    def _remember(self, spoils_draft: bool) -> None:
        self._change(spoils_draft)
        self.likes_revision = self.revision
        self.snapshots.take()

    def _change(self, spoils_draft: bool) -> None:
        """Comes before anything that changes the weights or the pins outside a tick."""
        while self.unfinished:
            self.finish_some()
        self.touch()
        self.randomiser.jolted = self.playback.fading = 0
        self.lesson.interrupt(spoils_draft)
