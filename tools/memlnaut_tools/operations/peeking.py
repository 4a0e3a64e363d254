"""The computer's end of the firmware's `peeking`, which has the protocol."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from memlnaut_tools.link.connection import Link
from memlnaut_tools.operations.instrument import FULL_LEVEL

_LOOP = "__import__('memlnaut.peeking').peeking.serve()"
_NUMBERS = 16  # in a request


class Peek(NamedTuple):
    revision: int
    learning: bool
    loss: int  # in millionths
    knobs: list[float]
    position: list[int]
    outputs: list[int]
    midi: bytes  # USB MIDI events


def can_do(action: Sequence[Any], inputs: int) -> bool:
    """Of `remote`'s actions: a move that is no jump, and setting an output."""
    is_move = action[0] == "point" and not action[3] and len(action[1]) == inputs
    return is_move or action[0] == "set_output"


def peek(
    link: Link, action: Sequence[Any] | None, sizes: tuple[int, int], with_midi: bool
) -> Peek | None:
    """None if there is news, or the action may not have been done: that takes an exchange."""
    letter, given = "L", []
    if action and action[0] == "point":
        letter, given = "K" if action[2] else "M", _levels(action[1])
    elif action:
        letter, given = "O", list(action[1:])
    found = _ask(link, letter.lower() if with_midi else letter, given)
    if not found:
        return None
    outputs_at, midi_at = 7 + sizes[0], 7 + sum(sizes)
    midi = [(8 | n >> 18, 128 | n >> 14, n >> 7 & 127, n & 127) for n in found[midi_at:]]
    return Peek(
        found[0],
        bool(found[1]),
        found[2],
        [millionths / 1e6 for millionths in found[3:7]],
        found[7:outputs_at],
        found[outputs_at:midi_at],
        bytes(byte for event in midi for byte in event),
    )


def sound_at(link: Link, position: Sequence[float]) -> list[int]:
    """The mapping's outputs there. There are none if it overflows, or has changed its size."""
    return _ask(link, "S", _levels(position))


def _levels(position: Sequence[float]) -> list[int]:
    return [round(value * FULL_LEVEL) for value in position]


def _request(letter: str, numbers: Sequence[int] = ()) -> bytes:
    padded = [*numbers, *[0] * (_NUMBERS - len(numbers))]
    return letter.encode() + bytes(n >> shift & 127 | 128 for n in padded for shift in (14, 7, 0))


def _ask(link: Link, letter: str, numbers: Sequence[int]) -> list[int]:
    data = [byte & 127 for byte in link.chat(_LOOP, _request(letter, numbers), b"\r")]
    return [data[at] << 14 | data[at + 1] << 7 | data[at + 2] for at in range(0, len(data), 3)]
