"""Movements that are no gesture. None is made in the way that a classifier makes its own."""

from collections.abc import Callable, Iterator

import numpy as np

Maker = Callable[[np.random.Generator, int], np.ndarray]


def _stagger(rng: np.random.Generator, frames: int) -> np.ndarray:
    return _to_size(rng.normal(size=(frames, 2)).cumsum(axis=0))


def _wander(rng: np.random.Generator, frames: int) -> np.ndarray:
    """A hand with momentum."""
    pushes = rng.normal(size=(2, frames))
    speeds = [np.convolve(axis, 0.85 ** np.arange(frames))[:frames] for axis in pushes]
    return _to_size(np.cumsum(speeds, axis=1).T)


def _corners(rng: np.random.Generator, frames: int) -> np.ndarray:
    corners = rng.random((2, rng.integers(5, 12)))
    places = np.linspace(0, 1, frames), np.linspace(0, 1, corners.shape[1])
    return _to_size(np.transpose([np.interp(*places, axis) for axis in corners]))


def _loops(rng: np.random.Generator, frames: int) -> np.ndarray:
    turns = rng.uniform(0.5, 4, (2, 3)) * np.linspace(0, 1, frames)[:, None, None]
    waves = rng.random((2, 3)) * np.sin(2 * np.pi * (turns + rng.random((2, 3))))
    return _to_size(waves.sum(axis=2))


def _rest(rng: np.random.Generator, frames: int) -> np.ndarray:
    """Jitter and a slow drift, of up to a twentieth of a scribble's size."""
    jitter, drift = rng.uniform(0, 0.01, 2)
    steps = rng.normal(size=(2, frames, 2))
    return rng.random(2) + jitter * steps[0] + drift * steps[1].cumsum(axis=0) / np.sqrt(frames)


def _to_size(points: np.ndarray) -> np.ndarray:
    return (points - points.mean(axis=0)) / np.sqrt(points.var(axis=0).mean()) / 5


KINDS: dict[str, Maker] = {
    "stagger": _stagger,
    "wander": _wander,
    "corners": _corners,
    "loops": _loops,
    "rest": _rest,
}


def scribbles_and_rests(count: int, seed: int) -> Iterator[tuple[str, np.ndarray]]:
    """Each kind in turn, with its name. They are as long and as large as a digit of the wand's."""
    rng, names = np.random.default_rng(seed), list(KINDS)
    for number in range(count):
        name = names[number % len(names)]
        yield name, KINDS[name](rng, int(rng.integers(32, 146)))
