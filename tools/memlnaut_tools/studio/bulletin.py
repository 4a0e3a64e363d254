"""What every tab is told, which is how they stay in step."""

import asyncio
import threading
from collections import deque
from typing import Any

_MOST_EVENTS = 512


class Reader:
    """One tab's unsent news. A slow tab skips to each topic's latest value, and holds up none."""

    def __init__(self, topics: dict[str, Any]) -> None:
        self._loop, self._is_due = asyncio.get_running_loop(), asyncio.Event()
        self._topics: dict[str, Any] = dict(topics)
        self._events: deque[dict[str, Any]] = deque(maxlen=_MOST_EVENTS)
        self.wants_midi = False
        self._is_due.set()

    def note(self, topic: str, value: Any) -> None:
        self._loop.call_soon_threadsafe(self._add, lambda: self._topics.update({topic: value}))

    def tell(self, event: dict[str, Any]) -> None:
        self._loop.call_soon_threadsafe(self._add, lambda: self._events.append(event))

    def _add(self, addition: Any) -> None:
        addition()
        self._is_due.set()

    async def next(self) -> dict[str, Any]:
        await self._is_due.wait()
        self._is_due.clear()
        news = {"topics": self._topics, "events": list(self._events)}
        self._topics = {}
        self._events.clear()
        return news


class Bulletin:
    """A topic keeps its value for tabs to come, and an event does not. Any thread may use it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._topics: dict[str, Any] = {}
        self.readers: tuple[Reader, ...] = ()

    def __getitem__(self, topic: str) -> Any:
        return self._topics.get(topic)

    def post(self, topic: str, value: Any) -> bool:
        """Whether that was news. The value must not be changed afterwards."""
        with self._lock:
            if is_news := self._topics.get(topic) != value:
                self._topics[topic] = value
                for reader in self.readers:
                    reader.note(topic, value)
        return is_news

    def tell(self, **event: Any) -> None:
        with self._lock:
            for reader in self.readers:
                if reader.wants_midi or "midi" not in event:
                    reader.tell(event)

    def subscribe(self) -> Reader:
        with self._lock:
            self.readers += (reader := Reader(self._topics),)
        return reader

    def unsubscribe(self, reader: Reader) -> None:
        with self._lock:
            self.readers = tuple(other for other in self.readers if other is not reader)
