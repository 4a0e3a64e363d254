# The viper back end. It runs on any port that has viper, and it is the reference.

import sys

from . import viper_kernels
from .instructions import SQRT, Instruction
from .viper_calls import rule
from .viper_floats import arithmetic
from .viper_kernels import INSTRUCTION, ROW, each_row
from .viper_product import product

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = ("CALL_PRICE", "ROUTINES", "choose", "fuse", "machine", "rule")

machine = None  # assembly that runs instructions: machine(words, a, b, c)
ROUTINES = ()  # the names of the compounds that need not be spelt out

# Only the RP2 chips have a cycle model. Any other is taken to be as quick as an RP2350's FPU.
_SPEED = 1 if "RP2" in getattr(sys.implementation, "_machine", "") else 80
CALL_PRICE = 5000 if _SPEED == 1 else 2000
_ELEMENT = 420
_MULTIPLY_ADD = 440


def fuse(held: Instruction, following: Instruction) -> bool:
    """Whether `following` has been made a part of the instruction before it."""
    return False


def choose(instruction: Instruction, rows: int, cols: int, depth: int) -> "tuple[Any, Any, int]":
    """A kernel or the number of a machine's routine, any function that it calls, and the price."""
    if instruction.name == "product":
        return product, None, (INSTRUCTION + rows * cols * (depth + 1) * _MULTIPLY_ADD) // _SPEED
    if 0 < instruction.variant <= SQRT:
        return each_row, arithmetic, (INSTRUCTION + rows * (ROW + cols * _ELEMENT)) // _SPEED
    kernel, helper, price = viper_kernels.choose(instruction, rows, cols)
    return kernel, helper, price // _SPEED
