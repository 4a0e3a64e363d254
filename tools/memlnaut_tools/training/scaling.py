"""How a column's range becomes the network's 0..1, and what that means for playing.

The instrument plays a network's inside units: a joystick's travel is an input column's range, and
a controller's an output column's. A column that lies within 0..1 is already in those units.
"""

from typing import Any

import numpy as np

from memlnaut_tools.formats.models import to_mlp, to_network
from memlnaut_tools.formats.network import Layer, Network

# A column within 0..1 that spans less than this is stretched for training, and put back to play.
NARROW = 0.25
# Under this, a span is too small to divide by in float32.
SMALLEST_SPAN = 1e-30


def _within_unit(columns: np.ndarray) -> np.ndarray:
    return (columns.min(axis=0) >= 0) & (columns.max(axis=0) <= 1)


def _spans(columns: np.ndarray) -> np.ndarray:
    return np.ptp(columns.astype(float), axis=0)


def stretched_columns(columns: np.ndarray) -> list[int]:
    spans = _spans(columns)
    narrow = _within_unit(columns) & (spans > SMALLEST_SPAN) & (spans < NARROW)
    return np.flatnonzero(narrow).tolist()


def column_scaling(columns: np.ndarray) -> tuple[list[float], list[float]] | None:
    """Offsets and spans, or None if every column can stay as it is."""
    stays = _within_unit(columns)
    stays[stretched_columns(columns)] = False
    if stays.all():
        return None
    spans = _spans(columns)
    offsets = np.where(stays, 0, columns.min(axis=0))
    return offsets.tolist(), np.where(stays | (spans <= SMALLEST_SPAN), 1, spans).tolist()


def for_playing(net: Any) -> Any:
    """A network that predicts the same, with any stretching moved into its weights."""
    inputs, outputs = net.metadata.get("stretched", ([], []))
    if not inputs and not outputs:
        return net
    network = to_network(net)
    weights = [layer.weights.astype(float) for layer in network.layers]
    biases = [layer.biases.astype(float) for layer in network.layers]
    scalings: list[Any] = [network.input_scaling, network.output_scaling]  # copies

    def take(side: int, column: int) -> tuple[float, float]:
        offsets, spans = scalings[side]
        taken = offsets[column], spans[column]
        offsets[column], spans[column] = 0.0, 1.0
        return taken

    for column in inputs:
        offset, span = take(0, column)
        weights[0][:, column] /= span
        biases[0] -= weights[0][:, column] * offset
    for column in outputs:  # The last layer is linear.
        offset, span = take(1, column)
        weights[-1][column] *= span
        biases[-1][column] = biases[-1][column] * span + offset
    folded = list(map(Layer, weights, biases, net.activations))
    metadata = {key: value for key, value in net.metadata.items() if key != "stretched"}
    return to_mlp(Network(folded, metadata, *scalings))
