# A fresh mapping in a mapper that exists, as a small board may have no room to build another.

from array import array

from ..optimisers import Adam
from ..packing import Writer
from .player import BATCH, RATE, UNDO_DEPTH, design

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .gestures import Mapper

_SIZES = ("inputs", "outputs", "hidden")


def renew(mapper: "Mapper", options: "dict[str, Any]", seed: int) -> bool:
    """Makes it what Mapper(seed=seed, **options) would be, but for the way that a first dislike
    goes. False, with the mapper as it was, unless it is built as that would be."""
    if mapper.unfinished or not _is_built_as(mapper, options):
        return False
    mapper.start_over(seed)
    mapper.randomiser.key[1] = 0
    mapper.randomiser.randomise(mapper.mapping.weights)
    mapper.metadata = mapper.mapping.net.metadata = {}
    mapper.dislike_strength = mapper.learning_rate = 1
    mapper.focus(None)
    mapper.move([0.5] * mapper.inputs)
    mapper.restore((), 0, 0, 0, False)
    return True


def _is_built_as(mapper: "Mapper", options: "dict[str, Any]") -> bool:
    net, packed = mapper.mapping.net, Writer()
    rule = mapper.optimizer.pack_options(packed)  # an Adam to compare it with needs the compiler
    found = {
        "inputs": mapper.pins.inputs,
        "capacity": mapper.pins.capacity,
        "batch_size": mapper.lesson.batch_size,
        "undo_depth": mapper.snapshots.wanted,
    }
    wanted = dict({"batch_size": BATCH, "undo_depth": UNDO_DEPTH}, **options)
    if set(wanted) != set(found) | set(_SIZES):
        return False
    return (
        all([wanted[name] == found[name] for name in found])
        and (net.shape, net.activations) == design(*[wanted[name] for name in _SIZES])
        and not (net.input_scaling or net.output_scaling)
        and (rule["rule"], rule["warmup_steps"]) == (Adam.NAME, 0)
        and bytes(packed.arrays[0]) == bytes(array("f", (RATE, 0)))
    )
