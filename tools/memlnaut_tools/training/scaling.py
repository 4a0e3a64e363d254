"""How a column's range becomes the network's 0..1, and what that means for playing.

The instrument plays a network's inside units: a joystick's travel is an input column's range, and
a controller's an output column's. A column that lies within 0..1 is already in those units,
and an output of whole numbers up to 127 is a controller's own values.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from memlnaut_tools.formats.models import to_mlp, to_network
from memlnaut_tools.formats.network import Layer, Network, Scaling

# A column within 0..1 that spans less than this is stretched for training, and put back to play.
NARROW = 0.25
# Under this, a span is too small to divide by in float32.
SMALLEST_SPAN = 1e-30
CONTROLLER_SPAN = 127


def _within_unit(columns: np.ndarray) -> np.ndarray:
    return (columns.min(axis=0) >= 0) & (columns.max(axis=0) <= 1)


def _spans(columns: np.ndarray) -> np.ndarray:
    return np.ptp(columns.astype(float), axis=0)


def constant_columns(columns: np.ndarray) -> list[int]:
    return np.flatnonzero(_spans(columns) == 0).tolist()


def stretched_columns(columns: np.ndarray, constant: Sequence[int] = ()) -> list[int]:
    spans = _spans(columns)
    narrow = (spans > SMALLEST_SPAN) & (spans < NARROW)
    narrow[list(constant)] = True
    return np.flatnonzero(_within_unit(columns) & narrow).tolist()


def controller_columns(outputs: np.ndarray) -> list[int]:
    whole = (outputs % 1 == 0).all(axis=0) & (outputs.min(axis=0) >= 0)
    greatest = outputs.max(axis=0)
    return np.flatnonzero(whole & (greatest > 1) & (greatest <= CONTROLLER_SPAN)).tolist()


def column_scaling(
    columns: np.ndarray, constants: dict[int, float] | None = None
) -> tuple[list[float], list[float]] | None:
    """Offsets and spans, or None if every column can stay as it is.

    Each of `constants` becomes 0, where the weights on it have no gradient.
    """
    constants = constants or {}
    stays = _within_unit(columns)
    stays[stretched_columns(columns, list(constants))] = False
    if stays.all():
        return None
    spans = _spans(columns)
    offsets = np.where(stays, 0, columns.min(axis=0))
    offsets[list(constants)] = list(constants.values())
    return offsets.tolist(), np.where(stays | (spans <= SMALLEST_SPAN), 1, spans).tolist()


def fix_constants(net: Any, inputs: dict[int, float], outputs: dict[int, float]) -> None:
    """Gives these inputs no effect, and holds these outputs at their values."""
    if not inputs and not outputs:
        return
    network = to_network(net)
    first, last = network.layers[0], network.layers[-1]
    for column, value in inputs.items():
        first.biases[:] += first.weights[:, column] * _inside(network.input_scaling, column, value)
        first.weights[:, column] = 0
    for column, value in outputs.items():  # The last layer is linear.
        last.biases[column] = _inside(network.output_scaling, column, value)
        last.weights[column] = 0
    net.set_weights(network.parameters().tolist())


def _inside(scaling: Scaling | None, column: int, value: float) -> float:
    return value if scaling is None else (value - scaling[0][column]) / scaling[1][column]


def for_playing(net: Any) -> Any:
    """A network that predicts the same, and whose inside units are those to be played."""
    inputs, outputs = net.metadata.get("stretched", ([], []))
    controllers = net.metadata.get("controllers", [])
    if not inputs and not outputs and not controllers:
        return net
    network = to_network(net)
    weights = [layer.weights.astype(float) for layer in network.layers]
    biases = [layer.biases.astype(float) for layer in network.layers]
    scalings = network.scalings()

    def change(side: int, column: int, new_span: float) -> tuple[float, float]:
        offsets, spans = scalings[side]
        old = offsets[column] / new_span, spans[column] / new_span
        offsets[column], spans[column] = 0.0, new_span
        return old

    for column in inputs:
        offset, span = change(0, column, 1)
        weights[0][:, column] /= span
        biases[0] -= weights[0][:, column] * offset
    for column in (*outputs, *controllers):  # The last layer is linear.
        offset, span = change(1, column, CONTROLLER_SPAN if column in controllers else 1)
        weights[-1][column] *= span
        biases[-1][column] = biases[-1][column] * span + offset
    folded = list(map(Layer, weights, biases, net.activations))
    metadata = {k: v for k, v in net.metadata.items() if k not in ("stretched", "controllers")}
    return to_mlp(Network(folded, metadata, *scalings))
