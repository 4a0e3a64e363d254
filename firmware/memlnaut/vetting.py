"""Whether a file is one that this board can play, by its header."""

import board
from nisps import load

from .heap import borrow
from .refusals import Unplayable, check_size

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def to_load(path: str) -> tuple[str, int, bool]:
    """The arguments of `nisps.load`. A mapping gets the board's room for likes, if it had less."""
    return path, board.MAPPER.get("capacity", 0), True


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
        check_size(content.get("inputs", 1), network["shape"][-1])
        rig = network["metadata"].get("rig", good_rig)
        if rig != good_rig:
            borrow("rig_checks").check(rig)
    except ValueError as error:
        return str(error)
    return ""
