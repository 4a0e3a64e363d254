# What a thing's `pack` and `unpack` are given. The header is theirs; the arrays pass through here.

from array import array

from .kernels.words import zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Writer:
    def __init__(self) -> None:
        self.arrays: list[Any] = []
        self.version = 1  # the oldest format that can hold what has been packed


class Reader:
    """The arrays of a file whose checksum is right, in the order they were packed."""

    def __init__(self, file: "Any", size: int, least_capacity: int, hurry: bool) -> None:
        self._file = file
        self.left = size
        self.least_capacity, self.hurry = least_capacity, hurry

    def expect(self, words: int) -> None:
        """Call it before allocating by a size that the header gave."""
        if not 0 <= 4 * words <= self.left:
            raise ValueError("the header promises more numbers than the file has")

    def fill(self, words: array) -> None:
        self.expect(len(words))
        self.left -= self._file.readinto(words)

    def floats(self, count: int) -> array:
        self.expect(count)
        values = zeros("f", count)
        self.fill(values)
        return values

    def peek(self, ahead: int, count: int) -> bytes:
        """The words that come after so many, which are still to be read."""
        self.expect(ahead + count)
        here = self._file.tell()
        self._file.seek(here + 4 * ahead)
        words = self._file.read(4 * count)
        self._file.seek(here)
        return words
