# One step of plain SGD, for a caller who wants no optimiser object.

from array import array

from . import checks, kernels
from .kernels.update import DECAYED, WEIGHTS
from .moments import Moments
from .optimisers import SGD

_by_backend: dict[str, tuple[SGD, Moments]] = {}


def sgd(weights: array, gradients: array, rate: float) -> None:
    """weights -= rate * gradients, once. It is all or nothing, like any update."""
    if kernels.active() not in _by_backend:
        _by_backend[kernels.active()] = SGD(1), Moments(1, 1, 0)
    rule, moments = _by_backend[kernels.active()]
    if rate is None:
        raise ValueError("rate must be a number, not None")
    if type(weights) is not array or not weights:
        checks.floats("weights", weights)
        raise ValueError("weights must not be empty")
    moments.length = moments.record[WEIGHTS] = moments.record[DECAYED] = len(weights)
    moments.check("sgd", weights, gradients)
    rule.set_next_rate(rate)
    rule.apply(moments)
