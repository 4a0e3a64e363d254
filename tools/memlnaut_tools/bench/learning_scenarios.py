"""The scenarios of the learning benchmark. Each gives its figures by name, for one seed."""

import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..shim import library
from .learning_cpp import CppRule

OUTPUTS = 33
SECOND = 200  # ticks
BETWEEN_LIKES = 2 * SECOND
BEFORE_READING = 10 * SECOND
APART = 0.18
DISTANT = 0.5
FIELD_POINTS = 256
PERFORMANCE = 120
OTHER_RATES = {"rmsprop": 0.005, "sgd": 0.3}  # the best of three for each, on another seed

Points = NDArray[np.float64]
Figures = dict[str, float]


def new_engine(rule: str, inputs: int, seed: int) -> Any:
    """`rule` is "mapper", "cpp", or the mapper with another optimiser."""
    if rule == "cpp":
        return CppRule(library(), inputs, OUTPUTS, seed)
    optimizer = library().optimizer(rule, OTHER_RATES[rule]) if rule in OTHER_RATES else None
    return library().Mapper(inputs, OUTPUTS, seed, capacity=128, optimizer=optimizer)


def even_points(size: int, indices: Any) -> Points:
    """Points of the Kronecker sequence that the C++ benchmark uses, moved to 0..1."""
    ratio = 2.0
    for _ in range(100):
        ratio = (1 + ratio) ** (1 / (size + 1))
    return (np.asarray(indices)[:, None] + 0.5) / ratio ** np.arange(1, size + 1) % 1


def examples(kind: str, inputs: int, seed: int, count: int = 20) -> tuple[Points, Points]:
    if kind == "fixed":
        index = np.arange(count)
        return even_points(inputs, 7 * index + 3), even_points(OUTPUTS, 11 * index + 5)
    draw = np.random.default_rng(seed)
    places: list[Points] = []
    while len(places) < count:
        places = []  # in two dimensions, a bad start can leave no room for the rest
        for place in draw.random((100 * count, inputs)):
            if all(np.linalg.norm(place - other) >= APART for other in places):
                places.append(place)
    return np.array(places[:count]), draw.random((count, OUTPUTS))


def teaching(engine: Any, places: Points, sounds: Points) -> Figures:
    """Likes each sound in turn. After the twelfth, copies of the engine try other gestures."""
    figures: Figures = {}
    for count, (place, sound) in enumerate(zip(places, sounds, strict=True), 1):
        like(engine, place, sound)
        wait(engine, BETWEEN_LIKES)
        if count in (12, 20):
            figures[f"early error at {count}"] = _error(engine)
            rested = branch(engine)
            wait(rested, BEFORE_READING - BETWEEN_LIKES)
            figures[f"error at {count}"] = _error(rested)
            figures[f"replaced at {count}"] = count - rested.like_count
        if count == 12:
            press = places[:2].mean(axis=0)
            figures |= _disliking(branch(rested), press)
            figures |= _liking_what_is_heard(branch(rested), press)
            figures |= _placing(rested, press, 1 - sound)
    return figures


def cold_start(engine: Any, places: Points) -> Figures:
    return {"cold dislike": _disliking(engine, places[:2].mean(axis=0))["dislike point"]}


def performance(engine: Any, inputs: int, seed: int) -> Figures:
    """Random sounds at random places, half a second apart. Every fourth gesture is a dislike."""
    figures = liveliness(engine, inputs, "fresh")
    draw = np.random.default_rng(seed)
    for gesture in range(PERFORMANCE):
        if gesture % 4 == 3:
            engine.move(draw.random(inputs).tolist())
            engine.dislike()
        else:
            like(engine, draw.random(inputs), draw.random(OUTPUTS))
        wait(engine, SECOND // 2)
    wait(engine, BEFORE_READING - SECOND // 2)
    return figures | liveliness(engine, inputs, "played")


def _disliking(engine: Any, press: Points) -> Figures:
    before = branch(engine)
    engine.move(press.tolist())
    engine.dislike()
    wait(engine, SECOND)
    early = _movement(before, engine, [press])[0]
    wait(engine, BEFORE_READING - SECOND)
    point = _movement(before, engine, [press])[0]
    likes = [position for position, _ in engine.likes()]
    return {
        "dislike point": point,
        "dislike early": early / point if point else 0,
        "dislike likes": _movement(before, engine, likes).mean() if likes else 0,
        "dislike field": np.median(_movement(before, engine, field(len(press)))),
    }


def _liking_what_is_heard(engine: Any, press: Points) -> Figures:
    before = branch(engine)
    engine.move(press.tolist())
    engine.like()
    wait(engine, BEFORE_READING)
    return {"heard field": _movement(before, engine, field(len(press))).mean()}


def _placing(engine: Any, press: Points, sound: Points) -> Figures:
    before, points = branch(engine), field(len(press))
    like(engine, press, sound)
    wait(engine, BEFORE_READING)
    distant = points[np.linalg.norm(points - press, axis=1) > DISTANT]
    return {
        "place point": _movement(before, engine, [press])[0],
        "place distant": np.median(_movement(before, engine, distant)),
    }


def liveliness(engine: Any, inputs: int, when: str) -> Figures:
    sounds = sounds_at(engine, field(inputs))
    low, high = np.percentile(sounds, (1, 99), axis=0)
    stuck = (sounds < 0.01) | (sounds > 0.99)
    return {f"range {when}": (high - low).mean(), f"stuck {when}": stuck.mean()}


def like(engine: Any, place: Points, sound: Points) -> None:
    engine.move(place.tolist())
    engine.like(sound.tolist())


def wait(engine: Any, ticks: int) -> None:
    for _ in range(ticks):
        engine.tick()


def field(inputs: int) -> Points:
    return even_points(inputs, range(FIELD_POINTS))


def sounds_at(engine: Any, places: Any) -> Points:
    return np.array([list(engine.predict([float(x) for x in place])) for place in places])


def _movement(before: Any, after: Any, places: Any) -> Points:
    return np.linalg.norm(sounds_at(after, places) - sounds_at(before, places), axis=1)


def _error(engine: Any) -> float:
    """Of the network alone: the mapper's pins would make it 0."""
    places, sounds = zip(*engine.likes(), strict=True)
    net = engine if isinstance(engine, CppRule) else engine.to_network()
    return float(np.linalg.norm(sounds_at(net, places) - sounds, axis=1).mean())


def branch(engine: Any) -> Any:
    """An exact copy, lesson and moments included, which shares the emulator."""
    machine = library().kernels.backend().machine.machine
    copies: dict[int, Any] = {id(machine): machine}
    made = copy.deepcopy(engine, copies)
    for part in list(copies.values()):
        if type(part).__name__ == "Code":
            part.locate()
    return made
