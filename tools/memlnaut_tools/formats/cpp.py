"""The model file that the C++ firmware keeps on its SD card."""

import struct
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.network import CannotHold, Inexact, Layer, Network, spell_shape

MAGIC = b"MEML"
_VERSION = 1
_HEADER = struct.Struct("<4sH16sH")
_COUNTS = struct.Struct("<Iii")  # Inputs, outputs and hidden layers; the layers' sizes follow.
_MAX_HIDDEN = 64
# By file code. The firmware's "ReLU" is leaky.
_ACTIVATIONS = (
    "sigmoid",
    "tanh",
    "linear",
    "leaky_relu",
    "hard_sigmoid",
    "hard_swish",
    "hard_tanh",
)
# An enum is one byte in Arm builds, and four in RISC-V ones.
_LAYER_HEADERS = {1: struct.Struct("<IIB"), 4: struct.Struct("<III")}

# The only network that the firmware's modes load, whatever their number of outputs.
MODE_SHAPE = (10, 16, 16)
MODE_ACTIVATIONS = ("leaky_relu", "leaky_relu", "hard_sigmoid")
PADDING = 1.1  # Shared equally among the inputs that the player's source does not fill.
_MODE_OUTPUTS = {
    "PAFSynth": 33, "ChannelStrip": 24, "XIASRI": 35, "VerbFX": 47, "SaxFX": 47, "LiveFX": 57,
    "MEMLCelium": 83, "BreakOr": 56, "Elysiamorfs": 56, "Braykore": 30, "Bunty": 64,
    "ChunkyBits": 20, "SoundAnalMIDI": 8, "RoboOp": 8, "D50": 1, "TR-6S": 16, "TR-8S": 32,
    "microQ": 32, "Mopho": 32, "Steampipe": 16, "Resonant FBank": 16,
}  # fmt: skip


def _node(fan_in: int) -> np.dtype:
    return np.dtype([("fan_in", "<u4"), ("bias", "<f4"), ("weights", "<f4", (fan_in,))])


class _Cursor:
    def __init__(self, path: Path, data: bytes) -> None:
        self.path, self.data, self.offset = path, data, 0

    def error(self, offset: int, problem: str) -> CommandError:
        return CommandError(f"{self.path}, byte {offset}: {problem}")

    def take(self, size: int, what: str) -> bytes:
        if size > len(self.data) - self.offset:
            raise self.error(len(self.data), f"the file is cut short in {what}")
        self.offset += size
        return self.data[self.offset - size : self.offset]

    def unpack(self, layout: struct.Struct, what: str) -> tuple[Any, ...]:
        return layout.unpack(self.take(layout.size, what))


def recognises(data: bytes) -> bool:
    """True also for an mlp_iml_<slot>.bin, which has no header and starts with its counts."""
    if data.startswith(MAGIC):
        return True
    if len(data) < _COUNTS.size + 4:
        return False
    inputs, outputs, hidden = _COUNTS.unpack_from(data)
    repeats_inputs = data[_COUNTS.size : _COUNTS.size + 4] == data[:4]
    return repeats_inputs and inputs > 0 and outputs > 0 and 0 <= hidden <= _MAX_HIDDEN


def parse(path: Path, data: bytes) -> Network:
    cursor = _Cursor(path, data)
    origin: dict[str, Any] = {"tag": None, "extra": ""}
    if data.startswith(MAGIC):
        origin = _header(cursor)
    shape = _shape(cursor)
    # With a four-byte activation, its three high bytes lie where a node's input count would.
    origin["enum_bytes"] = 4 if data[cursor.offset + 9 : cursor.offset + 12] == bytes(3) else 1
    layers = [
        _layer(cursor, f"layer {number}", fan_in, nodes, _LAYER_HEADERS[origin["enum_bytes"]])
        for number, (fan_in, nodes) in enumerate(pairwise(shape), 1)
    ]
    metadata: dict[str, Any] = {"cpp": origin}
    if origin["tag"] is not None and shape[0] == MODE_SHAPE[0]:
        metadata["padding"] = PADDING
    return Network(layers, metadata)


def _header(cursor: _Cursor) -> dict[str, Any]:
    _, version, tag, extra_size = cursor.unpack(_HEADER, "its header")
    if version != _VERSION:
        raise cursor.error(4, f"this is version {version} of the format; only 1 is known")
    if b"\0" not in tag:
        raise cursor.error(6, "the mode's tag is longer than 15 characters")
    extra = cursor.take(extra_size, "the mode's data")
    return {"tag": tag.partition(b"\0")[0].decode("latin-1"), "extra": extra.hex()}


def _shape(cursor: _Cursor) -> tuple[int, ...]:
    start = cursor.offset
    inputs, outputs, hidden = cursor.unpack(_COUNTS, "the network's shape")
    if not 0 <= hidden <= _MAX_HIDDEN:
        raise cursor.error(start + 8, f"{hidden} is not a possible number of hidden layers")
    shape = cursor.unpack(struct.Struct(f"<{hidden + 2}I"), "the network's shape")
    if 0 in shape or (shape[0], shape[-1]) != (inputs, outputs):
        problem = f"{spell_shape(shape)} is no shape for {inputs} inputs and {outputs} outputs"
        raise cursor.error(start, problem)
    return shape


def _layer(cursor: _Cursor, name: str, fan_in: int, nodes: int, header: struct.Struct) -> Layer:
    start = cursor.offset
    *sizes, code = cursor.unpack(header, name)
    if sizes != [nodes, fan_in]:
        raise cursor.error(start, f"{name} does not have the size that the shape gives it")
    if code >= len(_ACTIVATIONS):
        raise cursor.error(start + 8, f"{name} has the unknown activation {code}")
    records = np.frombuffer(cursor.take(nodes * 4 * (fan_in + 2), name), _node(fan_in))
    if (records["fan_in"] != fan_in).any():
        raise cursor.error(start, f"a node of {name} does not have {fan_in} inputs")
    if not (np.isfinite(records["weights"]).all() and np.isfinite(records["bias"]).all()):
        raise cursor.error(start, f"{name} has a weight that is NaN or infinite")
    return Layer(records["weights"], records["bias"], _ACTIVATIONS[code])


def to_bytes(network: Network, tag: str | None = None) -> bytes:
    """`tag` names the mode that is to load it, where that is not the one it came from."""
    codes = network.activation_codes(_ACTIVATIONS)
    for side, scaling in (("inputs", network.input_scaling), ("outputs", network.output_scaling)):
        if scaling is not None:
            raise Inexact(f"the model scales its {side}, and the file has no place for that")
    header, layer_header = _framing(network, tag)
    shape = network.shape
    parts = [
        header,
        _COUNTS.pack(shape[0], shape[-1], len(shape) - 2),
        struct.pack(f"<{len(shape)}I", *shape),
    ]
    for layer, code in zip(network.layers, codes, strict=True):
        nodes, fan_in = layer.weights.shape
        records = np.empty(nodes, _node(fan_in))
        records["fan_in"], records["bias"], records["weights"] = (
            fan_in,
            layer.biases,
            layer.weights,
        )
        parts += [layer_header.pack(nodes, fan_in, code), records.tobytes()]
    return b"".join(parts)


def _framing(network: Network, tag: str | None) -> tuple[bytes, struct.Struct]:
    """The file's header, and the layout of each layer's."""
    origin = network.metadata.get("cpp")
    try:
        if origin is None or tag not in (None, origin["tag"]):
            origin = {"tag": _checked_tag(network, tag), "extra": "", "enum_bytes": 1}
        layer_header = _LAYER_HEADERS[origin["enum_bytes"]]
        if origin["tag"] is None:
            return b"", layer_header
        name, extra = origin["tag"].encode("latin-1"), bytes.fromhex(origin["extra"])
        return _HEADER.pack(MAGIC, _VERSION, name, len(extra)) + extra, layer_header
    except (AttributeError, KeyError, TypeError, ValueError, struct.error) as error:
        raise CannotHold('the "cpp" entry of the model\'s metadata is damaged') from error


def _checked_tag(network: Network, tag: str | None) -> str:
    shape = network.shape
    if shape[:-1] != MODE_SHAPE or network.activations != MODE_ACTIVATIONS:
        raise Inexact(
            f"the firmware loads only {spell_shape(MODE_SHAPE)}-N networks with "
            f"{', '.join(MODE_ACTIVATIONS)}, and this is {spell_shape(shape)} with "
            f"{', '.join(network.activations)}"
        )
    tag, outputs = mode_for(tag, shape[-1])
    if outputs != shape[-1]:
        raise Inexact(f"{tag} has {outputs} outputs, and this model has {shape[-1]}")
    return tag


def mode_for(tag: str | None, outputs: int) -> tuple[str, int]:
    """The tag as the firmware spells it, and how many outputs its mode has: at least `outputs`."""
    sizes = [size for size in _MODE_OUTPUTS.values() if size >= outputs]
    modes = [mode for mode, size in _MODE_OUTPUTS.items() if size == min(sizes, default=0)]
    advice = f" ({', '.join(modes)})" if modes else ""
    if tag is None:
        raise CannotHold(f"it must name the mode that will load it: give --tag{advice}")
    if not (0 < len(tag) < 16 and tag.isascii() and tag.isprintable()):
        raise CannotHold(f"a tag is 1 to 15 ASCII characters, which {tag!r} is not")
    tag = next((mode for mode in _MODE_OUTPUTS if mode.lower() == tag.lower()), tag)
    size = _MODE_OUTPUTS.get(tag, outputs)
    if size < outputs:
        raise CannotHold(
            f"{tag} has {size} outputs, and this model has {outputs}: give another --tag{advice}"
        )
    return tag, size
