"""Makes a Mapper that suits this board, new or from a model file."""

import gc

import board
import nisps
from micropython import const

from .heap import packed
from .settings import MAX_OUTPUTS, whole_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

MAX_INPUTS = const(16)
_HEADROOM = const(6_000)


class Unplayable(ValueError):
    """The file is whole, but this board cannot play it."""


def fresh(inputs: object = None, outputs: object = None, seed: int = 1) -> "nisps.Mapper":
    sizes: dict[str, Any] = dict(board.MAPPER)
    if inputs is not None:
        sizes["inputs"] = whole_number("inputs", inputs, 1, MAX_INPUTS)
    if outputs is not None:
        sizes["outputs"] = whole_number("outputs", outputs, 1, MAX_OUTPUTS)
    kind = nisps.Mapper  # this imports it, after which there is less memory to reckon with
    mapper = packed(lambda: kind(seed=seed, **sizes))
    mapper.limit_tick(board.TICK_CYCLES)
    return mapper


def read(path: str) -> "nisps.Mapper":
    """Takes a saved Mapper, or the network of a saved MLP or Trainer."""
    kind = nisps.Mapper
    mapper = packed(nisps.load, path)
    if not isinstance(mapper, kind):
        mapper = packed(_from_network, mapper)
    if mapper.inputs > MAX_INPUTS or mapper.outputs > MAX_OUTPUTS:
        raise Unplayable(f"the limit is {MAX_INPUTS} inputs and {MAX_OUTPUTS} outputs")
    mapper.limit_tick(board.TICK_CYCLES)
    return mapper


def if_it_fits(make: "Callable[[], nisps.Mapper]") -> "nisps.Mapper | None":
    """None unless there is memory for the mapper, and enough left over to save it."""
    try:
        mapper = make()
    except MemoryError:
        return None
    gc.collect()
    return mapper if gc.mem_free() >= _HEADROOM else None


def _from_network(thing: "Any") -> "nisps.Mapper":
    # By name, because touching a class would load its module.
    kind = type(thing).__name__
    if kind not in ("MLP", "Trainer"):
        raise Unplayable(f"it holds a {kind}, which is not a mapping")
    net = thing if kind == "MLP" else thing.net
    options = {k: v for k, v in board.MAPPER.items() if k not in ("inputs", "outputs", "hidden")}
    if "padding" in net.metadata:  # the C++ firmware pads whatever its joystick leaves unused
        options["inputs"] = min(net.shape[0], board.MAPPER["inputs"])
    try:
        return nisps.Mapper.from_network(net, **options)
    except ValueError as error:
        raise Unplayable(str(error))
