# The RP2350's back end: one routine of Thumb-2 with FPU instructions runs a whole program.
# Its source is tools/memlnaut_tools/kernels/sources/asm_fpu.s.

from micropython import const

from . import instructions as kinds
from .asm_fpu import machine
from .instructions import Instruction
from .views import ONE, same

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = ("CALL_PRICE", "ROUTINES", "choose", "fuse", "machine", "rule")

CALL_PRICE = 2000
# Each routine's place in the assembly's table, and its modelled cycles for an element.
ROUTINES = {
    "elementwise": (0, 13),
    "gather": (1, 4),
    "uniform": (2, 22),
    "limit": (3, 3),
    "increment": (4, 0),
    "skip": (5, 0),
    "draw": (6, 30),
    "sgd": (7, 6),
    "rmsprop": (8, 45),
    "adam": (9, 49),
    "leaky": (10, 5),
    "clamp": (11, 7),
    "smooth": (12, 42),
    "step slope": (13, 10),
    "smooth slope": (14, 8),
    "squared error": (15, 8),
    "squares": (16, 0),
    "scale": (17, 4),
    "scalar": (18, 0),
    "column sums": (19, 0),
    "row product": (20, 0),
    "product": (21, 1),
    "turn": (22, 100),
}
_INSTRUCTION = const(90)
_ROW = const(35)
_SLOWER = kinds.DIV, kinds.SQRT, kinds.ABOVE, kinds.POWER_OF_TWO
_DEARER = const(13)  # at most, for an element of those, or of a fused pass
_TILE_TERMS = const(2)  # starting and storing a sum costs about as much as two terms
_KERNEL = const(3000)
_INFINITY = 0x7F800000
_ONE = const(0x3F800000)

# What has been fused into an instruction, which is then its variant.
_LEAKY = const(1)
_SLOPE = const(2)
_CLAMP = const(3)
_ENDINGS = {"leaky": _LEAKY, "step slope": _SLOPE, "clamp": _CLAMP}
# The ways through a product, by how its operands lie.
_FORWARD = const(0)
_BACKWARD = const(2)
_GRADIENT = const(4)
_ALONG_BY_ONE = const(6)
_ACROSS_BY_ONE = const(8)
_ONE_BY_ONE = const(10)
_QUICK = const(1)  # added if FORWARD starts from one row, or another from zero


def rule(name: str) -> None:
    """The machine has them all."""


def fuse(held: Instruction, following: Instruction) -> bool:
    """A product's tiles can take an activation, or leaky ReLU's slope, before they are stored;
    and a squared error the step slope of the outputs that it has just read."""
    ending = _ENDINGS.get(following.name)
    if held.variant or not ending or not same(held.views[0], following.views[0]):
        return False
    (out, y), constants = following.views, following.numbers
    if same(out, y) == (ending == _SLOPE):  # an activation must be in place, and a slope not
        return False
    if held.name == "squared error" and ending == _SLOPE and same(held.views[1], y):
        held.variant, held.numbers = ending, constants
        return True
    if held.name != "product" or held.views[1].step != 1 or held.rows == 1:
        return False
    if ending == _SLOPE:
        if constants[:2] != [_INFINITY, _ONE]:
            return False
        constants = constants[2:]
    held.variant = ending
    held.views.append(y)
    held.numbers += constants
    return True


def choose(instruction: Instruction, rows: int, cols: int, depth: int) -> "tuple[Any, Any, int]":
    name, views, terms = instruction.name, instruction.views, 0
    if name not in ROUTINES:
        return instruction.kernel, None, _KERNEL + rows * cols * instruction.cycles
    if name == "product":
        name = _lay_out_product(instruction)
        way = instruction.numbers[7] if name == "product" else None
        terms = (depth + _TILE_TERMS) * _term_cycles(way, rows, cols)
    elif name == "elementwise" and instruction.rows == instruction.cols == 1:
        name = "scalar"
    elif instruction.variant and (name != "elementwise" or instruction.variant in _SLOWER):
        terms = rows * cols * _DEARER
    elif name == "elementwise" and instruction.variant == kinds.MUL and not instruction.numbers:
        if views[0].step and views[1].step and not views[2].step:
            name = "scale"
    number, cycles = ROUTINES[name]
    return number, None, _INSTRUCTION + rows * (_ROW + cols * cycles) + terms


def _term_cycles(way: int | None, rows: int, cols: int) -> int:
    """What each value of k costs a product: the smaller the tile, the more for each sum."""
    if way is None:
        return (7 * rows * cols + 1) // 2
    wide = cols & -4 if way < _ALONG_BY_ONE else 0
    tall = rows & -4 if way < _ONE_BY_ONE else 0
    narrow, short = cols - wide, rows - tall
    return tall * (3 * wide + 6 * narrow) + short * (5 * wide + 11 * narrow)


def _lay_out_product(product: Instruction) -> str:
    """Gives it the operands and numbers that its routine takes, and names that routine."""
    out, a, b, start = product.views[:4]
    if not product.variant:
        one_run = a.buffer is b.buffer and a.offset == b.offset and a.step == b.pitch == 1
        if out.rows == out.cols == 1 and one_run:
            product.cols, product.views, product.numbers = a.cols, [out, a, start], []
            return "squares"
        if a.buffer is ONE and out.rows == 1 and b.step == out.step:
            product.views, product.numbers = [out, b, start], [product.numbers[0], b.pitch]
            return "column sums"
        if out.rows == a.step == b.pitch == 1:
            product.numbers = [product.numbers[0], 4 * b.step, 4 * start.step]
            return "row product"
        product.views.append(out)
    for index in range(1, 7):
        product.numbers[index] *= 4
    if a.step == 1:
        way = _BACKWARD if b.step == 1 else _FORWARD if b.pitch == 1 else _ALONG_BY_ONE
    elif a.pitch == 1 or a.rows == 1:
        way = _GRADIENT if b.step == 1 else _ACROSS_BY_ONE
    else:
        way = _ONE_BY_ONE
    slow = start.pitch if way == _FORWARD else start.step
    product.numbers.insert(7, way if slow else way + _QUICK)
    return "product"
