# A mapper in a file. docs/file-format.md lists what is in it.

from array import array

from .. import checks
from ..kernels.words import copy
from ..optimisers import Optimizer
from .field import Field, weight_count
from .gestures import Mapper
from .memory import COUNT, ROWS, STRAYED, UNLEARNT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..storage import Reader

_SETTINGS = ("dislike_strength", "learning_rate", "noise", "smoothing")


def pack(mapper: Mapper) -> "tuple[dict[str, Any], list[Any]]":
    memory, field, voice = mapper._memory, mapper._field, mapper._voice
    weights, page = memory.lasting()
    checks.all_finite("the weights", weights)
    network = {
        "shape": field.shape,
        "activations": field.activations,
        "scaled": [bool(scaling) for scaling in field.scalings],
        "metadata": mapper.metadata,
    }
    network_arrays = [part for scaling in field.scalings if scaling for part in scaling] + [
        weights
    ]
    optimizer, optimizer_arrays = mapper.optimizer._pack()
    optimizer["keys"] = []  # the moments would treble the file, and a lesson does without them
    header = {
        "network": network,
        "optimizer": optimizer,
        "inputs": field.inputs,
        "capacity": memory.capacity,
        "batch_size": mapper._learner.batch_size,
        "undo_depth": memory.depth,
        "seed": field.key[0],
        "draws": field.key[1],
        "likes": page[COUNT],
        "unlearnt": page[UNLEARNT],
        "strayed": page[STRAYED],
    }
    own = [
        array("f", [getattr(mapper, name) for name in _SETTINGS]),
        voice.position.values,
        voice.heard.values,
        voice.mask,
        mapper._push.cold_direction(),
    ]
    table, width = memoryview(memory.table), memory.width
    likes = [table[row * width : (row + 1) * width] for row in page[ROWS : ROWS + page[COUNT]]]
    return header, network_arrays + optimizer_arrays[:1] + own + likes


def unpack(header: "dict[str, Any]", reader: "Reader") -> Mapper:
    field = _read_field(header, reader)
    if header["optimizer"]["keys"]:
        raise ValueError("a mapper's optimiser is saved without its moments")
    mapper = Mapper(
        optimizer=Optimizer._unpack(header["optimizer"], reader),
        capacity=header["capacity"],
        batch_size=header["batch_size"],
        undo_depth=header["undo_depth"],
        _field=field,
    )
    mapper.metadata.update(header["network"]["metadata"])
    field.key[1] = checks.whole("draws", header["draws"], 0, checks.LARGEST_SEED)
    inputs, outputs = mapper.inputs, mapper.outputs

    def within(name: str, count: int, low: int = 0, high: int = 1) -> array:
        values = reader.floats(count)
        checks.all_finite(name, values)
        if min(values) < low or max(values) > high:
            raise ValueError(f"{name} must be from {low} to {high}")
        return values

    settings = reader.floats(len(_SETTINGS))
    position, output = within("the position", inputs), within("the output", outputs)
    mask = within("the focus", outputs)
    if any(0 < flag < 1 for flag in mask):
        raise ValueError("the focus must be 0 or 1")
    mapper._voice.heard.take(output)
    mapper.focus(mask)
    mapper._voice.position.take(position)
    mapper._catch_up()
    for name, value in zip(_SETTINGS, settings):
        setattr(mapper, name, value)
    push = mapper._push
    copy(push.work, push.cold_at, within("the first dislike's way", outputs, -2, 2), 0, outputs)

    for index in range(checks.whole("likes", header["likes"], 0, mapper.capacity)):
        mapper._spot.take(within("a like's position", inputs))
        mapper._sound.take(within("a like's output", outputs))
        if mapper._memory.add(mapper._spot, mapper._sound):
            raise ValueError(f"like {index + 1} is in the same place as an earlier one")
    mapper._pages[STRAYED] = checks.whole("strayed", header["strayed"], 0, 1)
    mapper._pages[UNLEARNT] = checks.whole("unlearnt", header["unlearnt"], 0, 1)
    mapper._learner.resume()
    return mapper


def _read_field(header: "dict[str, Any]", reader: "Reader") -> Field:
    network = header["network"]
    shape = network["shape"]
    reader.expect(weight_count(shape))
    field = Field(shape, network["activations"], header["inputs"], header["seed"])
    for side, size in enumerate((shape[0], shape[-1])):
        if network["scaled"][side]:
            from ..network import _scaling

            pair = reader.floats(size), reader.floats(size)
            field.scalings[side] = _scaling("a scaling", pair, size)
    reader.fill(field.weights)
    checks.all_finite("the weights", field.weights)
    return field
