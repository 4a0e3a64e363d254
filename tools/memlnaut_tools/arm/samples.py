"""Remembers what calls cost, so that most can run without being counted, which is slow."""

from collections import deque
from collections.abc import Hashable

_RECOUNT_EVERY = 512
_MOST_SAMPLES = 50_000
_ENOUGH_TO_TELL = 64


class Sample:
    """Calls of one kind. The first few are counted, and then ever fewer."""

    def __init__(self, recent: deque[int]) -> None:
        self.cycles = self._calls = 0
        self._recent = recent

    def is_due(self) -> bool:
        self._calls += 1
        return self._calls & (self._calls - 1) == 0 or self._calls % _RECOUNT_EVERY == 0

    def note(self, cycles: int) -> None:
        self.cycles = cycles
        self._recent.append(cycles)


class Samples:
    """Calls are of one kind if they have the same objects and the same numbers.

    A number such as the time is new at every call. So where new numbers have long made no
    difference to the cost, they count as one kind, until a recount finds otherwise.
    """

    def __init__(self) -> None:
        self._samples: dict[tuple[Hashable, Hashable], Sample] = {}
        self._recent: dict[Hashable, deque[int]] = {}

    def find(self, objects: Hashable, numbers: Hashable) -> Sample:
        if sample := self._samples.get((objects, numbers)):
            return sample
        if len(self._samples) > _MOST_SAMPLES:
            self._samples.clear()
            self._recent.clear()
        recent = self._recent.setdefault(objects, deque(maxlen=_ENOUGH_TO_TELL))
        if len(recent) == _ENOUGH_TO_TELL and max(recent) <= 1.02 * min(recent):
            numbers = None
        return self._samples.setdefault((objects, numbers), Sample(recent))
