"""Makes a Mapper that suits this board, new or from what a model file held."""

import gc
import os

import board
from micropython import const
from nisps import Mapper, load
from nisps.kernels.on_demand import release_compiler
from nisps.mapper.mapping import WIDEST

from .blame import Blame
from .heap import borrow
from .settings import MAX_INPUTS, MAX_OUTPUTS, whole_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .arena import Arena

# An RP2350 has the heap to build a mapper among its garbage, and to finish it while it plays.
IS_ROOMY = getattr(board, "CHIP", "") != "rp2040"
_UNDO_BYTES = 36_000 if IS_ROOMY else 5_000  # all that the board's own mapping asks for

_HEADROOM = const(6_000)  # to save in
_TO_FINISH = const(18_000)  # its programs, and laying them out
_ROWS_OF_WORK = const(24)  # a value for each node, in each
_REST_OF_THE_BOOT = const(6_000)  # for the instrument's other parts, and the computer's link


class Unplayable(ValueError):
    """The file is whole, but this board cannot play it."""


class NoRoom(Unplayable):
    """The old mapping is in the flash, and `rescued` names the copy if one was made of it."""

    rescued: str | None = None
    again: tuple = ()  # what a chart leaves for Store.put_off


def sizes(inputs: object = None, outputs: object = None, hidden: "Any" = None) -> "dict[str, Any]":
    """For `fresh`. What is left out is the board's own."""
    chosen: dict[str, Any] = {}
    if inputs is not None:
        chosen["inputs"] = whole_number("inputs", inputs, 1, MAX_INPUTS)
    if outputs is not None:
        chosen["outputs"] = whole_number("outputs", outputs, 1, MAX_OUTPUTS)
    if hidden is not None:
        layers = hidden if hidden and isinstance(hidden, (tuple, list)) else (hidden,)
        chosen["hidden"] = [whole_number("a layer of hidden", size, 1, WIDEST) for size in layers]
    return chosen


def to_make(asked: tuple) -> "tuple[dict[str, Any], int]":
    """The arguments of `fresh`, with a seed of its own."""
    return sizes(*asked), 1 + int.from_bytes(os.urandom(3), "big")


def fresh(chosen: "dict[str, Any]", seed: int = 1) -> Mapper:
    """`fit` finishes it."""
    options: dict[str, Any] = dict(board.MAPPER, hurry=True, seed=seed)
    options.update(chosen)
    with Blame("MAPPER"):
        return Mapper(**options)


def new_arena() -> "Arena | None":
    """A Pico's buffers are small, and it has no heap to set aside."""
    try:
        if IS_ROOMY:
            from .arena import Arena

            return Arena()
    except MemoryError:
        pass
    return None


def to_load(path: str) -> tuple[str, int, bool]:
    """The arguments of `nisps.load`. A mapping gets the board's room for likes, if it had less."""
    return path, board.MAPPER.get("capacity", 0), True


def fit(model: "Any", arena: "Arena | None" = None, hurry: bool = False) -> Mapper:
    """Takes a Mapper, or the network of an MLP or a Trainer. In a hurry, the parts that only
    teaching needs are left for the ticks to lay out."""
    mapper = model
    if not isinstance(model, Mapper):
        net = _network_of(model)
        try:
            mapper = Mapper.from_network(net, **_options_for(net))
        except ValueError as error:
            raise Unplayable(str(error))
    _check_size(mapper.inputs, mapper.outputs)
    mapper.snapshots.limit(arena.bytes_left() - _work_bytes(mapper) if arena else _UNDO_BYTES)
    if not hurry:
        while len(mapper.unfinished) > 1:
            mapper.finish_some()
        tidy()
        gc.collect()
    mapper.finish_some(-1)
    mapper.limit_tick(board.TICK_CYCLES)
    return mapper


def vet(path: str, good_rig: object) -> None:
    """Refuses a file for what its header shows, while the old mapping still plays."""
    problem = load(path, unpack=lambda header, _: _problem_with(header, good_rig))
    if problem:
        raise Unplayable(problem)


def _problem_with(header: "dict[str, Any]", good_rig: object) -> str:
    kind, content = header["kind"], header["content"]
    if kind not in ("mapper", "network", "trainer"):
        return f"it holds a{'n' * (kind[0] == 'o')} {kind}, which is not a mapping"
    network = content.get("network", content)
    if "shape" not in network:
        return "it has layers other than dense ones"
    try:
        _check_size(content.get("inputs", 1), network["shape"][-1])
        rig = network["metadata"].get("rig", good_rig)
        if rig != good_rig:
            borrow("rigs").check(rig)
    except ValueError as error:
        return str(error)
    return ""


def has_headroom(mapper: Mapper, booting: bool) -> bool:
    gc.collect()
    return (
        gc.mem_free()
        >= _HEADROOM + bool(mapper.unfinished) * _TO_FINISH + booting * _REST_OF_THE_BOOT
    )


def tidy() -> None:
    """Comes after anything has been built."""
    if not IS_ROOMY:
        release_compiler()


def _work_bytes(mapper: Mapper) -> int:
    return _ROWS_OF_WORK * 4 * sum(mapper.shape)


def _check_size(inputs: int, outputs: int) -> None:
    if inputs > MAX_INPUTS or outputs > MAX_OUTPUTS:
        raise Unplayable(f"the limit is {MAX_INPUTS} inputs and {MAX_OUTPUTS} outputs")


def _network_of(model: "Any") -> "Any":
    # By name, because touching a class would load its module.
    kind = type(model).__name__
    if kind not in ("MLP", "Trainer"):
        raise Unplayable(f"it holds a {kind}, which is not a mapping")
    return model if kind == "MLP" else model.net


def _options_for(net: "Any") -> "dict[str, Any]":
    options = {k: v for k, v in board.MAPPER.items() if k not in ("inputs", "outputs", "hidden")}
    options["hurry"] = True
    if "padding" in net.metadata:  # the C++ firmware pads whatever its joystick leaves unused
        options["inputs"] = min(net.shape[0], board.MAPPER["inputs"])
    return options
