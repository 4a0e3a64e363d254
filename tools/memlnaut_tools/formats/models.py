"""A model file of any known format, as the library's objects and back."""

import re
import tempfile
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats import cpp, flucoma_mlp
from memlnaut_tools.formats.files import as_text, read_file
from memlnaut_tools.formats.network import CannotHold, Layer, Network, Scaling
from memlnaut_tools.shim import library

_NISPS_MAGIC = b"NISP"
_JSON_OBJECT = re.compile(rb"(\xef\xbb\xbf)?\s*\{")


def read_model(path: Path) -> Any:
    """What the file holds, going by its content and never by its name."""
    data = read_file(path)
    try:
        if data.startswith(_NISPS_MAGIC):
            return library().load(str(path))
        if cpp.recognises(data):
            return to_mlp(cpp.parse(path, data))
        if _JSON_OBJECT.match(data):
            return to_mlp(flucoma_mlp.parse(path, as_text(path, data)))
    except ValueError as error:
        message = str(error)
        raise CommandError(message if str(path) in message else f"{path}: {message}") from error
    if not data:
        raise CommandError(f"{path} is empty")
    raise CommandError(
        f"{path} is not a model: expected a .nisps file, the C++ firmware's .bin, "
        "or FluCoMa's MLP JSON in UTF-8"
    )


def nisps_bytes(thing: Any) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.nisps")
        library().save(str(path), thing)
        return path.read_bytes()


def from_nisps_bytes(data: bytes) -> Any:
    """A model that has come from a board."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.nisps")
        path.write_bytes(data)
        try:
            return library().load(str(path))
        except ValueError as error:
            raise CommandError(str(error).replace(str(path), "the board's file")) from None


def to_mlp(network: Network) -> Any:
    scalings = network.input_scaling, network.output_scaling
    net = library().MLP(network.shape, network.activations, 1, *scalings)
    weights = [layer.weights.ravel() for layer in network.layers]
    biases = [layer.biases for layer in network.layers]
    net.set_weights(np.concatenate(weights + biases).tolist())
    net.metadata.update(network.metadata)
    return net


def to_network(thing: Any) -> Network:
    """The network that a model plays, for a format that holds nothing else."""
    nisps = library()
    if isinstance(thing, nisps.Classifier):
        raise CannotHold("it has no place for a classifier's class names and probabilities")
    if isinstance(thing, nisps.Trainer):
        net = thing.net
    elif isinstance(thing, nisps.MLP):
        net = thing
    elif isinstance(thing, nisps.Mapper):
        net = thing.to_network()
    else:
        raise CannotHold("this is an optimiser's state, with no network")

    fans = list(pairwise(net.shape))
    sizes = [inputs * nodes for inputs, nodes in fans] + [nodes for _, nodes in fans]
    parts = np.split(np.array(net.get_weights(), np.float32), np.cumsum(sizes)[:-1])
    layers = [
        Layer(parts[index].reshape(nodes, inputs), parts[len(fans) + index], activation)
        for index, ((inputs, nodes), activation) in enumerate(
            zip(fans, net.activations, strict=True)
        )
    ]
    return Network(layers, net.metadata, _scaling(net.input_scaling), _scaling(net.output_scaling))


def _scaling(scaling: Any) -> Scaling | None:
    if scaling is None:
        return None
    offsets, spans = (np.array(part, np.float32) for part in scaling)
    return (offsets, spans) if offsets.any() or (spans != 1).any() else None
