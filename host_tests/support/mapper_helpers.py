"""Small mappers on the emulated RP2350, and ways of looking at them."""

import numpy as np
from memlnaut_tools.shim import library

LESSON = 2400  # ticks: its 1,800 steps, and those in which the pins follow
GRID = [(x / 3, y / 3) for x in range(4) for y in range(4)]
LOW, HIGH = [0.2] * 6, [0.8] * 6


def small(**options):
    return library().Mapper(**{"inputs": 2, "outputs": 6, "hidden": (10, 10)} | options)


def taught(**options):
    mapper = small(**options)
    mapper.add_like((0.1, 0.1), LOW)
    mapper.add_like((0.9, 0.9), HIGH)
    rest(mapper)
    return mapper


def wait(mapper, ticks):
    for _ in range(ticks):
        mapper.tick()


def rest(mapper):
    """Ticks until the lesson is over, and gives how long that took."""
    for ticks in range(1, LESSON + 1):
        mapper.tick()
        if not mapper.learning:
            return ticks
    raise AssertionError("it never stopped learning")


def sound_at(mapper, place):
    mapper.move(place)
    mapper.tick(False)
    return list(mapper.output)


def field(mapper):
    return np.array([list(mapper.predict(place)) for place in GRID])


def distance(a, b):
    return float(np.linalg.norm(np.subtract(a, b)))


def weights(mapper):
    """Those that play."""
    return np.array(mapper.mapping.draft if mapper.exploring else mapper.mapping.weights)


def state(mapper):
    """Every bit of the playing weights, and the likes."""
    return weights(mapper).tobytes(), mapper.likes()
