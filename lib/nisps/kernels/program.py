# Builds vector programs: float32 arithmetic that is laid out once, then run in one call that
# allocates nothing. docs/architecture.md gives the encoding, which every back end reads.

from array import array

from micropython import const

from . import backend
from .words import copy, zeros

ROWS = const(0)  # the word of a program that says how many rows a batch has now
BATCH = const(0)  # a view with this many rows has however many that word says
OWN = const(4)  # buffers 0 to 3 are the caller's; this one is the program itself
_START = const(2)
_HEADER = const(8)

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
GATHER = const(13)
UNIFORM = const(14)
STOP_UNLESS = const(15)
CHECK_FINITE = const(16)
FORWARD = const(17)
BACKWARD = const(18)
GRADIENT = const(19)
# Only a back end with FUSED has the rest. The others are given them spelt out.
CLAMP = const(20)
SMOOTH = const(21)
STEP_SLOPE = const(22)
SMOOTH_SLOPE = const(23)
SQUARED_ERROR = const(24)
SQUARES = const(25)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterable


class View:
    """A matrix in a buffer. `pitch` is the number of words from one row to the next."""

    def __init__(
        self, bank: int, offset: int, cols: int = 1, rows: int = 1, pitch: int = -1
    ) -> None:
        self.bank = bank
        self.offset = offset
        self.cols = cols
        self.rows = rows
        self.pitch = 0 if rows == 1 else cols if pitch < 0 else pitch

    def columns(self, first: int, count: int = 1) -> "View":
        if first < 0 or first + count > self.cols:
            raise ValueError("those columns are outside the view")
        return View(self.bank, self.offset + first, count, self.rows, self.pitch)

    def is_scalar(self) -> bool:
        return self.rows == self.cols == 1

    def fills(self, rows: int, cols: int) -> bool:
        """Whether it has this shape, with no gaps between its rows."""
        return self.rows == rows and self.cols == cols and (rows == 1 or self.pitch == cols)

    def operand(self, step: bool = True) -> int:
        return self.offset << 5 | self.bank << 2 | step


class Layout:
    """Hands out views of one buffer, which then needs `size` words. A batch has `most` rows."""

    def __init__(self, bank: int, most: int = 1, start: int = 0) -> None:
        self.bank = bank
        self.most = most
        self.size = start

    def matrix(self, rows: int, cols: int) -> View:
        view = View(self.bank, self.size, cols, rows)
        self.size += cols * (rows or self.most)
        return view

    def vector(self, cols: int = 1) -> View:
        return self.matrix(1, cols)

    def batch(self, cols: int) -> View:
        return self.matrix(BATCH, cols)


def _count(rows: int, cols: int = 1) -> int:
    return cols << 1 | 1 if rows == BATCH else rows * cols << 1


class Program:
    """Operands are views or numbers, and broadcast as in numpy. Elements are worked out in
    order, so a narrow result that is also an operand accumulates. Values must be finite.

    Intermediate values go in `work`, or else in the program itself, whose batches then have at
    most `most` rows. No bounds are checked when it runs.
    """

    def __init__(self, most: int = 1, work: Layout | None = None) -> None:
        self._backend = backend()
        self.fused: bool = self._backend.FUSED
        self.own = Layout(OWN, most, _HEADER + self._backend.SCRATCH)
        self.work = work or self.own
        self.rows = View(OWN, ROWS)  # an int
        self._constants: dict[bytes, View] = {}
        self._spares: dict[int, tuple[int, int]] = {}
        self._words = array("i")

    def finish(self) -> tuple[array, Any]:
        """Gives (code, run). run(code, a, b, c, d) takes buffers 0 to 3, or 0 for an unused one.
        It returns nonzero, and may stop early, if a value overflows or is not a number."""
        start = self.own.size
        code = zeros("i", start + len(self._words) + 1)
        code[ROWS] = self.work.most
        code[_START] = start
        for raw, view in self._constants.items():
            copy(code, view.offset, array("i", raw), 0, view.cols)
        copy(code, start, self._words, 0, len(self._words))
        return code, self._backend.run

    def constant(self, values: Iterable[float], typecode: str = "f") -> View:
        raw = bytes(array(typecode, values))
        if raw not in self._constants:
            self._constants[raw] = self.own.vector(len(raw) // 4)
        return self._constants[raw]

    def spare(self, slot: int, like: View) -> View:
        """Room for an intermediate value, until the same slot is asked for again."""
        need = like.cols * (like.rows or self.work.most)
        offset, size = self._spares.get(slot, (0, 0))
        if size < need:
            if size and offset + size == self.work.size:
                self.work.size = offset
            offset = self.work.vector(need).offset
            self._spares[slot] = (offset, need)
        return View(self.work.bank, offset, like.cols, like.rows)

    def add(self, out: View, x: View | float, y: View | float) -> None:
        self.elementwise(ADD, out, x, y)

    def sub(self, out: View, x: View | float, y: View | float) -> None:
        self.elementwise(SUB, out, x, y)

    def mul(self, out: View, x: View | float, y: View | float) -> None:
        self.elementwise(MUL, out, x, y)

    def div(self, out: View, x: View | float, y: View | float) -> None:
        self.elementwise(DIV, out, x, y)

    def sqrt(self, out: View, x: View) -> None:
        self.elementwise(SQRT, out, x, x)

    def minimum(self, out: View, x: View | float, y: View | float) -> None:
        self.elementwise(MINIMUM, out, x, y)

    def maximum(self, out: View, x: View | float, y: View | float) -> None:
        self.elementwise(MAXIMUM, out, x, y)

    def clamp(self, out: View, x: View, low: View | float, high: View | float) -> None:
        self.maximum(out, x, low)
        self.minimum(out, out, high)

    def above(self, out: View, x: View | float, y: View | float) -> None:
        """1 where x > y, otherwise 0."""
        self.elementwise(ABOVE, out, x, y)

    def to_int(self, out: View, x: View) -> None:
        """To the nearest int32, ties to even. |x| must be under 2^31."""
        self.elementwise(TO_INT, out, x, x)

    def from_int(self, out: View, x: View) -> None:
        self.elementwise(FROM_INT, out, x, x)

    def power_of_two(self, out: View, x: View) -> None:
        """2^x, for ints from -126 to 127."""
        self.elementwise(POWER_OF_TWO, out, x, x)

    def copy(self, out: View, x: View | float) -> None:
        self.elementwise(COPY, out, x, x)

    def gather(self, out: View, table: View, picks: View) -> None:
        """Row r of `out` becomes row picks[r] of `table`. `picks` is a column of ints."""
        operands = out.operand(), table.operand(), picks.operand(False)
        pitches = out.pitch, table.pitch, picks.pitch
        self._emit(GATHER, _count(out.rows), _count(1, out.cols), *operands + pitches)

    def uniform(self, out: View, key: View, stream: int = 0) -> None:
        """Numbers in [0, 1), fixed by the two ints at `key` (a seed, a counter) and `stream`."""
        self.over_run(UNIFORM, out, key, self.constant((stream,), "i"))
        self.sub(out, out, 1)

    def check_finite(self, x: View) -> None:
        self.over_run(CHECK_FINITE, x, x, x)

    def stop_unless(self, flag: View) -> None:
        """Ends the run if `flag`, a word of `own`, has no bit set."""
        if flag.bank != OWN:
            raise ValueError("a flag must be in the program's own layout")
        self._emit(STOP_UNLESS, flag.offset)

    def product(self, op: int, out: View, a: View, b: View, start: View | None = None) -> None:
        """FORWARD is start + a @ b.T, BACKWARD is a @ b, and GRADIENT is a.T @ b.
        Each sum runs in ascending order. `out` may not overlap the others."""
        if op == GRADIENT:
            depth, a_steps = _count(b.rows), (1, a.pitch)
        else:
            depth, a_steps = _count(1, a.cols), (a.pitch, 1)
        b_steps = (b.pitch, 1) if op == FORWARD else (1, b.pitch)
        first = start.operand() if start else self.constant((0, 0, 0, 0)).operand(False)
        fields = out.operand(), a.operand(), b.operand(), out.pitch, a_steps[0], b_steps[0]
        rest = depth, a_steps[1], b_steps[1], first
        leak = (0, out.operand()) if self.fused else ()
        self._emit(op, _count(out.rows), _count(1, out.cols), *fields + rest + leak)

    def fuse_leak(self, leak: float, y: View) -> bool:
        """Folds leaky ReLU into the FORWARD product just added, whose result is `y`; or folds
        its slope at `y` into a BACKWARD one. False if this back end cannot."""
        if not self.fused or y.cols < 4:
            return False
        self._words[-2] = array("i", bytes(array("f", (leak,))))[0]
        self._words[-1] = y.operand()
        return True

    def sum_of_squares(self, out: View, x: View) -> None:
        if self.fused:
            self.over_run(SQUARES, out, x, x, x)
        else:  # the product of one long row with itself
            operands = out.operand(), x.operand(), x.operand(), 0, 0, 0
            rest = self._length(x), 1, 1, self.constant((0,)).operand(False)
            self._emit(FORWARD, _count(1), _count(1), *operands + rest)

    def elementwise(self, op: int, out: View, x: View | float, y: View | float) -> None:
        views = [v if isinstance(v, View) else self.constant((v,)) for v in (out, x, y)]
        cols = max(view.cols for view in views)
        rows = ([view.rows for view in views if view.rows != 1] or [1])[0]
        if any(view.cols not in (1, cols) or view.rows not in (1, rows) for view in views):
            raise ValueError("the shapes do not broadcast")
        if all(view.is_scalar() or view.fills(rows, cols) for view in views):
            operands = [view.operand(not view.is_scalar()) for view in views]
            self._emit(op, _count(1), _count(rows, cols), *operands)
        else:
            operands = [view.operand(view.cols > 1) for view in views]
            self._emit(op, _count(rows), _count(1, cols), *operands + [v.pitch for v in views])

    def over_run(self, op: int, out: View, x: View, y: View, run: View | None = None) -> None:
        """An instruction over all of `run` (by default `out`), which gives x and y its own use."""
        self._emit(
            op, _count(1), self._length(run or out), out.operand(), x.operand(), y.operand()
        )

    def _length(self, view: View) -> int:
        if not view.fills(view.rows, view.cols):
            raise ValueError("this needs a view without gaps")
        return _count(view.rows, view.cols)

    def _emit(self, op: int, *fields: int) -> None:
        self._words.extend(array("i", (op | len(fields) + 1 << 8,) + fields))
