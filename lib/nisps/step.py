# One training step, as one program: draw a batch, pass it forward and back, clip, and update.

from array import array

from .kernels.code import PAUSED, WHOLE, Code
from .kernels.on_demand import new_program
from .kernels.views import Buffer, View
from .optimisers import DOUBTFUL, Optimizer
from .stack import Passes, Stack
from .state import State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .kernels.program import Program


class Source:
    """Where a step's batches come from."""

    rows = 1  # the most in a batch
    argument: Buffer  # stands for the array that each run is given
    key: View | None = None  # which dropout draws by

    def add_batch(self, p: Program) -> tuple[View, View]:
        """Gives the inputs and the targets, in the layers' own units."""
        raise NotImplementedError

    def add_rate(self, p: Program, optimizer: Optimizer) -> View:
        return optimizer.rate_view()

    def add_commit(self, p: Program) -> None:
        """Whatever must change together with the weights."""


class Objective:
    """What a step makes smaller."""

    last_slope = True  # False leaves the last activation's out of the backward pass

    def add_error(self, p: Program, outputs: View, targets: View) -> View:
        """Gives the loss's gradient at the outputs. It may overwrite both."""
        raise NotImplementedError


class Step:
    """`code` takes the parameters, the gradients and the source's argument, and gives a status.
    The first two are arguments as a caller can resize them, and so move them."""

    def __init__(
        self,
        stack: Stack,
        objective: Objective,
        source: Source,
        optimizer: Optimizer,
        state: State,
        gradients: array,
        clip_norm: float = 0,
        dropout: float = 0,
        sharing: Code | None = None,
    ) -> None:
        self._optimizer, self._state, self._gradients = optimizer, state, gradients
        weights, sums = Buffer("parameters", stack.size), Buffer("gradients", stack.size)
        p = new_program(weights, sums, source.argument, most=source.rows)
        x, targets = source.add_batch(p)
        passes = Passes(p, stack, weights, x, None, dropout, source.key, True)
        passes.backward(
            objective.add_error(p, passes.outputs, targets), sums, objective.last_slope
        )
        if clip_norm:
            from .kernels.losses import clip  # only now, as code takes heap

            clip(p, sums.whole(), clip_norm)
        rate, moments = source.add_rate(p, optimizer), state.moments.buffers()
        optimizer.add_update(
            p, weights.whole(), sums.whole(), moments, stack.weights, rate, clip_norm
        )
        source.add_commit(p)
        try:
            self.code = p.compile(sharing)
        except MemoryError:
            need = 4 * (stack.size * (1 + optimizer.MOMENTS) + p.work_size())
            raise MemoryError(f"training needs {need} bytes beside the network: the heap has less")

    def run(self, argument: "Any") -> int:
        """The whole step, which Ctrl-C cannot split. Gives 0 if it made its update."""
        self._optimizer.catch_up(self._state.moments)
        status = self.code.run(self._state.parameters, self._gradients, argument)
        return self.settle(status) if status else 0

    def settle(self, status: int) -> int:
        """Ends a whole run that stopped short, with its update if that proves safe after all."""
        if status != DOUBTFUL or not self._vet():
            return status
        return self.code.advance(WHOLE, self._state.parameters, self._gradients)

    def advance(self, cycles: int, argument: "Any") -> int:
        """As much of the step as `cycles` allows. Gives PAUSED if there is more."""
        self._optimizer.catch_up(self._state.moments)
        status = self.code.advance(cycles, self._state.parameters, self._gradients, argument)
        return PAUSED if status == DOUBTFUL and self._vet() else status

    def _vet(self) -> bool:
        state = self._state
        return not self._optimizer.vet(self.code, state.moments, state.parameters, self._gradients)
