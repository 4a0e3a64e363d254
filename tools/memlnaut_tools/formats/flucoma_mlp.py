"""The JSON of FluCoMa's MLPRegressor and MLPClassifier."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.flucoma import check_numbers, check_size
from memlnaut_tools.formats.network import Layer, Network

_ACTIVATIONS = ("linear", "sigmoid", "relu", "tanh")


def recognises(document: Any) -> bool:
    return isinstance(document, dict) and bool(document.keys() & {"layers", "mlp"})


def parse_classifier(path: Path, document: dict[str, Any]) -> tuple[Network, list[str]]:
    """The network, and the class that each of its outputs stands for."""
    network, labels = parse(path, document["mlp"]), document.get("labels")
    classes = labels.get("labels") if isinstance(labels, dict) else None
    if not isinstance(classes, list) or len(classes) != network.shape[-1]:
        raise CommandError(f'{path}: "labels" must name each of the {network.shape[-1]} outputs')
    return network, classes


def parse(path: Path, document: Any) -> Network:
    entries = document.get("layers") if isinstance(document, dict) else None
    if not isinstance(entries, list) or not entries:
        raise CommandError(f'{path} is not a FluCoMa MLPRegressor, which has a list of "layers"')
    layers: list[Layer] = []
    for number, entry in enumerate(entries, 1):
        place = f"{path}, layer {number}"
        layer = _layer(place, entry)
        if layers and layer.weights.shape[1] != len(layers[-1].biases):
            raise CommandError(
                f"{place}: it takes {layer.weights.shape[1]} inputs, "
                f"but the layer before has {len(layers[-1].biases)} outputs"
            )
        layers.append(layer)
    return Network(layers)


def _layer(place: str, entry: Any) -> Layer:
    if not isinstance(entry, dict):
        raise CommandError(f"{place}: expected an object with weights and biases")
    inputs, nodes = check_size(place, entry, "rows"), check_size(place, entry, "cols")
    code, rows = entry.get("activation"), entry.get("weights")
    if not isinstance(code, float) or code not in range(len(_ACTIVATIONS)):
        raise CommandError(f'{place}: "activation" must be 0, 1, 2 or 3')
    if not isinstance(rows, list) or len(rows) != inputs:
        raise CommandError(f'{place}: "weights" must be a list of {inputs} rows')
    for number, row in enumerate(rows, 1):
        check_numbers(f"{place}, weights row {number}", row, nodes)
    biases = check_numbers(f"{place}, biases", entry.get("biases"), nodes)
    return Layer(
        np.array(rows, np.float32).T, np.array(biases, np.float32), _ACTIVATIONS[int(code)]
    )


def to_bytes(network: Network) -> bytes:
    unscaled = _absorb_scalings(network)
    layers = [
        {
            "activation": code,
            "biases": layer.biases.tolist(),
            "cols": layer.weights.shape[0],
            "rows": layer.weights.shape[1],
            "weights": layer.weights.T.tolist(),
        }
        for layer, code in zip(
            unscaled.layers, unscaled.activation_codes(_ACTIVATIONS), strict=True
        )
    ]
    return json.dumps({"layers": layers}, indent=2).encode() + b"\n"


def _absorb_scalings(network: Network) -> Network:
    """The same function with no scalings. FluCoMa's doubles hold it past float32's precision."""
    layers = list(network.layers)
    if network.input_scaling is not None:
        offsets, spans = (part.astype(float) for part in network.input_scaling)
        weights = layers[0].weights / spans
        layers[0] = Layer(weights, layers[0].biases - weights @ offsets, layers[0].activation)
    if network.output_scaling is not None:
        offsets, spans = (part.astype(float) for part in network.output_scaling)
        if layers[-1].activation != "linear":
            layers.append(Layer(np.eye(len(spans)), np.zeros(len(spans)), "linear"))
        last = layers[-1]
        layers[-1] = Layer(last.weights * spans[:, None], last.biases * spans + offsets, "linear")
    return Network(layers)
