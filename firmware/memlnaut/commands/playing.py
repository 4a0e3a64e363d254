"""Commands that play and teach."""

import time

from ..session import instrument
from ..settings import whole_number
from .common import as_list, as_point, change, say

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any


def move(*position: "Any") -> None:
    """Inputs that are left out stay where they are."""
    given = _fractions(position)
    instrument().inputs.move(given + list(instrument().mapper.position)[len(given) :])
    if not instrument().ticker.running:
        say("Nothing is sent until you type start()")


def outputs() -> list[float]:
    return [round(value, 3) for value in instrument().mapper.output]


def likes() -> list[list[float]]:
    """The position of each like, oldest first."""
    mapper = instrument().mapper
    return [
        [round(mapper.like_level(index, axis) / 65535, 3) for axis in range(mapper.inputs)]
        for index in range(mapper.like_count)
    ]


def like(*values: "Any") -> None:
    gestures, mapper = instrument().gestures, instrument().mapper
    gestures.like(_fractions(values) if values else None)
    said = f"like {mapper.like_count} of {mapper.capacity} is at {as_point(mapper.position)}"
    say(
        said + ("; it replaces the one there, which undo() brings back" if mapper.replaced else "")
    )


def dislike() -> None:
    likes = instrument().mapper.like_count
    instrument().gestures.dislike()
    _hear_gesture("; undo() brings it back" if instrument().mapper.like_count < likes else "")


def relearn() -> None:
    instrument().gestures.relearn()
    _hear_gesture()


def hold() -> None:
    instrument().gestures.hold()
    _hear_gesture()


def explore() -> None:
    instrument().gestures.explore()
    _hear_gesture()


def nudge() -> None:
    instrument().gestures.nudge()
    _hear_gesture()


def cancel() -> None:
    instrument().gestures.cancel()
    _hear_gesture()


def randomise() -> None:
    instrument().gestures.randomise()
    _hear_gesture()


def undo() -> None:
    instrument().gestures.undo()
    _hear_gesture()


def jolt(ms: int = 300) -> None:
    whole_number("ms", ms, 1, 60_000)
    try:
        change(instrument().gestures.jolt, True)
        time.sleep_ms(ms)
    finally:
        change(_end_jolt)


def _end_jolt() -> None:
    instrument().gestures.jolt(False)
    _hear_gesture()


def strength(value: float | None = None) -> float | None:
    return _knob("dislike_strength", value)


def rate(value: float | None = None) -> float | None:
    found = _knob("learning_rate", value)
    if value == 0:
        instrument().gestures.announce(b"paused")
        say("paused")
    return found


def noise(value: float | None = None) -> float | None:
    return _knob("noise", value)


def smoothing(value: float | None = None) -> float | None:
    return _knob("smoothing", value)


def _hear_gesture(note: str = "") -> None:
    instrument().mapper.tick(False)  # so that the next command sees the new sound
    say(instrument().gestures.last.decode() + note)


def _knob(name: str, value: float | None) -> float | None:
    if value is None:
        return getattr(instrument().mapper, name)
    setattr(instrument().mapper, name, value)
    return None


def _fractions(given: "Sequence[Any]") -> list[float]:
    """The mapper would clamp these, and so take MIDI's 64 for full scale."""
    try:
        values = list(as_list(given))
        if values and 0 <= min(values) and max(values) <= 1:
            return values
    except TypeError:
        pass
    raise ValueError("Give numbers from 0 to 1")
