# How a generator learns. Its sequences lie end to end on a shelf, each after a mark. An example
# is a run of tokens from anywhere, each of which is to be told from those before it.

from array import array

from .. import checks
from ..kernels.batches import ATTEMPTED, SEED
from ..kernels.loops import Loop
from ..kernels.losses import cross_entropy
from ..kernels.views import BATCH, Buffer, View
from ..kernels.words import mix, zeros
from ..stack import Stack
from .frames import one_hot
from .shelf import Shelf, cut_halves, put_half
from .tutor import Course

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterable

    from ..kernels.program import Program
    from ..optimisers import Optimizer

_LEAST_RATE = 0.05  # of the whole, once it has decayed


def width_of(run: int) -> int:
    """A row has `run` tokens of 16 bits."""
    return run + 1 >> 1


def shelve(
    shelf: Shelf, sequences: "Iterable[Any]", number_of: "Any", mark: int, run: int
) -> None:
    """The mark is the number after the tokens'. It also fills the last row."""
    row, filled = zeros("i", shelf.width), 0
    for sequence in sequences:
        is_first = True
        for token in sequence:
            for number in (mark,) * is_first + (number_of(token),):
                put_half(row, filled, number)
                filled = (filled + 1) % run
                if not filled:
                    shelf.append(row)
            is_first = False
    if filled:
        for place in range(filled, run):
            put_half(row, place, mark)
        shelf.append(row)


class Runs(Course):
    def __init__(self, stack: Stack, rows: int, decay_steps: int) -> None:
        self.stack, self.rows, self._decay_steps = stack, rows, decay_steps
        self._run, self._tokens = stack.shapes[-1]
        self.width = width_of(self._run)
        self.batch = checks.reserve("a batch", rows * (self._run + 1), "i")
        self.argument = Buffer("batch", len(self.batch))
        self._pair = zeros("i", 2 * self.width)

    def fetch(self, shelf: Shelf, pick: int, row: int, key: array | None) -> int:
        shelf.read(pick, self._pair)
        shelf.read((pick + 1) % len(shelf), self._pair, self.width)
        pick = 0 if key is None else mix(mix(key[SEED], row), key[ATTEMPTED]) % self._run
        return cut_halves(self.batch, row, self._pair, pick, self._run)

    def add_batch(self, p: "Program") -> tuple[View, View]:
        run = self._run
        given = View(self.argument, 0, run + 1, BATCH)
        x = p.matrix(BATCH, run)
        targets = p.matrix(BATCH, run)
        p.from_int(x, given.columns(0, run))
        p.from_int(targets, given.columns(1, run))
        return x, targets

    def add_rate(self, p: "Program", optimizer: "Optimizer") -> View:
        if not self._decay_steps:
            return optimizer.rate_view()
        rate, steps = p.vector(), p.vector(2)
        p.from_int(steps, View(self.pending, ATTEMPTED, 2))
        p.mul(steps, steps, p.constant((1, self._decay_steps)))
        p.copy(rate, self._decay_steps + 1)
        p.sub(rate, rate, steps)
        p.div(rate, rate, self._decay_steps)
        p.maximum(rate, rate, _LEAST_RATE)
        p.mul(rate, rate, optimizer.rate_view())
        return rate

    def add_loss(
        self, p: "Program", outputs: View, targets: View, total: View, rows: View
    ) -> View:
        """A place at a time, and over the logits, to save memory. A mark is not to be told."""
        tokens = self._tokens
        wanted, counts, part = p.matrix(BATCH, tokens), p.matrix(BATCH, 1), p.vector()
        p.copy(total, 0)
        with Loop(p, self._run) as loop:
            logits = loop.slide(outputs.columns(0, tokens), tokens)
            target = loop.slide(targets.columns(0), 1)
            one_hot(p, wanted, target)
            cross_entropy(p, logits, wanted, part, rows)
            p.add(total, total, part)
            p.above(counts, tokens, target)
            p.div(counts, counts, self._run)
            p.mul(logits, wanted, counts)
        p.div(total, total, self._run)
        return outputs
