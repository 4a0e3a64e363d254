# The RP2040's back end: products and elementwise arithmetic through the boot ROM's floats.
# The optimiser updates, and whatever needs no float arithmetic, stay in viper.

import micropython
from micropython import const

from .asm_rom import dot_products, elementwise, float_table
from .rows import each_row
from .viper_order import compare, convert, move
from .words import bound, uniform

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import object, ptr32

__all__ = ("FUSED", "SCRATCH", "bound", "run")

FUSED = False
SCRATCH = const(14)

_ROWS = const(0)
_NEXT = const(1)
_START = const(2)
_ADDRESSES = const(3)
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
_ABOVE = const(8)
_POWER_OF_TWO = const(11)
_UNIFORM = const(14)
_STOP_UNLESS = const(15)
_FORWARD = const(17)
_ROM_SQRT = const(6)  # add, subtract, multiply and divide are the table's first four


@micropython.viper
def run(code: object, a: object, b: object, c: object, d: object) -> int:
    words = ptr32(code)
    words[_ADDRESSES] = int(ptr32(a))
    words[_ADDRESSES + 1] = int(ptr32(b))
    words[_ADDRESSES + 2] = int(ptr32(c))
    words[_ADDRESSES + 3] = int(ptr32(d))
    words[_ADDRESSES + 4] = int(words)
    if not words[_TABLE]:
        words[_TABLE] = int(float_table())
    at = words[_START]
    while words[at]:
        words[_NEXT] = at
        op = words[at] & 255
        if op == _STOP_UNLESS:
            if not words[words[at + 1]]:
                break
        elif op <= _SQRT or op >= _FORWARD:
            if int(arithmetic(code, at, op)):
                return 1
        else:
            if op <= _POWER_OF_TWO:
                loop = compare if op <= _ABOVE else convert
            else:
                loop = uniform if op == _UNIFORM else move
            if int(each_row(loop, code, a, b, c, d)):
                return 1
        at += words[at] >> 8
    return 0


@micropython.viper
def arithmetic(code: object, at: int, op: int) -> int:
    words = ptr32(code)
    table = ptr32(words[_TABLE])
    rows = (words[at + 1] >> 1) * (words[_ROWS] if words[at + 1] & 1 else 1)
    words[_COUNT] = (words[at + 2] >> 1) * (words[_ROWS] if words[at + 2] & 1 else 1)
    for index in range(3):
        operand = words[at + 3 + index]
        words[_OUT + index] = words[_ADDRESSES + (operand >> 2 & 7)] + (operand >> 5 << 2)
    if op >= _FORWARD:
        kernel = dot_products
        operand = words[at + 12]
        words[_FIRST] = words[_ADDRESSES + (operand >> 2 & 7)] + (operand >> 5 << 2)
        words[_FIRST_STEP] = (operand & 1) << 2
        words[_ROUTINE] = table[_MUL - 1]
        words[_ADD_ROUTINE] = table[0]
        words[_DEPTH] = (words[at + 9] >> 1) * (words[_ROWS] if words[at + 9] & 1 else 1)
        words[_X_STEP] = words[at + 10] << 2
        words[_Y_STEP] = words[at + 11] << 2
        words[_Y_PITCH] = words[at + 8] << 2
    else:
        kernel = elementwise
        words[_ROUTINE] = table[_ROM_SQRT if op == _SQRT else op - 1]
        words[_OUT_STEP] = (words[at + 3] & 1) << 2
        words[_X_STEP] = (words[at + 4] & 1) << 2
        words[_Y_STEP] = (words[at + 5] & 1) << 2
    while True:
        if int(kernel(code)):
            return 1
        rows -= 1
        if not rows:  # and an instruction of one row may have no pitches
            return 0
        words[_OUT] += words[at + 6] << 2
        words[_X] += words[at + 7] << 2
        if op < _FORWARD:
            words[_Y] += words[at + 8] << 2
