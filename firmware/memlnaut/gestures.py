"""What the player does to the mapping, whether by panel, foot controller or typing."""

from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from .notices import Notices
    from .store import Store

_NO_AMOUNT = const(-1)
NO_PROGRAM = const(-1)


class Gestures:
    owner: "Any"  # the instrument, for the screen to reach what it makes only when needed

    def __init__(self, store: "Store", notices: "Notices") -> None:
        self.last = b"ready"  # bytes, which the screen can show without allocating
        self.percent = _NO_AMOUNT  # how far the knob is turned, if the last gesture was one
        # These use the flash, so they are left for errands.py, where the tick's stack is shallow.
        self.errand_is_due = self.forget_is_due = False
        self.wanted_program, self.wanted_steps = NO_PROGRAM, 0
        self.wanted_song = ""
        self.job: Iterator[None] | None = None  # a long one, of which each tick does a little
        self._explore_is_on = False  # the switch
        self._store = store
        self._notices = notices

    def announce(self, what: bytes, percent: int = _NO_AMOUNT) -> None:
        self.last = what
        self.percent = percent

    def switch(self, name: str, pressed: bool) -> None:
        mapper = self._store.mapper
        if self._store.settings.locked:
            self.announce(b"locked")
        elif name == "jolt":
            self.jolt(pressed)
        elif name == "explore":
            self.follow_explore(pressed)
        elif not pressed:
            if mapper.holding and (name == "hold" or name == "latch"):
                self._like_or_tell()
        elif name == "like":
            self._like_or_tell()
        elif name == "dislike":
            self.dislike()
        elif name == "randomise":
            self.randomise()
        elif name == "hold" or name == "latch":
            self.hold()
        elif name == "undo":
            self.undo()
        elif name == "forget":
            self.errand_is_due = self.forget_is_due = True
        elif name == "next" or name == "previous":
            self.step_songs(1 if name == "next" else -1)

    def load_song(self, name: str) -> None:
        self.wanted_song, self.errand_is_due = name, True

    def step_songs(self, steps: int) -> None:
        self.wanted_steps += steps
        self.errand_is_due = True

    def program_change(self, channel: int, program: int) -> None:
        if self._store.settings.song_channel and self._store.settings.song_channel != channel + 1:
            return
        if self._store.programs[program >> 3] >> (program & 7) & 1:
            self.wanted_program, self.wanted_steps, self.errand_is_due = program, 0, True
        else:
            self.announce(b"no such program")

    def begin(self, job: "Iterator[None]") -> None:
        if self.job is not None:
            raise ValueError("The last job from the screen has not ended yet")
        self.job, self.errand_is_due = job, True

    def follow_explore(self, on: bool) -> None:
        """The instrument explores for as long as the switch is on, whatever mapping it loads."""
        mapper = self._store.mapper
        on = self._explore_is_on = on and not self._store.settings.locked
        if on and not mapper.latched:
            mapper.explore(True)
            self.announce(b"exploring")
        elif mapper.latched and not on:
            if mapper.holding:  # the sound that is being carried can still be placed
                mapper.latched = False
            else:
                self.cancel()

    def knob(self, name: str, level: int) -> None:
        mapper = self._store.mapper
        percent = (level * 100 + 32767) // 65535
        if self._store.settings.locked:
            self.announce(b"locked")
        elif name == "strength":
            mapper.set_dislike_level(level)
            self.announce(b"strength", percent)
        elif name == "rate":
            mapper.set_rate_level(level)
            self.announce(b"paused" if mapper.paused else b"learning", percent)
        elif name == "noise":
            mapper.set_noise_level(level)
            self.announce(b"noise", percent)

    def like(self, values: "Sequence[float] | None" = None) -> None:
        """While a sound is held or being explored, this places it."""
        mapper = self._store.mapper
        placing = mapper.holding or mapper.exploring
        if values is None and self._store.rig.routes.stepped and mapper.can_like():
            self._store.rig.routes.centre_steps(mapper)
        mapper.like(values)
        self.announce(b"like replaced" if mapper.replaced else b"placed" if placing else b"liked")

    def dislike(self) -> None:
        mapper = self._store.mapper
        holding = mapper.holding or mapper.designing
        mapper.dislike()
        self._announce_unless_exploring(
            b"let go" if holding else b"like removed" if mapper.replaced else b"disliked"
        )

    def relearn(self) -> None:
        self._store.mapper.relearn()
        self.announce(b"relearning")

    def randomise(self) -> None:
        self._store.mapper.randomise()
        self._announce_unless_exploring(b"randomised")

    def jolt(self, on: bool) -> None:
        self._store.mapper.jolt(on)
        self.announce(b"jolting" if on else b"jolted")

    def hold(self) -> None:
        self._store.mapper.hold()
        self.announce(b"holding")

    def explore(self) -> None:
        self._store.mapper.explore()
        self.announce(b"exploring")

    def nudge(self) -> None:
        self._store.mapper.nudge()
        self.announce(b"nudged")

    def cancel(self) -> None:
        if self._explore_is_on:
            self._store.mapper.release()
            self.announce(b"Explore is on")
        else:
            self.announce(b"cancelled" if self._store.mapper.cancel() else b"nothing to cancel")

    def undo(self) -> None:
        if self._store.company is not None and self._store.company.undo():
            self.announce(b"take dropped")
        elif self._store.mapper.designing:
            self._store.mapper.release()
            self.announce(b"let go")
        elif self._store.mapper.undo():
            self.announce(b"undone")
        else:
            self.announce(b"nothing to undo")

    def forget(self) -> str | None:
        """Returns the copy in which unsaved likes were kept first, if there were any."""
        store = self._store
        if not store.mapper.like_count and not store.mapper.dislike_count:
            self.announce(b"nothing to forget")
            return None
        rescued = store.rescue()
        store.mapper.forget()
        store.mark_kept()
        self.announce(b"forgotten")
        return rescued

    def _like_or_tell(self) -> None:
        if self._store.mapper.can_like():
            self.like()
        else:
            self._store.mapper.release()
            self.announce(b"memory is full")

    def _announce_unless_exploring(self, what: bytes) -> None:
        self.announce(b"exploring" if self._store.mapper.exploring else what)
