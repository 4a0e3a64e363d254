# The instructions that stay in viper on the RP2040: updates, and calls of a program's own kernels.

import micropython
from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from viper_types import object, ptr32

    from .instructions import Instruction

_ROWS = const(0)
_WIDTH = const(3)
_OPERANDS = const(4)
_FIRST_WEIGHT = const(8)
_LAST_WEIGHT = const(9)
_COUNT = const(0)
_FIRST = const(14)
_LENGTH = const(15)

# Modelled cycles of a call, and of a weight.
_CALL = const(4000)
_RULES = {"sgd": 500, "rmsprop": 1650, "adam": 2250}


def rule(name: str) -> "Any":
    return getattr(__import__("nisps.kernels.viper_" + name, None, None, (name,)), name)


def choose_call(instruction: Instruction, rows: int, cols: int) -> "tuple[Any, Any, int]":
    if instruction.kernel:
        return instruction.kernel, None, _CALL + rows * cols * instruction.cycles
    return update, rule(instruction.name), _CALL + cols * _RULES[instruction.name]


@micropython.viper
def update(table: object, words: ptr32, at: int) -> int:
    # Hands a range of the weights to the rule, which is the instruction's helper.
    weights = table[words[at + _OPERANDS] >> 1 & 127]
    gradients = table[words[at + _OPERANDS + 1] >> 1 & 127]
    moments = table[words[at + _OPERANDS + 2] >> 1 & 127]
    settings = table[words[at + _OPERANDS + 3] >> 1 & 127]
    s = ptr32(settings)
    s[_LENGTH] = (words[at + _WIDTH] >> 1) * (words[_ROWS] if words[at + _WIDTH] & 1 else 1)
    s[_FIRST] = words[at + _FIRST_WEIGHT]
    last = words[at + _LAST_WEIGHT]
    s[_COUNT] = (last if last < s[_LENGTH] else s[_LENGTH]) - s[_FIRST]
    table[words[at] >> 16 & 127](settings, weights, gradients, moments)
    return 0
