# Trains one network with one optimiser on a dataset.

import math
from array import array

from . import checks
from .dataset import Dataset, check_fits, check_reach
from .kernels import batches
from .kernels.code import Code
from .kernels.program import Program
from .kernels.views import Buffer
from .kernels.words import float_at, single, zeros
from .layers import Layer
from .ledger import TrainerState
from .moments import Moments
from .network import Sequential
from .optimisers import Optimizer
from .stack import Passes
from .step import Step
from .supervised import LOSSES, Loss, OneExample, Picked, Shuffled
from .training import Training, read_options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Sequence

    from .packing import Reader, Writer


class Trainer(Training):
    KIND = "trainer"

    def __init__(
        self,
        net: Sequential,
        optimizer: Optimizer,
        batch_size: int = 8,
        loss: str = "mse",
        clip_norm: float = 5.0,
        seed: int = 1,
        dropout: float = 0.0,
        moments: Moments | None = None,
    ) -> None:
        if not isinstance(loss, str) or loss not in LOSSES:
            raise ValueError(f"unknown loss {loss!r}: use mse or cross_entropy")
        super().__init__(net, batch_size, clip_norm, seed, dropout)
        self._loss_name = loss
        self._shape = inputs, outputs = net.shape[0], net.shape[-1]
        self._parameters = net.parameters
        self._example = zeros("f", inputs + 2 * outputs)
        self._target_at, self._mask_at = inputs, inputs + outputs
        self._x = checks.Floats("the input", inputs)
        self._target = checks.Floats("the target", outputs)
        self._mask = checks.Floats("the mask", outputs)
        self._all_outputs = (1,) * outputs
        self._evaluation: Code | None = None
        self._lender: Code | None = None  # of the work that its programs share
        self.set_optimizer(optimizer, moments)

    def predict(self, x: "Sequence[float]") -> array:
        return self.net.predict(x)

    def step(self, data: Dataset) -> bool:
        # Step.run, spelt out flat: a call in bytecode costs as much as updating forty weights.
        try:
            if data.tally is not self._tally or self._moments.era is not self._rule.era:
                self._turn_to(data)
        except AttributeError:
            check_fits(data, self._shape)  # raises
            raise
        entry, handle, parameters, gradients = self._stepping
        status = entry(handle, parameters, gradients, data.rows)
        return not status or self._settle(data, status)

    def train_targets(
        self,
        x: "Sequence[float]",
        target: "Sequence[float]",
        rate: float | None = None,
        mask: "Sequence[float] | None" = None,
    ) -> bool:
        """One update towards `target`, or away from it at a negative rate. Outputs whose mask is
        0 send no error back, but still count in `loss`."""
        self._x.place(x, self._example, 0)
        self._target.place(target, self._example, self._target_at)
        self._mask.place(self._all_outputs if mask is None else mask, self._example, self._mask_at)
        self._rule.set_next_rate(rate)
        return self.count(self._single.run(self._example))

    def evaluate(self, data: Dataset) -> float:
        check_fits(data, self._shape)
        pending, code = self.pending, self._evaluation or self._compile_evaluation()
        pending[batches.LOSS_SUM] = 0
        for start in range(0, len(data), self.batch_size):
            rows = min(self.batch_size, len(data) - start)
            code.set_rows(rows)
            for row in range(rows):
                pending[batches.PICKS + row] = start + row
            if code.run(self._parameters, data.rows):
                return math.inf
        return single(float_at(pending, batches.LOSS_SUM) / len(data))

    def check(self, data: Dataset, validation: Dataset | None) -> None:
        check_fits(data, self._shape)
        if self._loss_name == "mse":
            check_reach(data, self.net.layers[-1].activation, self.net.output_scaling)
        if validation is not None:
            check_fits(validation, self._shape, "the validation data")
        first = self.net.layers[0]
        if type(first).check_input is not Layer.check_input:
            for examples in (data, validation or ()):
                for index in range(len(examples)):
                    first.check_input(examples[index][0])

    def pack(self, file: "Writer") -> "dict[str, Any]":
        network = self.net.pack(file)
        return dict(self.pack_progress(file), network=network, loss=self._loss_name)

    @staticmethod
    def unpack(header: "dict[str, Any]", file: "Reader") -> "Trainer":
        net = Sequential.unpack(header["network"], file)
        trainer = Trainer(net, loss=header["loss"], **read_options(header, file))
        trainer.read_progress(header, file)
        return trainer

    def lay_out(self, optimizer: Optimizer, state: TrainerState) -> None:
        net, pending, ledger = self.net, self.pending, state.ledger
        rest = optimizer, state, self.gradients, self.clip_norm, self.dropout
        shuffled = Shuffled(net, pending, self.batch_size, ledger)
        one = OneExample(net, pending, ledger)
        batch = Step(net.stack, self._loss(shuffled.pending), shuffled, *rest, self._lender)
        self._single = Step(net.stack, self._loss(one.pending, one.mask), one, *rest, batch.code)
        self._tally: array | None = None
        self._batch, self._lender = batch, batch.code
        self._stepping = batch.code.entry, batch.code.handle, self._parameters, self.gradients
        self._rule, self._moments = optimizer, state.moments

    def _loss(self, pending: Buffer, mask: "Any" = None) -> Loss:
        return Loss(self._loss_name, pending, self.net.stack.shapes[-1][-1], mask)

    def _compile_evaluation(self) -> Code:
        parameters = Buffer("parameters", self.net.weight_count())
        source = Picked(self.net, self.pending, self.batch_size)
        p = Program(parameters, source.argument, most=source.rows)
        x, targets = source.add_batch(p)
        outputs = Passes(p, self.net.stack, parameters, x).outputs
        self._loss(source.pending).add_error(p, outputs, targets)
        self._evaluation = p.compile(self._batch.code)
        return self._evaluation

    def _turn_to(self, data: Dataset) -> None:
        check_fits(data, self._shape)
        self._rule.catch_up(self._moments)
        self._tally = None  # in case of Ctrl-C
        self._batch.code.bind("tally", data.tally)
        self._tally = data.tally

    def _settle(self, data: Dataset, status: int) -> bool:
        if status == batches.EMPTY:
            check_fits(data, self._shape)  # raises
        return self.count(self._batch.settle(status))
