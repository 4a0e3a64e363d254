"""A model file of any known format, as the library's objects and back."""

import json
import re
import struct
import tempfile
import zlib
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats import cpp, flucoma_mlp, foreign
from memlnaut_tools.formats.files import as_text, read_file
from memlnaut_tools.formats.flucoma import parse_json
from memlnaut_tools.formats.network import CannotHold, Layer, Network, Scaling
from memlnaut_tools.shim import library

NISPS_MAGIC = b"NISP"
_JSON_OBJECT = re.compile(rb"[\xef\xbb\xbf\xff\xfe\0\s]*(```.*\s*|//.*\s*)?\{")
_FRAME = struct.Struct("<4sIII")  # The magic, the version, and the lengths of header and arrays.


def read_model(path: Path) -> Any:
    """What the file holds, going by its content and never by its name."""
    data = read_file(path)
    try:
        if data.startswith(NISPS_MAGIC):
            return library().load(str(path))
        if cpp.recognises(data):
            return to_mlp(cpp.parse(path, data))
        foreign.refuse_known_bytes(path, data)
        if _JSON_OBJECT.match(data):
            return _from_json(path, parse_json(path, as_text(path, data)))
    except ValueError as error:
        message = str(error)
        raise CommandError(message if str(path) in message else f"{path}: {message}") from error
    if not data:
        raise CommandError(f"{path} is empty")
    raise CommandError(
        f"{path} is not a model: expected a .nisps file, the C++ firmware's .bin, "
        "or FluCoMa's MLP JSON. `memlnaut train` makes one from examples"
    )


def _from_json(path: Path, document: dict[str, Any]) -> Any:
    foreign.refuse_known_json(path, document)
    if "mlp" in document:
        return _to_classifier(*flucoma_mlp.parse_classifier(path, document))
    return to_mlp(flucoma_mlp.parse(path, document))


def _to_classifier(network: Network, classes: list[str]) -> Any:
    """A Classifier builds only its own kind of network, but its file can hold any."""
    nisps, inputs = library(), network.shape[0]
    nisps.Classifier(1, classes)  # checks the names
    # Every activation keeps the order of the outputs, so the logits choose the same class.
    layers = [*network.layers[:-1], replace(network.layers[-1], activation="linear")]
    net = to_mlp(Network(layers, {}, (np.zeros(inputs), np.ones(inputs))))
    data = nisps_bytes(nisps.Trainer(net, nisps.SGD(0.1), loss="cross_entropy"))
    magic, version, length, size = _FRAME.unpack_from(data)
    body = data[_FRAME.size : -4]
    content = {"classes": classes, "trainer": json.loads(body[:length])["content"]}
    header = json.dumps({"kind": "classifier", "content": content}, ensure_ascii=False).encode()
    data = _FRAME.pack(magic, version, len(header), size) + header + body[length:]
    return from_nisps_bytes(data + struct.pack("<I", zlib.crc32(data)))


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
    net.set_weights(network.parameters().tolist())
    net.metadata.update(network.metadata)
    return net


def to_network(thing: Any) -> Network:
    """The network that a model plays, for a format that holds nothing else."""
    nisps = library()
    if isinstance(thing, nisps.Classifier):
        raise CannotHold("it has no place for a classifier's class names and probabilities")
    if isinstance(thing, nisps.Trainer):
        net = thing.net
    elif isinstance(thing, nisps.Mapper):
        net = thing.to_network()
    elif thing.KIND != "optimizer":
        net = thing
    else:
        raise CannotHold("this is an optimiser's state, with no network")
    if not getattr(net, "is_plain", False):
        raise CannotHold("it has layers other than dense ones")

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
