# The instructions that need no float arithmetic of their own, in viper. A kernel is given the
# table of slots, the program's words and its place in them, and gives a status.

import micropython
from micropython import const

from .instructions import ABOVE, POWER_OF_TWO, Instruction
from .viper_calls import choose_call
from .viper_order import compare, convert, move
from .words import mix

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from viper_types import object, ptr32, uint

_FAULT = const(1)
_ROWS = const(0)
_NEXT = const(3)
_HEIGHT = const(2)
_WIDTH = const(3)
_OPERANDS = const(4)
_LOW_30 = const(0x3FFFFFFF)

# Modelled cycles, fitted to the emulator's counts and rounded up.
INSTRUCTION = const(3400)
ROW = const(1700)


def choose(instruction: Instruction, rows: int, cols: int) -> "tuple[Any, Any, int]":
    """As a back end's `choose`, for all but products and the elementwise ADD to SQRT."""
    name, variant, price = instruction.name, instruction.variant, INSTRUCTION
    if name == "elementwise":
        loop = compare if variant <= ABOVE else convert if variant <= POWER_OF_TWO else move
        return each_row, loop, price + rows * (ROW + cols * _LOOP_CYCLES[loop is convert])
    if name not in _PLAIN:
        return choose_call(instruction, rows, cols)
    kernel, cycles = _PLAIN[name]
    return kernel, None, price + rows * cols * cycles


@micropython.viper
def each_row(table: object, words: ptr32, at: int) -> int:
    # Feeds an elementwise instruction to its helper, which is a loop as in viper_floats.py.
    loop = table[words[at] >> 16 & 127]
    rows = (words[at + _HEIGHT] >> 1) * (words[_ROWS] if words[at + _HEIGHT] & 1 else 1)
    cols = (words[at + _WIDTH] >> 1) * (words[_ROWS] if words[at + _WIDTH] & 1 else 1)
    op = words[at] >> 24
    at += _OPERANDS
    to = words[at]
    i = words[at + 1]
    j = words[at + 2]
    out = table[to >> 1 & 127]
    x = table[i >> 1 & 127] if (i ^ to) & 254 else out
    y = table[j >> 1 & 127] if (j ^ to) & 254 else out
    to = to >> 8 << 5 | to & 1
    i = i >> 8 << 5 | i & 1
    j = j >> 8 << 5 | j & 1
    while not int(loop(i, j, to, x, y, out, cols, op)):
        rows -= 1
        if not rows:  # and an instruction of one row may have no pitches
            return 0
        to += words[at + 3] << 5
        i += words[at + 4] << 5
        j += words[at + 5] << 5
    return _FAULT


@micropython.viper
def gather(table: object, words: ptr32, at: int) -> int:
    rows = (words[at + _HEIGHT] >> 1) * (words[_ROWS] if words[at + _HEIGHT] & 1 else 1)
    cols = (words[at + _WIDTH] >> 1) * (words[_ROWS] if words[at + _WIDTH] & 1 else 1)
    at += _OPERANDS
    out = ptr32(table[words[at] >> 1 & 127])
    source = ptr32(table[words[at + 1] >> 1 & 127])
    picks = ptr32(table[words[at + 2] >> 1 & 127])
    for row in range(rows):
        pick = picks[(words[at + 2] >> 8) + row * words[at + 5]]
        if uint(pick) >= uint(words[at + 6]):
            return _FAULT
        to = (words[at] >> 8) + row * words[at + 3]
        pick = (words[at + 1] >> 8) + pick * words[at + 4]
        for col in range(cols):
            out[to + col] = source[pick + col]
    return 0


@micropython.viper
def uniform(table: object, words: ptr32, at: int) -> int:
    # Numbers in [1, 2), which depend only on the key, the stream and their place in the run.
    n = (words[at + _WIDTH] >> 1) * (words[_ROWS] if words[at + _WIDTH] & 1 else 1)
    at += _OPERANDS
    out = ptr32(table[words[at] >> 1 & 127])
    key = ptr32(table[words[at + 1] >> 1 & 127])
    first = int(mix(mix(key[words[at + 1] >> 8] & _LOW_30, 0), words[at + 2]))
    second = int(mix(mix(key[(words[at + 1] >> 8) + 1] & _LOW_30, 0), first))
    at = words[at] >> 8
    b = second
    while n:
        b = b + 0x278DDE6D & _LOW_30
        a = (b ^ b >> 15) * 0x2C1B3C6D & _LOW_30 ^ first
        a = (a ^ a >> 13) * 0x297A2D39 + second & _LOW_30
        a = (a ^ a >> 16) * 0x1ED5AD4B & _LOW_30
        out[at] = a >> 7 | 0x3F800000
        at += 1
        n -= 1
    return 0


@micropython.viper
def limit(table: object, words: ptr32, at: int) -> int:
    x = ptr32(table[words[at + _OPERANDS] >> 1 & 127])
    exponent = words[at + _OPERANDS + 1]
    i = words[at + _OPERANDS] >> 8
    end = i + (words[at + _WIDTH] >> 1) * (words[_ROWS] if words[at + _WIDTH] & 1 else 1)
    while i - end:
        if exponent - (x[i] >> 23 & 255) >> 31:
            return words[at + _OPERANDS + 2]
        i += 1
    return 0


@micropython.viper
def increment(table: object, words: ptr32, at: int) -> int:
    counter = ptr32(table[words[at + _OPERANDS] >> 1 & 127])
    at = words[at + _OPERANDS] >> 8
    low = counter[at] + 1
    counter[at] = low & _LOW_30
    counter[at + 1] += low >> 30 & 1
    return 0


@micropython.viper
def skip(table: object, words: ptr32, at: int) -> int:
    at += _OPERANDS
    if not ptr32(table[words[at] >> 1 & 127])[words[at] >> 8]:
        words[_NEXT] += words[at + 1]
    return 0


_LOOP_CYCLES = (135, 240)
_PLAIN = {
    "gather": (gather, 80),
    "uniform": (uniform, 180),
    "limit": (limit, 55),
    "increment": (increment, 0),
    "skip": (skip, 0),
}
