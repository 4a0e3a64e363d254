"""The C++ firmware's model file, read a node at a time."""

import struct
from array import array

from micropython import const
from nisps import MLP, checks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MOST_HIDDEN = const(8)
_MOST_WEIGHTS = const(16_384)
_PADDED_INPUTS = const(10)
# By their codes. Its "ReLU" is leaky.
_ACTIVATIONS = (
    "sigmoid",
    "tanh",
    "linear",
    "leaky_relu",
    "hard_sigmoid",
    "hard_swish",
    "hard_tanh",
)


def read(file: "Any") -> MLP:
    origin: dict[str, Any] = {"tag": None, "extra": ""}
    start = _take(file, 4)
    if start == b"MEML":
        version, tag, size = struct.unpack("<H16sH", _take(file, 20))
        if version != 1:
            raise ValueError(f"it is version {version} of the format, and only 1 is known")
        origin = {"tag": "".join(map(chr, tag.split(b"\0")[0])), "extra": _take(file, size).hex()}
        start = _take(file, 4)
    inputs, outputs, hidden = struct.unpack("<Iii", start + _take(file, 8))
    if not 0 <= hidden <= _MOST_HIDDEN:
        raise ValueError("it is not a model")
    shape = struct.unpack(f"<{hidden + 2}I", _take(file, 4 * hidden + 8))
    if 0 in shape or (shape[0], shape[-1]) != (inputs, outputs):
        raise ValueError("it is not a model")
    if sum([(a + 1) * b for a, b in zip(shape, shape[1:])]) > _MOST_WEIGHTS:
        raise ValueError("its network is too large for the board")
    weights, biases, activations = array("f"), array("f"), []
    for fan_in, nodes in zip(shape, shape[1:]):
        header = struct.unpack("<IIB", _take(file, 9))
        if header[:2] != (nodes, fan_in) or header[2] >= len(_ACTIVATIONS):
            raise ValueError("a layer does not match its shape")
        activations.append(_ACTIVATIONS[header[2]])
        for node in range(nodes):
            count = _take(file, 4)
            if not node:
                # A RISC-V build's activation has three more bytes, where a count would start.
                origin["enum_bytes"] = 4 if count[:3] == bytes(3) else 1
                count = count[3:] + _take(file, 3) if origin["enum_bytes"] == 4 else count
            if struct.unpack("<I", count)[0] != fan_in:
                raise ValueError("a node does not match its layer")
            biases.extend(array("f", _take(file, 4)))
            weights.extend(array("f", _take(file, 4 * fan_in)))
    weights.extend(biases)
    checks.all_finite("its weights", weights)
    net = MLP(shape, activations, None)
    net.set_weights(weights)
    net.metadata["cpp"] = origin
    if origin["tag"] is not None and inputs == _PADDED_INPUTS:
        net.metadata["padding"] = 1.1
    return net


def _take(file: "Any", size: int) -> bytes:
    data = file.read(size)
    if len(data) < size:
        raise ValueError("it is cut short")
    return data
