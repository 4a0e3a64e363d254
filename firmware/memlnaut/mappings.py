"""Makes a Mapper that suits this board, new or from what a model file held."""

import gc
import os
import sys

import board
from micropython import const
from nisps import Mapper
from nisps.mapper.mapping import WIDEST

from .blame import Blame
from .heap import IS_ROOMY, Borrowed, tidy
from .refusals import Unplayable, check_size
from .settings import MAX_INPUTS, MAX_OUTPUTS, whole_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .arena import Arena

_UNDO_BYTES = 36_000 if IS_ROOMY else 5_000  # all that the board's own mapping asks for

_HEADROOM = const(6_000)  # to save in
_TO_FINISH = const(18_000)  # its programs, and laying them out
_ROWS_OF_WORK = const(24)  # a value for each node, in each
_REST_OF_THE_BOOT = const(25_000)  # a Pico's other parts, and their code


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


def renew(mapper: Mapper, chosen: "dict[str, Any]", seed: int) -> bool:
    """As `fresh`, in a mapper that is of no more use. False if that is built otherwise."""
    with Borrowed():
        from nisps.mapper import renewal

    return renewal.renew(mapper, dict(board.MAPPER, **chosen), seed)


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
    check_size(mapper.inputs, mapper.outputs)
    mapper.snapshots.limit(arena.bytes_left() - _work_bytes(mapper) if arena else _UNDO_BYTES)
    if not hurry:
        while len(mapper.unfinished) > 1:
            mapper.finish_some()
        tidy()
        gc.collect()
    mapper.finish_some(-1)
    mapper.limit_tick(board.TICK_CYCLES)
    return mapper


def has_headroom(mapper: Mapper, is_new: bool) -> bool:
    """One that has been played before is allowed more."""
    needed = _HEADROOM + bool(mapper.unfinished) * _TO_FINISH if is_new else 0
    if "memlnaut.instrument" not in sys.modules:
        needed += _REST_OF_THE_BOOT + is_new * _HEADROOM
    gc.collect()
    return gc.mem_free() >= needed


def _work_bytes(mapper: Mapper) -> int:
    """What the arena must hold beside the weights of undo."""
    return 4 * (
        _ROWS_OF_WORK * sum(mapper.shape) + mapper.snapshots.wanted * len(mapper.pins.page)
    )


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
