# Rows of words to learn from, on the heap or in a file.

from array import array

import micropython
from micropython import const

from ..kernels.batches import FINGERPRINT, SIZE, TALLY, row_hash
from ..kernels.words import copy, mix, zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from viper_types import ptr16, ptr32

_BLOCK = const(96)  # words, as a heap seldom has room for all the rows in one piece


class Shelf:
    """With a `path`, its rows are that file's words, with new ones at the end. `close` it then."""

    def __init__(self, width: int, path: "Any" = None) -> None:
        self.width, self.path = width, path
        self._row = zeros("i", width)
        self.tally = zeros("i", TALLY)
        self._per_block = max(1, _BLOCK // width)
        self._blocks: list[array] = []
        self._file: Any = None
        if path is not None:
            open(str(path), "ab").close()
            self._file = open(str(path), "r+b")
            while size := self._file.readinto(self._row):
                if size != 4 * width:
                    self._file.close()
                    raise ValueError(f"{path} does not hold rows of {width} words")
                self._count()

    def __len__(self) -> int:
        return self.tally[SIZE]

    def append(self, row: array) -> None:
        self._check_room(row, 0)
        copy(self._row, 0, row, 0, self.width)
        block, place = divmod(len(self), self._per_block)
        if self._file is not None:
            self._file.seek(4 * self.width * len(self))
            self._file.write(self._row)
        else:
            if block == len(self._blocks):
                words = self._per_block * self.width
                self._blocks.append(_block(len(self) + 1, words))
            copy(self._blocks[block], place * self.width, row, 0, self.width)
        self._count()

    def read(self, index: int, into: array, at: int = 0) -> None:
        if not 0 <= index < self.tally[SIZE]:
            raise IndexError("no such row")
        self._check_room(into, at)
        source = self._row
        if self._file is None:
            source, index = self._blocks[index // self._per_block], index % self._per_block
        else:
            self._fetch(index)
            index = 0
        copy(into, at, source, index * self.width, self.width)

    def row(self, index: int) -> array:
        """To be read, and only until the shelf is next used. It may save a copy."""
        if self._file is not None:
            self._fetch(index)
        elif self._per_block == 1:
            return self._blocks[index]
        else:
            self.read(index, self._row)
        return self._row

    def parts(self) -> "list[Any]":
        """Its words, if they are on the heap."""
        left, words = len(self) * self.width, self._per_block * self.width
        return [memoryview(block)[: left - n * words] for n, block in enumerate(self._blocks)]

    def close(self) -> None:
        if self._file is not None:
            self._file.close()

    def _fetch(self, index: int) -> None:
        self._file.seek(4 * self.width * index)
        if self._file.readinto(self._row) != 4 * self.width:
            raise IndexError("no such row")

    def _check_room(self, words: array, at: int) -> None:
        if not 0 <= at <= len(words) - self.width:
            raise ValueError(f"a row has {self.width} words")

    def _count(self) -> None:
        # A chain, so that the rows' order counts too.
        chained = mix(self.tally[FINGERPRINT], row_hash(self._row, 0, self.width))
        self.tally[FINGERPRINT] = chained
        self.tally[SIZE] += 1


def _block(row: int, words: int) -> array:
    try:
        return zeros("i", words)
    except MemoryError:
        raise MemoryError(f"the heap has no room for example {row}: give the shelf a file")


@micropython.viper
def put_half(row: ptr16, place: int, number: int) -> int:
    row[place] = number
    return 0


@micropython.viper
def cut_halves(batch: ptr32, row: int, pair: ptr16, start: int, run: int) -> int:
    # From two rows of `run` numbers of 16 bits, makes a row of `run` + 1 words.
    for place in range(run + 1):
        at = start + place
        batch[row * (run + 1) + place] = pair[at if at < run else at + (run & 1)]
    return 0
