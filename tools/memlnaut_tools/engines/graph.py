"""Signals, and the list of steps that arithmetic on them adds to.

A **fast** signal has a value for each frame, and a **slow** one a value for each block.
"""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any

MOST_STEPS = 1_000
LARGEST = 1e30


@dataclass(frozen=True, eq=False)
class Words:
    """So many of the "page" that the cores share, from `first`; or else of the program's own
    "state", or a delay "line", which start as zeros."""

    kind: str
    size: int = 1
    first: int = 0


@dataclass(frozen=True, eq=False)
class Table:
    values: tuple[float, ...]


class Signal:
    """The result of one instruction. Its operands are in the order that the assembly takes them:
    signals, words, tables, numbers and tuples of numbers. It goes `into` words, or anywhere."""

    __array_ufunc__ = None  # so that numpy's numbers leave the arithmetic to it

    def __init__(
        self, graph: "Graph", name: str, is_fast: bool, operands: tuple, into: Words | None
    ) -> None:
        self.graph, self.name, self.is_fast = graph, name, is_fast
        self.operands, self.into = operands, into

    def __add__(self, other: "Value") -> "Signal":
        return self if _is(other, 0) else self.graph.combine("add", self, other)

    def __mul__(self, other: "Value") -> "Signal":
        return self if _is(other, 1) else self.graph.combine("mul", self, other)

    __radd__, __rmul__ = __add__, __mul__

    def __sub__(self, other: "Value") -> "Signal":
        return self.graph.combine("sub", self, other)

    def __rsub__(self, other: "Value") -> "Signal":
        return self.graph.combine("sub", other, self)

    def __truediv__(self, other: "Value") -> "Signal":
        if isinstance(other, Signal):
            return self.graph.combine("div", self, other)
        return self * (1 / number("a divisor", other))

    def __rtruediv__(self, other: "Value") -> "Signal":
        return self.graph.combine("div", other, self)

    def __neg__(self) -> "Signal":
        return self * -1

    def __abs__(self) -> "Signal":
        return self.graph.combine("maximum", self, -self)

    def __mod__(self, other: "Value") -> "Signal":
        return self - other * self.graph.combine("floor", self / other)

    def __pow__(self, power: int) -> "Signal":
        if not any(_is(power, whole) for whole in range(1, 9)):
            raise ValueError("a signal's power is a whole number from 1 to 8")
        return self if power == 1 else self ** (power - 1) * self

    def __rpow__(self, base: float) -> "Signal":
        if number("what is raised to a signal", base) <= 0:
            raise ValueError(f"what is raised to a signal must be above 0, not {base!r}")
        return self.graph.combine("exp2", self if base == 2 else self * math.log2(base))

    def _has_no_value(self, *_: object) -> Any:
        raise ValueError(
            "a signal has no value until it plays. Use p.above, p.minimum, p.maximum, p.sine or "
            "p.table on it, in place of Python's own"
        )

    __bool__ = __float__ = __lt__ = __le__ = __gt__ = __ge__ = _has_no_value


Value = Signal | float


class Graph:
    def __init__(self) -> None:
        self.steps: list[Signal] = []
        self._ramps: dict[Signal, Signal] = {}

    def add(self, name: str, is_fast: bool, *operands: Any, into: Words | None = None) -> Signal:
        if len(self.steps) == MOST_STEPS:
            raise ValueError(f"it has more than {MOST_STEPS} steps, far more than fit in the time")
        self.steps.append(Signal(self, name, is_fast, operands, into))
        return self.steps[-1]

    def combine(self, name: str, x: Value, y: Value = 0) -> Signal:
        """Fast if either is."""
        if is_fast(x) or is_fast(y):
            return self.add(name, True, self.fast(x), self.fast(y))
        return self.add(name, False, either(x), either(y))

    def fast(self, x: Value) -> Value:
        """A slow signal is joined up by straight lines, as its steps would buzz."""
        if not isinstance(x, Signal) or x.is_fast:
            return either(x)
        if x not in self._ramps:
            self._ramps[x] = self.add("ramp", True, x, Words("state"))
        return self._ramps[x]


def either(x: Value) -> Value:
    return x if isinstance(x, Signal) else number("what is not a signal", x)


def slow(what: str, x: Value) -> Value:
    if is_fast(x):
        raise ValueError(f"{what} must be a number or a slow signal, such as p.lfo gives")
    return either(x)


def is_fast(x: Value) -> bool:
    return isinstance(x, Signal) and x.is_fast


def number(what: str, x: Any, low: float = -LARGEST, high: float = LARGEST) -> float:
    if not isinstance(x, Real) or not low <= float(x) <= high:
        limits = f" from {low:g} to {high:g}" * (high < LARGEST)
        shown = "a signal" if isinstance(x, Signal) else repr(x)[:40]
        raise ValueError(f"{what} must be a number{limits}, not {shown}")
    return float(x)


def _is(x: object, value: float) -> bool:
    return isinstance(x, Real) and x == value
