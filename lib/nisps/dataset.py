# Examples in one preallocated array, a row of inputs and targets each.

from array import array

import micropython
from micropython import const

from . import checks
from .kernels.batches import OLDEST, SIZE, TALLY, store
from .kernels.words import clear, zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Sequence

    from viper_types import ptr32

MOST_VALUES = const(1 << 24)
# What each bounded activation can give, and how far past that a noisy target may lie.
_REACH = {
    "sigmoid": (0, 1),
    "hard_sigmoid": (0, 1),
    "tanh": (-1, 1),
    "hard_tanh": (-1, 1),
    "relu": (0, None),
    "hard_swish": (-0.375, None),
}
_LEEWAY = 0.05
_MISFIT = " has %d inputs and %d outputs, but the network has %d and %d"


class Dataset:
    """A full one refuses more, unless `evict` lets the oldest example give way.

    `rows` and `tally` are for the trainer's programs to read.
    """

    def __init__(
        self, inputs: int, outputs: int, capacity: int = 128, evict: bool = False
    ) -> None:
        checks.whole("inputs", inputs, 1, MOST_VALUES)
        checks.whole("outputs", outputs, 1, MOST_VALUES)
        self.shape = (inputs, outputs)
        self._width = width = inputs + outputs
        self._capacity = checks.whole("capacity", capacity, 1, MOST_VALUES // width)
        self._evict = evict
        self.rows = checks.reserve(f"a dataset of {capacity} examples", capacity * width)
        self.tally = zeros("i", TALLY)
        self._example = zeros("f", width)
        self._x = checks.Floats("an example's input", inputs)
        self._y = checks.Floats("an example's target", outputs)

    @property
    def inputs(self) -> int:
        return self.shape[0]

    @property
    def outputs(self) -> int:
        return self.shape[1]

    @property
    def capacity(self) -> int:
        return self._capacity

    def add(self, x: "Sequence[float]", y: "Sequence[float]") -> None:
        self._x.place(x, self._example, 0)
        self._y.place(y, self._example, self.shape[0])
        if len(self) == self._capacity and not self._evict:
            raise ValueError(
                f"the dataset is full at {self._capacity} examples: "
                "give it a larger capacity, or evict=True to drop the oldest"
            )
        store(self.rows, self.tally, self._capacity, self._example, self._width)

    def clear(self) -> None:
        clear(self.tally, TALLY)

    def __len__(self) -> int:
        return self.tally[SIZE]

    def __getitem__(self, index: int) -> tuple[array, array]:
        """Copies of an example's input and target, counted from the oldest."""
        size = len(self)
        if not -size <= index < size:
            raise IndexError("no such example")
        start = (self.tally[OLDEST] + index) % size * self._width
        middle = start + self.shape[0]
        return self.rows[start:middle], self.rows[middle : start + self._width]


def check_fits(data: object, shape: tuple[int, int], name: str = "the dataset") -> None:
    """Refuses anything but a Dataset that has examples of this (inputs, outputs) shape."""
    if not isinstance(data, Dataset):
        raise ValueError(f"{name} must be a Dataset, not {type(data).__name__}")
    if data.shape != shape:
        raise ValueError(name + _MISFIT % (data.shape + shape))
    if not data.tally[SIZE]:
        raise ValueError(f"{name} is empty")


def check_reach(data: Dataset, activation: str, scaling: "Any") -> None:
    """Refuses targets that a last layer with this activation could never give."""
    low, high = _REACH.get(activation, (0, None))
    inputs, outputs = data.shape
    for column in range(outputs if activation in _REACH else 0):
        extremes = [
            data.rows[_extreme_at(data.rows, inputs + column, inputs + outputs, len(data), side)]
            for side in (-1, 1)
        ]
        offset, span = (scaling[0][column], scaling[1][column]) if scaling else (0, 1)
        for value in extremes:
            scaled = (value - offset) / span
            if scaled < low - _LEEWAY or high is not None and scaled > high + _LEEWAY:
                reach = f"{low:g} and up" if high is None else f"{low:g} to {high:g}"
                raise ValueError(
                    f"target {column + 1} runs from {extremes[0]:g} to {extremes[1]:g}, but the "
                    f"last activation, {activation}, gives only {reach}"
                    + (" before the output_scaling" if scaling else "")
                    + ': make the last activation "linear", or give the network an '
                    "output_scaling that covers the targets"
                )


@micropython.viper
def _extreme_at(rows: ptr32, at: int, width: int, count: int, side: int) -> int:
    # Where a column's least value is, or with a side of 1 its greatest, to within a last bit.
    best = at
    best_rank = -0x3FFFFFFF
    for _ in range(count):
        rank = (rows[at] >> 1 & 0x3FFFFFFF) * (0 - side if rows[at] >> 31 else side)
        if rank > best_rank:
            best = at
            best_rank = rank
        at += width
    return best
