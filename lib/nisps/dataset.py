# Examples in one preallocated array, a row of inputs and targets each.

from array import array

from micropython import const

from . import checks
from .kernels.batches import OLDEST, SIZE, TALLY, store
from .kernels.words import clear, zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Sequence

MOST_VALUES = const(1 << 24)
_MISFIT = " has %d inputs and %d outputs, but the network has %d and %d"


class Dataset:
    """A full one refuses more, unless `evict` lets the oldest example give way."""

    def __init__(
        self, inputs: int, outputs: int, capacity: int = 128, evict: bool = False
    ) -> None:
        checks.whole("inputs", inputs, 1, MOST_VALUES)
        checks.whole("outputs", outputs, 1, MOST_VALUES)
        self._shape = (inputs, outputs)
        self._width = width = inputs + outputs
        self._capacity = checks.whole("capacity", capacity, 1, MOST_VALUES // width)
        self._evict = evict
        self._rows = checks.reserve(f"a dataset of {capacity} examples", capacity * width)
        self._tally = zeros("i", TALLY)
        self._example = zeros("f", width)
        self._x = checks.Intake("an example's input", inputs)
        self._y = checks.Intake("an example's target", outputs)

    @property
    def inputs(self) -> int:
        return self._shape[0]

    @property
    def outputs(self) -> int:
        return self._shape[1]

    @property
    def capacity(self) -> int:
        return self._capacity

    def add(self, x: "Sequence[float]", y: "Sequence[float]") -> None:
        self._x.place(x, self._example, 0)
        self._y.place(y, self._example, self._shape[0])
        if len(self) == self._capacity and not self._evict:
            raise ValueError(
                f"the dataset is full at {self._capacity} examples: "
                "give it a larger capacity, or evict=True to drop the oldest"
            )
        store(self._rows, self._tally, self._capacity, self._example, self._width)

    def clear(self) -> None:
        clear(self._tally, TALLY)

    def __len__(self) -> int:
        return self._tally[SIZE]

    def __getitem__(self, index: int) -> tuple[array, array]:
        """Copies of an example's input and target, counted from the oldest."""
        size = len(self)
        if not -size <= index < size:
            raise IndexError("no such example")
        start = (self._tally[OLDEST] + index) % size * self._width
        middle = start + self._shape[0]
        return self._rows[start:middle], self._rows[middle : start + self._width]


def check_fits(data: object, shape: tuple[int, int], name: str = "the dataset") -> None:
    """Refuses anything but a Dataset that has examples of this (inputs, outputs) shape."""
    if not isinstance(data, Dataset):
        raise ValueError(f"{name} must be a Dataset, not {type(data).__name__}")
    if data._shape != shape:
        raise ValueError(name + _MISFIT % (data._shape + shape))
    if not data._tally[SIZE]:
        raise ValueError(f"{name} is empty")
