"""The C++ firmware's way of learning, written on the public trainer, to compare the mapper with.

It has the methods of a Mapper that the scenarios use.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

NETWORK_INPUTS = 10
PADDING = 1.1
CAPACITY = 64
BATCH = 8
RATE = 0.001
NEAR = 0.10
NEIGHBOURS = 4
DISLIKE_TICKS = 500
TICKS_A_CYCLE = 2


@dataclass(eq=False)
class Item:
    position: NDArray[np.float64]
    sound: NDArray[np.float64]
    liked: bool
    born: int


class CppRule:
    def __init__(self, nisps: Any, inputs: int, outputs: int, seed: int) -> None:
        self._random = np.random.default_rng(seed)
        shape = (NETWORK_INPUTS, 16, 16, outputs)
        self._net = nisps.MLP(shape, ("leaky_relu", "leaky_relu", "hard_sigmoid"))
        biases = sum(shape[1:])
        weights = self._random.uniform(-1.2, 0.9, self._net.weight_count() - biases)
        self._net.set_weights([*weights, *self._random.uniform(0, 0.5, biases)])
        self._trainer = nisps.Trainer(self._net, nisps.RMSProp(RATE), BATCH, seed=seed)
        self._batch = nisps.Dataset(NETWORK_INPUTS, outputs, CAPACITY)
        self._padding = [PADDING / (NETWORK_INPUTS - inputs)] * (NETWORK_INPUTS - inputs)
        self._position = np.full(inputs, 0.5)
        self._items: list[Item] = []
        self._ticks = 0

    @property
    def like_count(self) -> int:
        return len(self._likes())

    def likes(self) -> list[tuple[Any, Any]]:
        return [(item.position, item.sound) for item in self._likes()]

    def move(self, x: Sequence[float]) -> None:
        self._position = np.array(x)

    def predict(self, x: Any) -> Any:
        return self._net.predict([*x, *self._padding])

    def like(self, output: Sequence[float] | None = None) -> None:
        self._remove_near_likes()
        self._store(self.predict(self._position) if output is None else output, liked=True)

    def dislike(self) -> None:
        self._remove_near_likes()
        if not any(self._distance(item) < NEAR for item in self._items):
            self._store(self.predict(self._position), liked=False)

    def tick(self) -> None:
        self._ticks += 1
        if self._ticks % TICKS_A_CYCLE:
            return
        items = self._items = [
            item for item in self._items if item.liked or self._ticks - item.born <= DISLIKE_TICKS
        ]
        if len(items) > 1:
            drawn = (
                items[i] for i in self._random.integers(len(items), size=min(BATCH, len(items)))
            )
            self._step([(item, item.sound) for item in drawn if item.liked], RATE)
        if dislikes := [item for item in items if not item.liked]:
            rate = RATE * (1.5 - 0.4 * len(dislikes) / len(items))
            self._step([(item, self._pushed(item.sound)) for item in dislikes], rate)

    def _pushed(self, sound: NDArray[np.float64]) -> NDArray[np.float64]:
        nearest = sorted(self._likes(), key=self._distance)[:NEIGHBOURS]
        away = sound - np.mean([item.sound for item in nearest], axis=0) if nearest else 0 * sound
        length = np.linalg.norm(away)
        way = away / length if length > 1e-4 else self._random.uniform(-1, 1, len(sound))
        return np.clip(sound + way, 0, 1)

    def _step(self, examples: list[tuple[Item, NDArray[np.float64]]], rate: float) -> None:
        if not examples:
            return
        self._batch.clear()
        for item, target in examples:
            self._batch.add([*item.position.tolist(), *self._padding], target.tolist())
        self._trainer.optimizer.rate = rate
        self._trainer.step(self._batch)

    def _store(self, sound: Sequence[float], liked: bool) -> None:
        self._items.append(Item(self._position, np.array(sound, float), liked, self._ticks))
        del self._items[:-CAPACITY]

    def _remove_near_likes(self) -> None:
        self._items = [i for i in self._items if not i.liked or self._distance(i) >= NEAR]

    def _likes(self) -> list[Item]:
        return [item for item in self._items if item.liked]

    def _distance(self, item: Item) -> float:
        return float(np.linalg.norm(item.position - self._position))
