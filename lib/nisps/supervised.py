# The trainer's sources of batches, and its objectives. `pending` is the ledger as it will be if a
# step succeeds, and then the batch's picks, as kernels/batches.py lays them out.

from array import array

from .dataset import MOST_VALUES
from .kernels import batches, losses
from .kernels.program import Program
from .kernels.views import BATCH, Buffer, View
from .kernels.words import zeros
from .network import Sequential, scale_in
from .optimisers import Optimizer
from .step import Objective, Source

LOSSES = {"mse": losses.squared_error, "cross_entropy": losses.cross_entropy}


class Picked(Source):
    """The rows of a dataset that the picks name."""

    def __init__(self, net: Sequential, pending: array, rows: int) -> None:
        self.rows = rows
        self.argument = Buffer("examples", MOST_VALUES)
        self.pending = Buffer("pending", pending)
        self.key = View(self.pending, batches.SEED, 2)  # the attempted count comes next
        self._net = net

    def add_batch(self, p: Program) -> tuple[View, View]:
        x, targets = self._add_examples(p, self._net.shape[0], self._net.shape[-1])
        scale_in(p, x, x, self._net.input_scaling)
        scale_in(p, targets, targets, self._net.output_scaling)
        return x, targets

    def _add_examples(self, p: Program, inputs: int, outputs: int) -> tuple[View, View]:
        table = View(self.argument, 0, inputs + outputs, MOST_VALUES // (inputs + outputs))
        picks = View(self.pending, batches.PICKS, 1, BATCH)
        x, targets = p.matrix(BATCH, inputs), p.matrix(BATCH, outputs)
        p.gather(x, table.columns(0, inputs), picks)
        p.gather(targets, table.columns(inputs, outputs), picks)
        return x, targets


class Shuffled(Picked):
    """Each example once an epoch. The dataset's tally is to be bound as "tally"."""

    def __init__(self, net: Sequential, pending: array, rows: int, ledger: array) -> None:
        super().__init__(net, pending, rows)
        self._ledger = Buffer("ledger", ledger)
        self._drawn = rows

    def add_batch(self, p: Program) -> tuple[View, View]:
        tally = Buffer("tally", zeros("i", batches.TALLY))
        batches.add_draw(p, self.pending, self._ledger, tally, self._drawn)
        return super().add_batch(p)

    def add_commit(self, p: Program) -> None:
        p.copy(self._ledger.whole(), View(self.pending, 0, batches.LEDGER))


class OneExample(Shuffled):
    """From outside the dataset and its epochs: an input, a target and then a mask."""

    def __init__(self, net: Sequential, pending: array, ledger: array) -> None:
        super().__init__(net, pending, 1, ledger)
        self._drawn = 0
        self.mask = View(self.argument, net.shape[0] + net.shape[-1], net.shape[-1])

    def add_rate(self, p: Program, optimizer: Optimizer) -> View:
        return optimizer.rate_view(True)

    def _add_examples(self, p: Program, inputs: int, outputs: int) -> tuple[View, View]:
        return View(self.argument, 0, inputs), View(self.argument, inputs, outputs)


class Loss(Objective):
    """One of LOSSES, which a batch adds to its epoch's sum. One example has a mask instead.
    Outputs that are several frames of `channels` have a cross-entropy each, and their mean."""

    def __init__(self, name: str, pending: Buffer, channels: int, mask: View | None) -> None:
        self._name, self._pending, self._channels, self._mask = name, pending, channels, mask

    def add_error(self, p: Program, outputs: View, targets: View) -> View:
        total, rows = p.vector(), p.vector()
        p.from_int(rows, p.rows)
        frames = outputs.cols // self._channels
        if frames == 1 or self._name == "mse":
            LOSSES[self._name](p, outputs, targets, total, rows)
        else:
            logits, wanted = [
                View(view.buffer, view.offset, self._channels, frames * view.rows)
                for view in (outputs, targets)
            ]
            losses.cross_entropy(p, logits, wanted, total, rows)
            p.div(total, total, frames)
            p.div(targets, targets, frames)
        p.div(View(self._pending, batches.LOSS), total, rows)
        if self._mask:
            p.above(self._mask, self._mask, 0)
            p.mul(targets, targets, self._mask)
        else:
            loss_sum = View(self._pending, batches.LOSS_SUM)
            p.add(loss_sum, loss_sum, total)
        return targets
