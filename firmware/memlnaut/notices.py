"""What the player should know. A tick may not print, as it could land in raw-REPL traffic."""

from time import ticks_diff, ticks_ms

from micropython import const

_KEPT = const(8)


class Notices:
    def __init__(self) -> None:
        self.all: list[str] = []
        self.unread: list[str] = []
        self.banner = b""  # the newest, for the screen and the LED, until it has been seen
        self.faults = 0
        self._added_at = ticks_ms()
        self.error: Exception | None = None  # the newest unread fault, for its traceback
        self._known_faults: set[tuple[str, type]] = set()

    def add(self, text: str) -> None:
        for notices in (self.all, self.unread):
            if text not in notices:
                notices.append(text)
                del notices[:-_KEPT]
        self._added_at = ticks_ms()
        self.banner = text.encode()

    def age_ms(self) -> int:
        """How long the banner has been up."""
        return ticks_diff(ticks_ms(), self._added_at)

    def fault(self, part: str, error: Exception) -> None:
        """Report an exception once, although it may come again on every tick."""
        self.faults += 1
        kind = (part, type(error))
        if kind not in self._known_faults:
            self.add(f"Fault in {part}: {type(error).__name__}: {error}")
            self.error = error
            self._known_faults.add(kind)

    def take(self) -> list[str]:
        unread, self.unread, self.banner, self.error = self.unread, [], b"", None
        return unread
