# Training on a shelf, whose rows are fetched and made into examples one at a time.

import math
from array import array

from ..kernels import batches
from ..kernels.code import PAUSED, WHOLE, Code
from ..kernels.on_demand import new_program
from ..kernels.views import Buffer, View
from ..kernels.words import float_at, single, zeros
from ..ledger import TrainerState
from ..moments import Moments
from ..network import Sequential
from ..optimisers import Optimizer
from ..stack import Passes, Stack
from ..step import Objective, Source, Step
from ..training import Training
from .shelf import Shelf

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..kernels.program import Program


class Course(Source, Objective):
    """How one family of models learns from a shelf whose rows have `width` words."""

    width: int
    fetch_cycles = 30_000  # about what a row costs, from a file
    stack: Stack  # the network's layers, over as many frames as an example has
    batch: array  # which `argument` stands for
    pending: Buffer
    ledger: Buffer

    def epoch_size(self, shelf: Shelf) -> int:
        return len(shelf)

    def fetch(self, shelf: Shelf, pick: int, row: int, key: array | None) -> int:
        """Fills in a row of the batch, and gives a status. While learning, `key` is the pending
        ledger, from whose seed and count it may vary the example."""
        raise NotImplementedError

    def add_loss(
        self, p: "Program", outputs: View, targets: View, total: View, rows: View
    ) -> View:
        """Gives the gradient of the rows' mean loss, and leaves their sum in `total`."""
        raise NotImplementedError

    def add_error(self, p: "Program", outputs: View, targets: View) -> View:
        total, rows, loss_sum = p.vector(), p.vector(), View(self.pending, batches.LOSS_SUM)
        p.from_int(rows, p.rows)
        error = self.add_loss(p, outputs, targets, total, rows)
        p.div(View(self.pending, batches.LOSS), total, rows)
        p.add(loss_sum, loss_sum, total)
        return error

    def add_commit(self, p: "Program") -> None:
        p.copy(self.ledger.whole(), View(self.pending, 0, batches.LEDGER))


class Tutor(Training):
    def __init__(
        self,
        net: Sequential,
        course: Course,
        optimizer: Optimizer,
        batch_size: int,
        clip_norm: float,
        seed: int,
        dropout: float,
        moments: Moments | None = None,
    ) -> None:
        super().__init__(net, batch_size, clip_norm, seed, dropout)
        self._course = course
        course.pending = Buffer("pending", self.pending)
        course.key = View(course.pending, batches.SEED, 2)
        self._tally, self._drawn = zeros("i", batches.TALLY), zeros("i", 1)
        self._fetched = -1  # how many rows of a step that is under way
        self._evaluation: Code | None = None
        self._lender: Code | None = None
        self.set_optimizer(optimizer, moments)

    def lay_out(self, optimizer: Optimizer, state: TrainerState) -> None:
        course = self._course
        course.ledger = Buffer("ledger", state.ledger)
        p = new_program(most=course.rows)
        tally = Buffer("tally", self._tally)
        batches.add_draw(p, course.pending, course.ledger, tally, course.rows)
        p.copy(View(Buffer("drawn", self._drawn)), p.rows)
        self._draw = p.compile()
        rest = optimizer, state, self.gradients, self.clip_norm, self.dropout, self._lender
        self._step = Step(course.stack, course, course, *rest)
        self._lender, self._fetched = self._step.code, -1

    def epoch_size(self, data: Shelf) -> int:
        return self._course.epoch_size(data)

    def check(self, data: Shelf, validation: Shelf | None) -> None:
        self._check(data, "the data")
        if validation is not None:
            self._check(validation, "the validation data")

    def step(self, data: Shelf) -> bool:
        self._begin(data)
        status = 0
        while self._fetched < self._drawn[0] and not status:
            status = self._fetch(data)
        self._fetched = -1
        return self.count(status or self._step.run(self._course.batch))

    def advance(self, data: Shelf, cycles: int) -> bool:
        """As much of a step as `cycles` allows, or a little more. True if that ends the step."""
        if self._fetched < 0:
            self._begin(data)
        status = PAUSED
        while self._fetched < self._drawn[0] and cycles > 0 and status == PAUSED:
            status = self._fetch(data) or PAUSED
            cycles -= self._course.fetch_cycles
        if cycles > 0 and status == PAUSED:
            status = self._step.advance(cycles, self._course.batch)
        if status == PAUSED:
            return False
        self._fetched = -1
        self.count(status)
        return True

    def evaluate(self, data: Shelf) -> float:
        self._check(data, "the data")
        self._finish_update()
        course, code = self._course, self._evaluation or self._compile_evaluation()
        self.pending[batches.LOSS_SUM] = 0
        for start in range(0, len(data), course.rows):
            rows = min(course.rows, len(data) - start)
            for row in range(rows):
                if course.fetch(data, start + row, row, None):
                    return math.inf
            code.set_rows(rows)
            if code.run(self.net.parameters, course.batch):
                return math.inf
        return single(float_at(self.pending, batches.LOSS_SUM) / len(data))

    def _check(self, data: Shelf, name: str) -> None:
        if not isinstance(data, Shelf) or data.width != self._course.width:
            raise ValueError(name + " must be a shelf that this model has made")
        if not data.tally[batches.SIZE]:
            raise ValueError(name + " is empty")

    def _finish_update(self) -> None:
        """A step that is under way is given up, unless it has begun to change the weights."""
        if self._fetched >= 0 and self._step.code.paused("commit"):
            self._step.advance(WHOLE, self._course.batch)
        self._step.code.seek()
        self._fetched = -1

    def _begin(self, data: Shelf) -> None:
        self._check(data, "the data")
        self._finish_update()
        self._tally[batches.SIZE] = self._course.epoch_size(data)
        self._tally[batches.FINGERPRINT] = data.tally[batches.FINGERPRINT]
        self._draw.run()
        self._step.code.set_rows(self._drawn[0])
        self._fetched = 0

    def _fetch(self, data: Shelf) -> int:
        row = self._fetched
        status = self._course.fetch(data, self.pending[batches.PICKS + row], row, self.pending)
        self._fetched = row + 1
        return status

    def _compile_evaluation(self) -> Code:
        course, parameters = self._course, Buffer("parameters", self.net.weight_count())
        p = new_program(parameters, course.argument, most=course.rows)
        x, targets = course.add_batch(p)
        course.add_error(p, Passes(p, course.stack, parameters, x).outputs, targets)
        self._evaluation = p.compile(self._lender)
        return self._evaluation
