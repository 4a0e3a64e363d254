"""What the player does to the mapping, whether by panel, foot controller or typing."""

from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from .notices import Notices
    from .store import Store

_NO_AMOUNT = const(-1)


class Gestures:
    def __init__(self, store: "Store", notices: "Notices") -> None:
        self.last = b"ready"  # bytes, which the screen can show without allocating
        self.percent = _NO_AMOUNT  # how far the knob is turned, if the last gesture was one
        self.displaced: Sequence[float] | None = None  # the like that the last one pushed out
        self._store = store
        self._notices = notices

    def announce(self, what: bytes, percent: int = _NO_AMOUNT) -> None:
        self.last = what
        self.percent = percent

    def switch(self, name: str, pressed: bool) -> None:
        mapper = self._store.mapper
        if name == "jolt":
            self.jolt(pressed)
        elif not pressed:
            if mapper.holding:
                if name == "hold" or name == "latch":
                    self.like()
            elif name == "explore" and mapper.exploring:
                self.cancel()
        elif name == "like":
            self.like()
        elif name == "dislike":
            self.dislike()
        elif name == "randomise":
            self.randomise()
        elif name == "hold" or name == "latch":
            self.hold()
        elif name == "explore":
            self.explore()
        elif name == "undo":
            self.undo()
        elif name == "forget":
            self.forget_or_tell()

    def knob(self, name: str, level: int) -> None:
        mapper = self._store.mapper
        percent = (level * 100 + 32767) // 65535
        if name == "strength":
            mapper.set_dislike_level(level)
            self.announce(b"strength", percent)
        elif name == "rate":
            mapper.set_rate_level(level)
            self.announce(b"learning", percent)
        elif name == "noise":
            mapper.set_noise_level(level)
            self.announce(b"noise", percent)

    def like(self, values: "Sequence[float] | None" = None) -> None:
        """While a sound is held or being explored, this places it."""
        mapper = self._store.mapper
        placing = mapper.holding or mapper.exploring
        self.displaced = mapper.like(values)
        if self.displaced is not None:
            self.announce(b"liked, oldest out")
        else:
            self.announce(b"placed" if placing else b"liked")

    def dislike(self) -> None:
        holding = self._store.mapper.holding
        self._store.mapper.dislike()
        self._announce_unless_exploring(b"let go" if holding else b"disliked")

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
        self.announce(b"cancelled" if self._store.mapper.cancel() else b"nothing to cancel")

    def undo(self) -> None:
        if self._store.mapper.undo():
            self.announce(b"undone")
        else:
            self.announce(b"nothing to undo")

    def forget(self) -> str | None:
        """Returns the slot in which unsaved likes were kept first, if there were any."""
        store = self._store
        if not store.mapper.like_count:
            self.announce(b"nothing to forget")
            return None
        rescued = store.rescue()
        store.mapper.forget()
        store.mark_kept()
        self.announce(b"forgotten")
        return rescued

    def forget_or_tell(self) -> None:
        try:
            self.forget()
        except OSError as error:
            self._notices.add(f"Nothing was forgotten. {error}")

    def _announce_unless_exploring(self, what: bytes) -> None:
        self.announce(b"exploring" if self._store.mapper.exploring else what)
