"""What an operation says, as the page shows it."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from memlnaut_tools.audience import Advance, Tone
from memlnaut_tools.studio.uploads import Uploads

# The commands' options that the page has a field for, under the same name.
_FIELD = re.compile(
    r"(?<!\S)--(inputs|outputs|label|take|sheet|model|hidden|epochs|validation|optimizer|rate"
    r"|batch-size|seed|slot|only)\b"
)
_MOST_POINTS = 400


class Transcript:
    """An Audience. `on_change` is called after each addition."""

    def __init__(self, uploads: Uploads, on_change: Callable[[], object] = lambda: None) -> None:
        self._uploads, self._on_change = uploads, on_change
        self.lines: list[dict[str, Any]] = []
        self.stage: dict[str, Any] | None = None
        self.curve: list[list[float]] = []
        self._points, self._stride = 0, 1

    def reworded(self, text: str) -> str:
        text = _FIELD.sub(lambda found: f"“{found[1].replace('-', ' ').capitalize()}”", text)
        return self._uploads.without_folders(text)

    def say(self, text: str, tone: Tone) -> None:
        if tone != "terminal":
            self.lines = [*self.lines, {"text": self.reworded(text), "tone": tone}]
            self._on_change()

    def table(self, headings: list[str], rows: list[list[str]], of_numbers: bool) -> None:
        self.lines = [*self.lines, {"headings": headings, "rows": rows, "numbers": of_numbers}]
        self._on_change()

    @contextmanager
    def progress(self, title: str, total: int) -> Iterator[Advance]:
        def advance(amount: int, note: str = "", losses: Any = ()) -> None:
            done = amount + (self.stage["done"] if self.stage else 0)
            self.stage = {"title": title, "total": total, "done": done, "note": note}
            for point in losses:
                self._plot(list(point))
            self._on_change()

        advance(0)
        try:
            yield advance
        finally:
            self.stage = None
            self._on_change()

    def _plot(self, point: list[float]) -> None:
        if not self._points % self._stride:
            self.curve = [*self.curve, point]
        self._points += 1
        if len(self.curve) == _MOST_POINTS:
            self.curve, self._stride = self.curve[::2], 2 * self._stride
