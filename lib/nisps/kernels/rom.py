# The RP2040's back end: products and elementwise arithmetic through the boot ROM's floats.
# The optimiser updates, and whatever needs no float arithmetic, stay in viper.

import micropython
from micropython import const

from . import viper_kernels
from .asm_rom import dot_products, elementwise, float_table
from .instructions import Instruction
from .viper_kernels import INSTRUCTION, ROW, rule
from .words import zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from viper_types import object, ptr32

__all__ = ("CALL_PRICE", "ROUTINES", "choose", "fuse", "machine", "rule")

machine = None
ROUTINES = ()
CALL_PRICE = 5000

_ROWS = const(0)
# The scratch words carry the assembly's arguments. Steps are in bytes.
_OUT = const(8)
_X = const(9)
_Y = const(10)
_COUNT = const(11)
_ROUTINE = const(12)
_X_STEP = const(13)
_Y_STEP = const(14)
_OUT_STEP = const(15)
_ADD_ROUTINE = const(16)
_DEPTH = const(17)
_Y_PITCH = const(18)
_FIRST = const(19)
_FIRST_STEP = const(20)
_TABLE = const(21)

_MUL = const(3)
_SQRT = const(5)
_ROM_SQRT = const(6)  # add, subtract, multiply and divide are the table's first four

_scratch = zeros("i", _TABLE + 1)
_scratch[_TABLE] = float_table()


def fuse(held: Instruction, following: Instruction) -> bool:
    return False


def choose(instruction: Instruction, rows: int, cols: int, depth: int) -> "tuple[Any, Any, int]":
    if instruction.name == "product":
        return arithmetic, _scratch, INSTRUCTION + rows * (ROW + cols * (110 + 150 * depth))
    if 0 < instruction.variant <= _SQRT:
        return arithmetic, _scratch, INSTRUCTION + rows * (ROW + cols * 110)
    return viper_kernels.choose(instruction, rows, cols)


@micropython.viper
def arithmetic(table: object, words: ptr32, at: int) -> int:
    scratch = table[words[at] >> 16 & 127]
    s = ptr32(scratch)
    routines = ptr32(s[_TABLE])
    op = words[at] >> 24
    rows = (words[at + 2] >> 1) * (words[_ROWS] if words[at + 2] & 1 else 1)
    s[_COUNT] = (words[at + 3] >> 1) * (words[_ROWS] if words[at + 3] & 1 else 1)
    for index in range(3):
        operand = words[at + 4 + index]
        s[_OUT + index] = int(ptr32(table[operand >> 1 & 127])) + (operand >> 8 << 2)
    if op:
        kernel = elementwise
        s[_ROUTINE] = routines[_ROM_SQRT if op == _SQRT else op - 1]
        s[_OUT_STEP] = (words[at + 4] & 1) << 2
        s[_X_STEP] = (words[at + 5] & 1) << 2
        s[_Y_STEP] = (words[at + 6] & 1) << 2
    else:
        kernel = dot_products
        operand = words[at + 7]
        s[_FIRST] = int(ptr32(table[operand >> 1 & 127])) + (operand >> 8 << 2)
        s[_FIRST_STEP] = (operand & 1) << 2
        s[_ROUTINE] = routines[_MUL - 1]
        s[_ADD_ROUTINE] = routines[0]
        s[_DEPTH] = (words[at + 8] >> 1) * (words[_ROWS] if words[at + 8] & 1 else 1)
        s[_X_STEP] = words[at + 11] << 2
        s[_Y_STEP] = words[at + 13] << 2
        s[_Y_PITCH] = words[at + 12] << 2
        at += 2
    while not int(kernel(scratch)):
        rows -= 1
        if not rows:  # and an instruction of one row may have no pitches
            return 0
        s[_OUT] += words[at + 7] << 2
        s[_X] += words[at + 8] << 2
        if op:
            s[_Y] += words[at + 9] << 2
        else:
            s[_FIRST] += words[at + 12] << 2
    return 1
