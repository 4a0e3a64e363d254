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
    "elementwise": (0, 15),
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
    "smooth": (12, 43),
    "step slope": (13, 10),
    "smooth slope": (14, 8),
    "squared error": (15, 8),
    "squares": (16, 4),
    "scale": (17, 4),
    "column sums": (18, 4),
    "product": (19, 4),
}
_INSTRUCTION = const(120)
_ROW = const(25)
_KERNEL = const(3000)
_INFINITY = 0x7F800000
_ONE = const(0x3F800000)

# How a product ends, which is its variant.
_LEAKY = const(1)
_SLOPE = const(2)
# The ways through a product, by how its operands lie.
_FORWARD = const(0)
_BACKWARD = const(2)
_GRADIENT = const(4)
_ALONG_BY_ONE = const(6)
_ACROSS_BY_ONE = const(8)
_ONE_BY_ONE = const(10)
_QUICK = const(1)  # added if it starts from one row


def rule(name: str) -> None:
    """The machine has them all."""


def fuse(held: Instruction, following: Instruction) -> bool:
    """Leaky ReLU, or its slope, is applied to a product's tiles before they are stored."""
    if held.name != "product" or held.variant or following.name not in ("leaky", "step slope"):
        return False
    out, y = following.views
    if not same(held.views[0], out) or held.views[1].step != 1:
        return False
    if following.name == "leaky":
        variant = _LEAKY if same(out, y) else 0
    else:
        variant = _SLOPE if following.numbers[:2] == [_INFINITY, _ONE] and not same(out, y) else 0
    if variant:
        held.variant = variant
        held.views.append(y)
        held.numbers.append(following.numbers[-1])
    return variant > 0


def choose(instruction: Instruction, rows: int, cols: int, depth: int) -> "tuple[Any, Any, int]":
    name, views, terms = instruction.name, instruction.views, 0
    if name not in ROUTINES:
        return instruction.kernel, None, _KERNEL + rows * cols * instruction.cycles
    if name == "product":
        name = _lay_out_product(instruction)
        whole = (rows & -4) * (cols & -4)
        terms = depth * (3 * whole + 4 * (rows * cols - whole) + 3 * rows * (cols & 3))
    elif name == "elementwise" and instruction.variant == kinds.MUL and not instruction.numbers:
        if views[0].step and views[1].step and not views[2].step:
            name = "scale"
    number, cycles = ROUTINES[name]
    return number, None, _INSTRUCTION + rows * (_ROW + cols * cycles) + terms


def _lay_out_product(product: Instruction) -> str:
    """Gives it the operands and numbers that its routine takes, and names that routine."""
    out, a, b, start = product.views[:4]
    if not product.variant:
        one_run = a.buffer is b.buffer and a.offset == b.offset and a.step == b.pitch == 1
        if out.fills(1, 1) and one_run:
            product.cols, product.views, product.numbers = a.cols, [out, a, start], []
            return "squares"
        if a.buffer is ONE and out.rows == 1 and b.step == out.step:
            product.views, product.numbers = [out, b, start], [product.numbers[0], b.pitch]
            return "column sums"
        product.views.append(out)
        product.numbers.append(0)
    for index in range(1, 7):
        product.numbers[index] *= 4
    if a.step == 1:
        way = _BACKWARD if b.step == 1 else _FORWARD if b.pitch == 1 else _ALONG_BY_ONE
    elif a.pitch == 1 or a.rows == 1:
        way = _GRADIENT if b.step == 1 else _ACROSS_BY_ONE
    else:
        way = _ONE_BY_ONE
    product.numbers.append(way if start.pitch else way + _QUICK)
    return "product"
