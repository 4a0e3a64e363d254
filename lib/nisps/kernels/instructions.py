# Checks each kind of record, and lays it out as an instruction that any back end can take.
# Every function is given the most rows that a batch can have, and then the record's operands.

from array import array

from micropython import const

from .code import WHOLE
from .views import View, largest, overlap, same

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Sequence

# The variants of an elementwise instruction.
ADD = const(1)
SUB = const(2)
MUL = const(3)
DIV = const(4)
SQRT = const(5)
MINIMUM = const(6)
MAXIMUM = const(7)
ABOVE = const(8)
TO_INT = const(9)
FROM_INT = const(10)
POWER_OF_TWO = const(11)
COPY = const(12)

RULES = {"sgd": 0, "rmsprop": 1, "adam": 2}  # and the moments that each keeps


class Instruction:
    """Work on `rows` by `cols` elements. Its `views` and then its `numbers` are encoded in order.
    `kernel` and `cycles` are those of a call, which runs where a back end has nothing better."""

    surcharge = 0  # the cycles of whatever it repeats

    def __init__(
        self, name: str, shape: View, views: "Sequence[View]", numbers: "Sequence[int]" = ()
    ) -> None:
        self.name = name
        self.rows, self.cols = shape.rows, shape.cols
        self.views, self.numbers = list(views), list(numbers)
        self.variant = 0
        self.depth = 1  # the terms of each element
        self.writes = True  # to the first view
        self.kernel: Any = None
        self.cycles = 0


def count(size: int) -> int:
    """A size, encoded."""
    return size << 1 if size > 0 else -size << 1 | 1


def elementwise(most: int, variant: int, out: View, x: View, y: View) -> Instruction:
    """Numbers: the three pitches, unless it is all one run."""
    views, rows, cols = (out, x, y), 1, 1
    for view in views:
        rows, cols = rows if view.rows == 1 else view.rows, cols if view.cols == 1 else view.cols
    one_run = True
    for view in views:
        if view.rows not in (1, rows) or view.cols not in (1, cols):
            raise ValueError(f"{out}, {x} and {y} do not broadcast")
        if view.step > 1:
            raise ValueError(f"{view} is transposed, which only a product can take")
        if overlap(out, view, most) and not same(out, view):
            raise ValueError(f"{out} overlaps {view} without being the same view")
        one_run = one_run and (view.fills(1, 1) or view.fills(rows, cols))
    if (out.rows, out.cols) != (rows, cols) and not (same(out, x) or same(out, y)):
        raise ValueError(f"{out} is too small for the result of {x} and {y}")
    made = Instruction("elementwise", out, views, (out.pitch, x.pitch, y.pitch))
    made.rows, made.cols, made.variant = rows, cols, variant
    if one_run:
        made.rows, made.cols, made.numbers = 1, rows * cols, []
        for index, view in enumerate(views):
            made.views[index] = view.flat()
    return made


def product(most: int, out: View, a: View, b: View, start: View | None, zero: View) -> Instruction:
    """Numbers: the depth, out's pitch, a's steps in i and k, b's in j and k, start's pitch."""
    if (a.rows, a.cols, b.cols) != (out.rows, b.rows, out.cols):
        raise ValueError(f"{out} cannot be the product of {a} and {b}")
    if start and (
        start.rows not in (1, out.rows) or (start.cols, start.step) != (out.cols, out.step)
    ):
        raise ValueError(f"{out} cannot start from {start}")
    start = start or zero
    _check_rows(out, most)
    _check_apart(most, out, a, b)
    if not same(out, start):
        _check_apart(most, out, start)
    steps = count(a.cols), out.pitch, a.pitch, a.step, b.step, b.pitch, start.pitch
    made = Instruction("product", out, (out, a, b, start), steps)
    made.depth = a.cols
    return made


def gather(most: int, out: View, table: View, picks: View) -> Instruction:
    """Numbers: the three pitches, and the table's rows."""
    if (picks.rows, picks.cols, table.cols) != (out.rows, 1, out.cols) or table.rows < 0:
        raise ValueError(f"{out} cannot be the rows {picks} of {table}")
    _check_rows(out, most)
    if table.cols != 1 and table.step != 1:
        raise ValueError(f"{table} must have no gaps in its rows")
    _check_apart(most, out, table, picks)
    numbers = out.pitch, table.pitch, picks.pitch, table.rows
    return Instruction("gather", out, (out, table, picks), numbers)


def uniform(most: int, out: View, key: View, stream: int) -> Instruction:
    _check_pair(key)
    _check_apart(most, out, key)
    return Instruction("uniform", out.flat(), (out, key), (stream,))


def limit(most: int, x: View, exponent: int, status: int) -> Instruction:
    made = Instruction("limit", x.flat(), (x,), (exponent, status))
    made.writes = False
    return made


def increment(most: int, counter: View) -> Instruction:
    _check_pair(counter)
    return Instruction("increment", counter, (counter,))


def skip(most: int, flag: View) -> Instruction:
    """Number: how many words of instructions to skip, which the compiler fills in."""
    if not flag.fills(1, 1):
        raise ValueError(f"{flag} is not one word")
    made = Instruction("skip", flag, (flag,), (0,))
    made.writes = False
    return made


def update(
    most: int, rule: str, weights: View, gradients: View, moments: View, settings: View
) -> Instruction:
    """Numbers: the first weight, and the one after the last, which only a part of a run sets."""
    views, length = (weights, gradients, moments, settings), weights.cols
    sizes = length, length, length * RULES[rule], settings.buffer.size
    for index, view in enumerate(views):
        if sizes[index] and (view.offset or not view.fills(1, sizes[index])):
            raise ValueError(f"{view} does not fit an update of {weights} by {rule}")
        _check_apart(most, view, *views[:index])
    return Instruction(rule, weights, views, (0, WHOLE))


def call(
    most: int, name: str, kernel: "Any", cycles: int, views: "Sequence[View]", *numbers: int
) -> Instruction:
    made = Instruction(name, views[0], views, numbers)
    made.kernel, made.cycles = kernel, cycles
    return made


def compound(
    most: int, name: str, views: "Sequence[View]", constants: "Sequence[float]"
) -> Instruction | None:
    """One pass over two equal runs, if that is what it is. Numbers: the constants' bits."""
    out, x = views[:2]
    for index, view in enumerate(views):
        if not (view.fills(out.rows, out.cols) if index < 2 else view.fills(1, 1)):
            return None
        if view.end(most) > view.buffer.size:  # refused as it is spelt out, in the same words
            return None
        for other in views[:index]:
            if overlap(view, other, most) and not (index == 1 and same(out, x)):
                return None
    return Instruction(name, out.flat(), views, array("i", bytes(array("f", constants))))


def lay(most: int, *_: "Any") -> None:
    """The kind of a record that needs its place among the words, as a loop's ends do."""


def _check_apart(most: int, out: View, *others: View) -> None:
    for other in others:
        if overlap(out, other, most):
            raise ValueError(f"{out} overlaps {other}")


def _check_rows(out: View, most: int) -> None:
    if out.cols != 1 and out.step != 1 or out.rows != 1 and out.pitch < largest(out.cols, most):
        raise ValueError(f"{out} must have whole rows that do not overlap")


def _check_pair(view: View) -> None:
    if not view.fills(1, 2):
        raise ValueError(f"{view} is not a pair of words")
