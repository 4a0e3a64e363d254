"""Thousands of seeded random gestures, checked against a plain list of earlier states."""

import random

import pytest
from mapper_helpers import small, state

GESTURES = 2000


class Performer:
    def __init__(self, seed, depth):
        self.draw = random.Random(seed)
        self.mapper = small(seed=seed, hidden=(4, 4), capacity=5, undo_depth=depth)
        self.history = []  # the state before each gesture that can be undone
        self.aside = None  # where in it the mapping set aside is
        self.owed = 0  # how many undos must work
        self.undone = self.cancelled = 0

    def values(self, count):
        return [self.draw.uniform(-0.2, 1.2) for _ in range(count)]

    def remember(self):
        self.history.append(state(self.mapper))
        self.owed = min(self.owed + 1, 4)

    def end_exploring(self):
        real = self.history[self.aside]
        del self.history[self.aside :]
        self.aside, self.owed = None, 0
        return real

    def move(self):
        self.mapper.move(self.values(2))

    def like(self):
        if not self.mapper.can_like():
            return self.dislike()
        self.history.append(state(self.mapper) if self.aside is None else self.end_exploring())
        self.owed = min(self.owed + 1, 4)
        self.mapper.like(self.draw.choice([None, self.values(6)]))

    def dislike(self):
        if not self.mapper.holding:
            self.remember()
        self.mapper.dislike()

    def hold(self):
        self.mapper.hold()

    def explore(self):
        if self.aside is None:
            self.aside = len(self.history)
        self.remember()
        self.draw.choice([self.mapper.explore, self.mapper.nudge])()

    def cancel(self):
        expected = state(self.mapper)
        if self.aside is not None:
            expected = self.end_exploring()
            self.cancelled += 1
        self.mapper.cancel()
        assert state(self.mapper) == expected

    def randomise(self):
        self.remember()
        self.mapper.randomise()

    def jolt(self):
        if not self.mapper.jolting:
            self.remember()
        self.mapper.jolt(not self.mapper.jolting)

    def forget(self):
        self.cancel()
        if self.mapper.like_count or self.mapper.dislike_count:
            self.remember()
            self.mapper.forget()
            assert self.mapper.likes() == []

    def undo(self):
        before = state(self.mapper)
        if not self.mapper.undo():
            assert not self.owed and self.aside is None and state(self.mapper) == before
            self.history.clear()
            return
        if self.aside is not None and not self.mapper.exploring:
            assert not self.owed or len(self.history) == self.aside + 1
            expected = self.end_exploring()
        else:
            expected = self.history.pop()
        assert state(self.mapper) == expected
        self.owed = max(self.owed - 1, 0)
        self.undone += 1

    def adjust(self):
        knob = self.draw.choice(["dislike", "rate", "noise", "smoothing"])
        getattr(self.mapper, f"set_{knob}_level")(self.draw.choice([0, 20000, 65535]))
        self.mapper.focus(self.draw.choice([None, [self.draw.random() < 0.7 for _ in range(6)]]))


@pytest.mark.parametrize("seed, depth", [(1, 8), (2, 4)])
def test_outputs_stay_in_range_and_undo_and_cancel_are_exact(seed, depth):
    performer = Performer(seed, depth)
    mapper = performer.mapper
    names = "dislike hold randomise jolt adjust".split() * 2 + ["explore", "cancel"] * 4
    for name in performer.draw.choices(
        names + ["move", "like", "undo"] * 6 + ["forget"], k=GESTURES
    ):
        getattr(performer, name)()
        assert mapper.exploring == (performer.aside is not None)
        for _ in range(performer.draw.randrange(3)):
            mapper.tick()
            assert all(0 <= value <= 1 for value in mapper.output)
    assert performer.undone > 200 and performer.cancelled > 20
