# One step of plain SGD, for a caller who wants no optimiser object.

from array import array

from . import checks, kernels
from .history import History
from .kernels.update import DECAYED, WEIGHTS
from .optimisers import SGD

_by_backend: dict[str, tuple[SGD, History]] = {}


def sgd(weights: array, gradients: array, rate: float) -> None:
    """weights -= rate * gradients, once. It is all or nothing, like any update."""
    if kernels.active() not in _by_backend:
        _by_backend[kernels.active()] = SGD(1), History(1, 1, 0)
    rule, history = _by_backend[kernels.active()]
    if rate is None:
        raise ValueError("rate must be a number, not None")
    if type(weights) is not array or not weights:
        checks.floats("weights", weights)
        raise ValueError("weights must not be empty")
    history.length = history.record[WEIGHTS] = history.record[DECAYED] = len(weights)
    history.check("sgd", weights, gradients)
    rule.set_next_rate(rate)
    rule.apply(history)
