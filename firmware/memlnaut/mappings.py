"""Makes a Mapper that suits this board, new or from what a model file held."""

import gc

import board
from micropython import const
from nisps import Mapper

from .blame import Blame
from .settings import MAX_INPUTS, MAX_OUTPUTS, whole_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_HEADROOM = const(6_000)  # to save in
_REST_OF_THE_BOOT = const(6_000)  # for the instrument's other parts, and the computer's link


class Unplayable(ValueError):
    """The file is whole, but this board cannot play it."""


class NoRoom(Unplayable):
    """The old mapping is in the flash, and `rescued` names the copy if one was made of it."""

    rescued: str | None = None


def fresh(
    inputs: object = None, outputs: object = None, hidden: "Any" = None, seed: int = 1
) -> Mapper:
    sizes: dict[str, Any] = dict(board.MAPPER)
    if inputs is not None:
        sizes["inputs"] = whole_number("inputs", inputs, 1, MAX_INPUTS)
    if outputs is not None:
        sizes["outputs"] = whole_number("outputs", outputs, 1, MAX_OUTPUTS)
    if hidden is not None:
        sizes["hidden"] = (hidden,) if isinstance(hidden, int) else hidden
        return Mapper(seed=seed, **sizes)
    with Blame("MAPPER"):
        return Mapper(seed=seed, **sizes)


def capacity() -> int:
    """A mapping that was saved with room for fewer likes is given this much."""
    return board.MAPPER.get("capacity", 0)


def fit(model: "Any") -> Mapper:
    """Takes a Mapper, or the network of an MLP or a Trainer."""
    mapper = model
    if not isinstance(model, Mapper):
        net = _network_of(model)
        try:
            mapper = Mapper.from_network(net, **_options_for(net))
        except ValueError as error:
            raise Unplayable(str(error))
    if mapper.inputs > MAX_INPUTS or mapper.outputs > MAX_OUTPUTS:
        raise Unplayable(f"the limit is {MAX_INPUTS} inputs and {MAX_OUTPUTS} outputs")
    mapper.limit_tick(board.TICK_CYCLES)
    return mapper


def has_headroom(booting: bool) -> bool:
    gc.collect()
    return gc.mem_free() >= _HEADROOM + booting * _REST_OF_THE_BOOT


def _network_of(model: "Any") -> "Any":
    # By name, because touching a class would load its module.
    kind = type(model).__name__
    if kind not in ("MLP", "Trainer"):
        raise Unplayable(f"it holds a {kind}, which is not a mapping")
    return model if kind == "MLP" else model.net


def _options_for(net: "Any") -> "dict[str, Any]":
    options = {k: v for k, v in board.MAPPER.items() if k not in ("inputs", "outputs", "hidden")}
    if "padding" in net.metadata:  # the C++ firmware pads whatever its joystick leaves unused
        options["inputs"] = min(net.shape[0], board.MAPPER["inputs"])
    return options
