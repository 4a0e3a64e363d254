# Builds a program: float32 arithmetic that is laid out once, then run in one call that allocates
# nothing. A method only adds a record; `compile` checks them all. See docs/architecture.md.


from . import backend
from . import instructions as kinds
from .code import FAULT, Code
from .compiler import Compiler
from .views import ONE, Buffer, View, largest, overlap, same
from .words import breathers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterable, Sequence


class Program:
    """`arguments` are the up to three buffers whose arrays are given at each run, and a batch
    has from 1 to `most` rows. It runs `on` a back end, by default the active one.

    Operands are views or numbers, and broadcast as in numpy. Elements are worked out in order, so
    a narrow result that is also an operand accumulates. Values must be finite.
    """

    def __init__(self, *arguments: Buffer, most: int = 1, on: "Any" = None) -> None:
        self.most = most
        self._compiler = Compiler(on or backend(), arguments, most)
        self.rows = self._compiler.rows  # the batch's, as an int
        self._scratch = Buffer("work"), Buffer("spare 0"), Buffer("spare 1")
        self._records: list[tuple] = []
        # Encoding each at once takes more of the stack, and far less of the heap.
        self._add: Any = self._add_at_once if breathers[0] else self._records.append
        self._sums: list[View] = []

    def compile(self, sharing: Code | None = None, is_whole: bool = True) -> "Any":
        """Gives its Code, or raises ValueError for a bad record. `sharing` lends its work, where
        that is enough."""
        compiler, add = self._compiler, self._add
        waiting: list[tuple] = []  # in reverse, so that each is dropped in its turn
        self._add = self._records.append
        while self._records or waiting:
            while self._records:
                waiting.append(self._records.pop())
            record = waiting.pop()
            if record[0] is not kinds.compound:
                compiler.add(record)
                continue
            for view in record[3]:
                if view.buffer in self._scratch[1:]:
                    raise ValueError(f"{record[2]} may need {view} for itself")
            if not compiler.add_compound(*record[2:]):
                record[1](self, *record[3] + record[4])
        self._add = add
        if not is_whole:
            return None
        for buffer in self._scratch if sharing else ():
            lent = sharing and sharing.array(buffer.name)
            if lent and len(lent) >= buffer.size:
                buffer.array = lent
        return compiler.finish()

    def _add_at_once(self, record: tuple) -> None:
        self._records.append(record)
        self.compile(None, False)
        if breathers[0]:
            breathers[0]()

    def work_size(self) -> int:
        """The words of work that it has asked for so far."""
        return self._scratch[0].size + self._scratch[1].size + self._scratch[2].size

    def constant(self, values: "Iterable[float]", typecode: str = "f") -> View:
        return self._compiler.constant(values, typecode)

    def matrix(self, rows: int, cols: int) -> View:
        """Room in the program's work, which starts as zeros and lasts from run to run."""
        work = self._scratch[0]
        return View(work, work.take(largest(rows, self.most) * cols).offset, cols, rows)

    def vector(self, cols: int = 1) -> View:
        return View(self._scratch[0], self._scratch[0].take(cols).offset, cols)

    def spare(self, slot: int, like: View) -> View:
        """Room for a value until slot 0 or 1 is asked for again, as a compound record may."""
        spare = self._scratch[1 + slot]
        view = View(spare, 0, like.cols, like.rows)
        spare.size = max(spare.size, view.end(self.most))
        return view

    def add(self, out: View, x: View | float, y: View | float) -> None:
        self._add((kinds.elementwise, kinds.ADD, out, x, y))

    def sub(self, out: View, x: View | float, y: View | float) -> None:
        self._add((kinds.elementwise, kinds.SUB, out, x, y))

    def mul(self, out: View, x: View | float, y: View | float) -> None:
        self._add((kinds.elementwise, kinds.MUL, out, x, y))

    def div(self, out: View, x: View | float, y: View | float) -> None:
        self._add((kinds.elementwise, kinds.DIV, out, x, y))

    def sqrt(self, out: View, x: View) -> None:
        self._add((kinds.elementwise, kinds.SQRT, out, x, x))

    def minimum(self, out: View, x: View | float, y: View | float) -> None:
        self._add((kinds.elementwise, kinds.MINIMUM, out, x, y))

    def maximum(self, out: View, x: View | float, y: View | float) -> None:
        self._add((kinds.elementwise, kinds.MAXIMUM, out, x, y))

    def clamp(self, out: View, x: View, low: View | float, high: View | float) -> None:
        self.maximum(out, x, low)
        self.minimum(out, out, high)

    def above(self, out: View, x: View | float, y: View | float) -> None:
        """1 where x > y, otherwise 0."""
        self._add((kinds.elementwise, kinds.ABOVE, out, x, y))

    def to_int(self, out: View, x: View) -> None:
        """To the nearest int32, ties to even. |x| must be under 2^31."""
        self._add((kinds.elementwise, kinds.TO_INT, out, x, x))

    def from_int(self, out: View, x: View) -> None:
        self._add((kinds.elementwise, kinds.FROM_INT, out, x, x))

    def power_of_two(self, out: View, x: View) -> None:
        """2^x, for ints from -126 to 127."""
        self._add((kinds.elementwise, kinds.POWER_OF_TWO, out, x, x))

    def copy(self, out: View, x: View | float) -> None:
        """Bit for bit, so ints too."""
        self._add((kinds.elementwise, kinds.COPY, out, x, x))

    def product(self, out: View, a: View, b: View, start: View | None = None) -> None:
        """out = start + a @ b, each sum in ascending order. `start` is a row, a matrix, or `out`
        itself. Nothing else may overlap `out`."""
        self._add((kinds.product, out, a, b, start))

    def accumulate(self, out: View, a: View, b: View) -> None:
        """Adds a @ b to a sum, which the program's first write to it starts from zero."""
        self._add((kinds.product, out, a, b, None if self.starts_sum(out) else out))

    def starts_sum(self, out: View) -> bool:
        """True the first time that it is asked about a view, when a term must overwrite it."""
        for other in self._sums:
            if same(out, other):
                return False
            if overlap(out, other, self.most):
                raise ValueError(f"the sums {out} and {other} overlap")
        self._sums.append(out)
        return True

    def ones(self, cols: int) -> View:
        """A row of them, whose product with a matrix is the sum of its rows."""
        return View(ONE, 0, cols, step=0)

    def sum_of_squares(self, out: View, x: View) -> None:
        row = x.flat()
        self._add((kinds.product, out, row, row.transposed(), None))

    def gather(self, out: View, table: View, picks: View) -> None:
        """Row r of `out` becomes row picks[r] of `table`. A pick outside it is a fault."""
        self._add((kinds.gather, out, table, picks))

    def uniform(self, out: View, key: View, stream: int = 0) -> None:
        """Numbers in [0, 1), fixed by the two ints of `key` (a seed, a counter) and `stream`."""
        self._add((kinds.uniform, out, key, stream))
        self.sub(out, out, 1)

    def limit(self, x: View, exponent: int = 254, status: int = FAULT) -> None:
        """Ends the run with `status` if any exponent field is higher: by default, if any value
        is not finite. A run that has had a fault never gets past it."""
        self._add((kinds.limit, x, exponent, status))

    def increment(self, counter: View) -> None:
        """Adds 1 to a pair of ints: a count's low 30 bits, then the rest."""
        self._add((kinds.increment, counter))

    def update(
        self, rule: str, weights: View, gradients: View, moments: View, settings: View
    ) -> None:
        """An optimiser's per-weight rule, over rows that each start their buffer. It never
        faults, so a `limit` must first have shown that it cannot overflow."""
        self._add((kinds.update, rule, weights, gradients, moments, settings))

    def mark(self, name: str) -> None:
        """Names this place, for skip_unless and Code.seek."""
        self._add((None, name))

    def skip_unless(self, flag: View, mark: str) -> None:
        """Goes on at the next mark of that name if `flag` has no bit set."""
        self._add((kinds.skip, flag, mark))

    def lay(self, make: "Callable[[int, int], Any]") -> None:
        """Adds what make(words so far, their price) gives: an instruction, or None."""
        self._add((kinds.lay, make))

    def compound(
        self,
        name: str,
        define: "Callable[..., None]",
        views: tuple[View, ...],
        constants: tuple[float, ...] = (),
    ) -> None:
        """What define(p, *views, *constants) adds, which a back end that knows `name` does in
        one pass. The views are a result and an operand of its shape, then any single words."""
        self._add((kinds.compound, define, name, views, constants))

    def call(
        self, name: str, kernel: "Any", cycles: int, views: "Sequence[View]", *numbers: int
    ) -> None:
        """Runs a viper kernel(table, code, at), unless the back end has a twin of that `name`.
        It takes `cycles` for each element of the first view, and must stay inside the views."""
        self._add((kinds.call, name, kernel, cycles, views) + numbers)
