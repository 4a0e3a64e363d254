"""A network as plain arrays: what the other programs' formats have in common."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

Scaling = tuple[np.ndarray, np.ndarray]  # Offsets and spans: inside = (outside - offset) / span.


class CannotHold(Exception):
    """A format has no exact form for a model. The message says why."""


class Inexact(CannotHold):
    """The format could hold another network that plays nearly the same."""


@dataclass(frozen=True, eq=False)
class Layer:
    weights: np.ndarray  # [node][input]
    biases: np.ndarray
    activation: str


@dataclass(frozen=True, eq=False)
class Network:
    layers: list[Layer]
    metadata: dict[str, Any] = field(default_factory=dict)
    input_scaling: Scaling | None = None
    output_scaling: Scaling | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.layers[0].weights.shape[1], *(len(layer.biases) for layer in self.layers))

    @property
    def activations(self) -> tuple[str, ...]:
        return tuple(layer.activation for layer in self.layers)

    def parameters(self) -> np.ndarray:
        """In the order of the library's get_weights."""
        weights = [layer.weights.ravel() for layer in self.layers]
        return np.concatenate(weights + [layer.biases for layer in self.layers])

    def scalings(self) -> tuple[Scaling, Scaling]:
        """Copies of both, with one that changes nothing in place of None."""

        def whole(scaling: Scaling | None, count: int) -> Scaling:
            offsets, spans = scaling or (np.zeros(count), np.ones(count))
            return offsets.astype(float), spans.astype(float)

        return whole(self.input_scaling, self.shape[0]), whole(self.output_scaling, self.shape[-1])

    def activation_codes(self, names: tuple[str, ...]) -> list[int]:
        """Each layer's activation as its index in a format's `names`."""
        for number, name in enumerate(self.activations, 1):
            if name not in names:
                raise Inexact(f"layer {number} uses {name}, and it has only {', '.join(names)}")
        return [names.index(name) for name in self.activations]


def spell_shape(shape: tuple[int, ...]) -> str:
    return "-".join(map(str, shape))
