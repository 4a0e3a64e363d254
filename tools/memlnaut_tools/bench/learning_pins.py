"""The scenarios that hold the mapper to its likes. Each figure is the worst that a seed gives."""

from typing import Any

import numpy as np

from ..shim import library
from .learning_scenarios import (
    OUTPUTS,
    SECOND,
    Figures,
    Points,
    branch,
    field,
    like,
    sounds_at,
    wait,
)

COUNTS = (12, 64, 128)
APART = 0.05
BETWEEN_LIKES = SECOND // 10
AFTER_THE_LAST = SECOND // 20
MIDI_STEPS = 127
SAMPLES = 24  # along the way between two neighbours


def run(inputs: int, seed: int, counts: tuple[int, ...] = COUNTS) -> Figures:
    draw = np.random.default_rng(seed)
    places = _spread(draw, inputs, counts[-1] + 2)
    sounds = draw.random((len(places), OUTPUTS))
    spare, other = places[-2:]
    mapper, figures = library().Mapper(inputs, OUTPUTS, seed, capacity=128), {}
    for count in range(1, counts[-1] + 1):
        like(mapper, places[count - 1], sounds[count - 1])
        wait(mapper, AFTER_THE_LAST)
        if count in counts:
            taught = places[:count], sounds[:count]
            figures[f"worst at {count}"] = _worst_error(branch(mapper), *taught)
            figures[f"slope at {count}"] = _steepest(branch(mapper), *taught)
        if count == counts[0]:
            figures["jump"] = _jump(branch(mapper), spare, other)
            rested = branch(mapper)
            figures["wobble"] = _wobble(rested, *taught)
            figures["rested slope"] = _steepest(rested, *taught)
            figures |= _disliking(rested, spare, *taught)
        wait(mapper, BETWEEN_LIKES - AFTER_THE_LAST)
    return figures | {"agreed": _relearnt(inputs, seed, places[: counts[0]], sounds)}


def _spread(draw: np.random.Generator, inputs: int, count: int) -> Points:
    places = draw.random((1, inputs))
    while len(places) < count:
        place = draw.random(inputs)
        if np.linalg.norm(places - place, axis=1).min() >= APART:
            places = np.vstack([places, place])
    return places


def _heard(mapper: Any, place: Points, learn: bool = False) -> Points:
    mapper.move(place.tolist())
    mapper.tick(learn)
    return np.array(mapper.output)


def _worst_error(mapper: Any, places: Points, sounds: Points) -> float:
    """Against every like that was given, whether or not the mapper still lists it."""
    heard = np.array([_heard(mapper, place) for place in places])
    return float(np.linalg.norm(heard - sounds, axis=1).max())


def _wobble(mapper: Any, places: Points, sounds: Points) -> float:
    """Through the whole lesson, listening at each like for 20 ticks at a time."""
    worst, tick = 0.0, 0
    while mapper.learning:
        index, tick = tick // 20 % len(places), tick + 1
        heard = _heard(mapper, places[index], learn=True)
        worst = max(worst, float(np.linalg.norm(heard - sounds[index])))
    return worst


def _jump(mapper: Any, placed: Points, liked: Points) -> float:
    """In mid-lesson: a sound is carried and let go, and then what is heard elsewhere is liked."""
    worst = 0.0
    mapper.hold()
    for place in (placed, liked):
        before = _heard(mapper, place, learn=True)
        mapper.like()
        for _ in range(SECOND // 2):
            heard = _heard(mapper, place, learn=True)
            worst = max(worst, MIDI_STEPS * np.abs(heard - before).max())
    return worst


def _steepest(mapper: Any, places: Points, sounds: Points) -> float:
    """On the way from each like to its nearest neighbour."""
    gaps = np.linalg.norm(places[:, None] - places, axis=2) + 9 * np.eye(len(places))
    worst = 0.0
    for one, two in {tuple(sorted(pair)) for pair in enumerate(gaps.argmin(axis=1))}:
        way = sounds_at(mapper, np.linspace(places[one], places[two], SAMPLES + 1))
        straight = np.linalg.norm(sounds[one] - sounds[two]) / SAMPLES
        worst = max(worst, np.linalg.norm(np.diff(way, axis=0), axis=1).max() / straight)
    return worst


def _disliking(mapper: Any, press: Points, places: Points, sounds: Points) -> Figures:
    points = field(len(press))
    before, disliked = sounds_at(mapper, points), _heard(mapper, press)
    mapper.dislike()
    wait(mapper, SECOND // 4)
    moved = float(np.linalg.norm(np.array(mapper.output) - disliked))
    wait(mapper, 10 * SECOND)
    return {
        "pushed point": moved,
        "pushed likes": _worst_error(mapper, places, sounds),
        "pushed field": np.median(np.linalg.norm(sounds_at(mapper, points) - before, axis=1)),
    }


def _relearnt(inputs: int, seed: int, places: Points, sounds: Points) -> float:
    """How far the outputs stray on which all likes agree."""
    mapper, agreed = library().Mapper(inputs, OUTPUTS, seed), [0, 1, *sounds[0, 2:4]]
    for place, sound in zip(places, sounds, strict=False):
        like(mapper, place, np.array([*agreed, *sound[4:]]))
    mapper.relearn()
    while mapper.learning:
        mapper.tick()
    return MIDI_STEPS * np.abs(sounds_at(mapper, field(inputs))[:, :4] - agreed).max()
