"""Commands that play and teach."""

import time

from .. import session
from ..settings import whole_number
from .common import as_list, as_point, do

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from ..instrument import Instrument


def move(*position: "Any") -> None:
    """Inputs that are left out stay where they are."""
    given = _fractions(position)
    do(
        lambda instrument: instrument.inputs.move(
            given + list(instrument.mapper.position)[len(given) :]
        )
    )
    if not session.instrument().ticker.running:
        print("Nothing is sent until you type start()")


def outputs() -> list[float]:
    return do(lambda instrument: _rounded(instrument.mapper.output))


def likes() -> list[list[float]]:
    """The position of each like, oldest first."""

    def positions(instrument: "Instrument") -> list[list[float]]:
        mapper = instrument.mapper
        return [
            _rounded([mapper.like_level(index, axis) / 65535 for axis in range(mapper.inputs)])
            for index in range(mapper.like_count)
        ]

    return do(positions)


def like(*values: "Any") -> None:
    def teach(instrument: "Instrument") -> str:
        gestures, mapper = instrument.gestures, instrument.mapper
        gestures.like(_fractions(values) if values else None)
        said = f"like {mapper.like_count} of {mapper.capacity} is at {as_point(mapper.position)}"
        if gestures.displaced is not None:
            said += f"; the oldest, at {as_point(gestures.displaced)}, gave way"
        return said

    print(do(teach))


place = like


def jolt(ms: int = 300) -> None:
    whole_number("ms", ms, 1, 60_000)
    try:
        do(lambda instrument: instrument.gestures.jolt(True))
        time.sleep_ms(ms)
    finally:
        _gesture("jolt", False)


def __getattr__(name: str) -> "Any":
    """The commands that only pass something on. A function for each would take heap."""
    if name in ("dislike", "hold", "explore", "nudge", "cancel", "randomise", "undo"):
        return lambda: _gesture(name)
    if name in ("strength", "rate", "noise", "smoothing"):
        setting = {"strength": "dislike_strength", "rate": "learning_rate"}.get(name, name)
        return lambda value=None: _knob(setting, value)
    raise AttributeError(name)


def _gesture(name: str, *arguments: object) -> None:
    def make(instrument: "Instrument") -> bytes:
        getattr(instrument.gestures, name)(*arguments)
        instrument.mapper.tick(False)  # so that the next command sees the new sound
        return instrument.gestures.last

    print(do(make).decode())


def _knob(name: str, value: float | None) -> float | None:
    if value is None:
        return getattr(session.instrument().mapper, name)
    return do(lambda instrument: setattr(instrument.mapper, name, value))


def _fractions(given: "Sequence[Any]") -> list[float]:
    """The mapper would clamp these, and so take MIDI's 64 for full scale."""
    try:
        values = list(as_list(given))
        if values and 0 <= min(values) and max(values) <= 1:
            return values
    except TypeError:
        pass
    raise ValueError("Give numbers from 0 to 1")


def _rounded(values: "Sequence[float]") -> list[float]:
    return [round(value, 3) for value in values]
