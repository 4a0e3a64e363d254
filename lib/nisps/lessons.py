# The programs that a trainer runs. Their arguments are the arrays that a caller can reach, and so
# move: parameters, gradients and examples.

from array import array

from .dataset import MOST_VALUES
from .history import History
from .kernels import batches, losses
from .kernels.passes import Passes
from .kernels.program import Program
from .kernels.update import DECAYED
from .kernels.views import BATCH, Buffer, View
from .kernels.words import zeros
from .network import MLP, scale_in
from .optimisers import Optimizer

LOSSES = {"mse": losses.squared_error, "cross_entropy": losses.cross_entropy}


class Lesson:
    """A program over a batch, or with a `batch_size` of 0 over one example and then its mask.
    `work` is as batches.py lays it out."""

    def __init__(self, net: MLP, loss: str, work: array, batch_size: int) -> None:
        self._net, self._loss, self._batch_size = net, loss, batch_size
        self._parameters = Buffer("parameters", net.weight_count())
        self._gradients = Buffer("gradients", net.weight_count())
        self._examples = Buffer("examples", MOST_VALUES)
        self._work = Buffer("pending", work)
        self.p = Program(self._parameters, self._gradients, self._examples, most=batch_size or 1)

    def add_step(
        self,
        ledger: array,
        optimizer: Optimizer,
        history: History,
        clip_norm: float,
        dropout: float,
    ) -> None:
        """From drawing the batch to committing the ledger. A dataset's is bound as "tally"."""
        p, inputs, committed = self.p, self._net.shape[0], Buffer("ledger", ledger)
        tally = Buffer("tally", zeros("i", batches.TALLY))
        batches.add_draw(p, self._work, committed, tally, self._batch_size)
        passes, error = self.add_loss(dropout)
        if not self._batch_size:
            mask = View(self._examples, inputs + error.cols, error.cols)
            p.above(mask, mask, 0)
            p.mul(error, error, mask)
        passes.backward(error, self._gradients)
        weights, gradients = self._parameters.whole(), self._gradients.whole()
        if clip_norm:
            losses.clip(p, gradients, clip_norm)
        rate, decayed = optimizer.rate_view(not self._batch_size), history.record[DECAYED]
        optimizer.add_update(p, weights, gradients, history.buffers(), decayed, rate, clip_norm)
        p.copy(committed.whole(), View(self._work, 0, batches.LEDGER))

    def add_loss(self, dropout: float) -> tuple[Passes, View]:
        """The picked examples' loss is added to the sum in `work`. Gives its gradient too."""
        p, net, work = self.p, self._net, self._work
        inputs, outputs = net.shape[0], net.shape[-1]
        width = inputs + outputs
        table = View(self._examples, 0, width, MOST_VALUES // width if self._batch_size else 1)
        x, targets = table.columns(0, inputs), table.columns(inputs, outputs)
        rows = p.constant((1,))
        if self._batch_size:
            picks, rows = View(work, batches.PICKS, 1, BATCH), p.vector()
            x, targets = p.matrix(BATCH, inputs), p.matrix(BATCH, outputs)
            p.gather(x, table.columns(0, inputs), picks)
            p.gather(targets, table.columns(inputs, outputs), picks)
            p.from_int(rows, p.rows)
        scale_in(p, x, x, net.input_scaling)
        scale_in(p, targets, targets, net.output_scaling)
        key = View(work, batches.SEED, 2)  # the attempted count comes next
        passes = Passes(p, net.shape, net.activations, self._parameters, x, None, dropout, key)
        total, loss_sum = p.vector(), View(work, batches.LOSS_SUM)
        LOSSES[self._loss](p, passes.outputs, targets, total, rows)
        p.div(View(work, batches.LOSS), total, rows)
        if self._batch_size:
            p.add(loss_sum, loss_sum, total)
        return passes, targets
