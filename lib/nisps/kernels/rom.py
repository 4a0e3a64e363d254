# The RP2040's back end: one routine of ARMv6-M runs all but the optimisers' updates, which stay in
# viper. Its source is tools/memlnaut_tools/kernels/sources/asm_rom.s.

from micropython import const

from .asm_rom import machine
from .viper_calls import choose_call, rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .instructions import Instruction

__all__ = ("CALL_PRICE", "ROUTINES", "choose", "fuse", "machine", "rule")

CALL_PRICE = 5000

# The routines' numbers. Those of the elementwise ones are their variants.
_PRODUCT = const(0)
_LEAKY = const(13)
_CLAMP = const(14)
_SMOOTH = const(15)
_STEP_SLOPE = const(16)
_SMOOTH_SLOPE = const(17)
_GATHER = const(18)
_UNIFORM = const(19)
_LIMIT = const(20)
_INCREMENT = const(21)
_SKIP = const(22)

# Each one's number, and its modelled cycles for an element.
ROUTINES = {
    "product": (_PRODUCT, 70),
    "elementwise": (0, 0),
    "leaky": (_LEAKY, 60),
    "clamp": (_CLAMP, 220),
    "smooth": (_SMOOTH, 1330),
    "step slope": (_STEP_SLOPE, 95),
    "smooth slope": (_SMOOTH_SLOPE, 335),
    "gather": (_GATHER, 7),
    "uniform": (_UNIFORM, 47),
    "limit": (_LIMIT, 9),
    "increment": (_INCREMENT, 0),
    "skip": (_SKIP, 0),
}
_BY_VARIANT = (0, 105, 105, 80, 105, 100, 40, 40, 42, 45, 60, 25, 20)
_INSTRUCTION = const(250)
_ROW = const(50)
_UNPACK = const(30)
_TERM = const(69)


def fuse(held: Instruction, following: Instruction) -> bool:
    return False


def choose(instruction: Instruction, rows: int, cols: int, depth: int) -> "tuple[Any, Any, int]":
    if instruction.name not in ROUTINES:
        return choose_call(instruction, rows, cols)
    number, cycles = ROUTINES[instruction.name]
    row = _ROW + cols * (cycles + _BY_VARIANT[instruction.variant])
    if instruction.name == "product":
        row += depth * (_UNPACK + cols * _TERM)
    return number + instruction.variant, None, _INSTRUCTION + rows * row
