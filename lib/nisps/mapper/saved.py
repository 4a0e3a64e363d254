# A mapper in a file. docs/file-format.md lists what is in it.

from array import array

from .. import checks
from ..kernels.words import zeros
from ..packing import Writer
from .pins import LEARNING, LESSON, RANDOMISED, STRAYED
from .player import Player
from .points import is_outside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterator

    from ..packing import Reader

_SETTINGS = ("dislike_strength", "learning_rate", "noise", "smoothing")


def pack(mapper: Player, file: Writer) -> "dict[str, Any]":
    pins, playback, net = mapper.pins, mapper.playback, mapper.mapping.net
    net.metadata = mapper.metadata
    header = {"network": net.pack(file), "inputs": pins.inputs, "capacity": pins.capacity}
    # The moments would treble the file, and a lesson does without them.
    header["optimizer"] = mapper.optimizer.pack_options(file)
    header["seed"], header["draws"] = mapper.randomiser.key
    header.update(batch_size=mapper.lesson.batch_size, undo_depth=mapper.snapshots.wanted)
    header.update(unlearnt=int(pins.page[LESSON] == LEARNING), strayed=pins.page[STRAYED])
    header.update(likes=mapper.like_count, dislikes=mapper.dislike_count)
    file.version = 2
    file.arrays.append(array("f", [getattr(mapper, name) for name in _SETTINGS]))
    file.arrays += [
        playback.position.values,
        playback.heard.values,
        playback.mask,
        mapper.push.cold,
    ]
    file.arrays += pins.in_file_order()
    return header


def refill(mapper: "Any", header: "dict[str, Any]", file: "Reader") -> bool:
    """Makes a mapper what the file's would be, which takes far less than building one. False, with
    the mapper as it was, if they are not built alike. After an error it is of no use.

    It is for `load(path, unpack=mapper.refill)`."""
    if header["kind"] != mapper.KIND or mapper.unfinished:
        return False
    header = header["content"]
    net, own, stored = mapper.mapping.net, Writer(), header["network"]
    scalings = net.input_scaling, net.output_scaling
    if (
        (tuple(stored.get("shape", ())), tuple(stored.get("activations", ())))
        != (net.shape, net.activations)
        or stored["scaled"] != [bool(scaling) for scaling in scalings]
        or max(header["capacity"], file.least_capacity) != mapper.pins.capacity
        or (header["inputs"], header["batch_size"])
        != (mapper.pins.inputs, mapper.lesson.batch_size)
        or header["undo_depth"] != mapper.snapshots.wanted
        or header["optimizer"] != mapper.optimizer.pack_options(own)
    ):
        return False
    parts = [part for scaling in scalings for part in scaling or ()] + [net.parameters]
    if file.peek(sum(map(len, parts)), len(own.arrays[0])) != bytes(own.arrays[0]):
        return False
    mapper.start_over(checks.whole("seed", header["seed"], 0, checks.LARGEST_SEED))
    for part in parts:
        file.fill(part)
        checks.all_finite("the weights", part)
    file.floats(len(own.arrays[0]))
    mapper.metadata = net.metadata = dict(stored["metadata"])
    read_state(mapper, header, file)
    return True


def read_state(mapper: Player, header: "dict[str, Any]", file: "Reader") -> None:
    """All that follows the network and the optimiser."""
    pins, playback = mapper.pins, mapper.playback
    mapper.randomiser.key[1] = checks.whole("draws", header["draws"], 0, checks.LARGEST_SEED)
    settings = file.floats(len(_SETTINGS))
    position = _within(file, "the position", pins.inputs)
    output, mask = (
        _within(file, "the output", pins.outputs),
        _within(file, "the focus", pins.outputs),
    )
    if any(0 < flag < 1 for flag in mask):
        raise ValueError("the focus must be 0 or 1")
    for index, value in enumerate(_within(file, "the first dislike's way", pins.outputs, -2, 2)):
        mapper.push.cold[index] = value
    likes = checks.whole("likes", header["likes"], 0, header["capacity"])
    dislikes = checks.whole("dislikes", header.get("dislikes", 0), 0, pins.room - likes)
    strayed = checks.whole("strayed", header["strayed"], 0, RANDOMISED)
    unlearnt = checks.whole("unlearnt", header["unlearnt"], 0, 1)
    playback.heard.take(output)
    playback.stale[0] = 0  # or the outputs that are out of focus would be played over
    mapper.focus(mask)
    playback.position.take(position)
    mapper.restore(
        _rows(file, pins.width, dislikes + likes), likes, dislikes, strayed, unlearnt > 0
    )
    for name, value in zip(_SETTINGS, settings):
        setattr(mapper, name, value)


def _rows(file: "Reader", width: int, count: int) -> "Iterator[array]":
    """Each is in the same array, as garbage would make a change of song late."""
    row = zeros("f", width)
    for _ in range(count):
        file.fill(row)
        if is_outside(row, width):
            checks.all_finite("a like or a dislike", row)
            raise ValueError("a like or a dislike must be from 0 to 1")
        yield row


def _within(file: "Reader", name: str, count: int, low: int = 0, high: int = 1) -> array:
    values = file.floats(count)
    checks.all_finite(name, values)
    if min(values) < low or max(values) > high:
        raise ValueError(f"{name} must be from {low} to {high}")
    return values
