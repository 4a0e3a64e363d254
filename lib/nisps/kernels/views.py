# What instructions work on: named buffers of 32-bit words, and matrices within them.

from array import array

from micropython import const

BATCH = const(-1)  # a size that is however many rows the batch has when the program runs


def largest(size: int, most: int) -> int:
    """What a size comes to in a batch of `most` rows. It may be a multiple of BATCH."""
    return size if size > 0 else -size * most


class Buffer:
    """Given an array, it stands for that array, which must never be resized. Otherwise, unless
    it is an argument, the first program to be compiled with it makes its array of zeros."""

    home: "Buffer | None" = None  # of a loop's window on another buffer
    places: list[int]  # where a program's words name such a window

    def __init__(self, name: str, contents: array | int = 0) -> None:
        self.name = name
        self.array = None if isinstance(contents, int) else contents
        self.size = contents if isinstance(contents, int) else len(contents)
        self._taken = 0
        self._grows = contents == 0

    def take(self, cols: int = 1, rows: int = 1) -> "View":
        """The next words that have not been taken. A buffer that was given no size grows."""
        offset = self._taken
        self._taken += rows * cols
        if self._grows and self.array is None:
            self.size = max(self.size, self._taken)
        return View(self, offset, cols, rows)

    def whole(self) -> "View":
        return View(self, 0, self.size)


class View:
    """A matrix. There are `pitch` words from one row to the next, and `step` between columns.
    Rows may overlap, as the windows of a convolution do, and a pitch of 0 repeats one row."""

    def __init__(
        self,
        buffer: Buffer,
        offset: int = 0,
        cols: int = 1,
        rows: int = 1,
        pitch: int | None = None,
        step: int = 1,
    ) -> None:
        self.buffer = buffer
        self.offset = offset
        self.cols = cols
        self.rows = rows
        self.pitch = 0 if rows == 1 else cols if pitch is None else pitch
        self.step = 0 if cols == 1 else step
        if not rows or not cols or min(offset, self.pitch, step) < 0:
            raise ValueError(f"{self} is empty, or runs backwards")

    def __repr__(self) -> str:
        sizes = [str(n) if n >= 0 else f"{-n} batch" for n in (self.rows, self.cols)]
        return f"{self.buffer.name}[{self.offset}:] ({sizes[0]} by {sizes[1]})"

    def columns(self, first: int, count: int = 1) -> "View":
        if not 0 <= first < first + count <= self.cols:
            raise ValueError(f"{self} has no columns {first} to {first + count - 1}")
        offset = self.offset + first * self.step
        return View(self.buffer, offset, count, self.rows, self.pitch, self.step)

    def some_rows(self, first: int, count: int = 1) -> "View":
        if not 0 <= first < first + count <= self.rows:
            raise ValueError(f"{self} has no rows {first} to {first + count - 1}")
        offset = self.offset + first * self.pitch
        return View(self.buffer, offset, self.cols, count, self.pitch, self.step)

    def transposed(self) -> "View":
        return View(self.buffer, self.offset, self.rows, self.cols, self.step, self.pitch)

    def flat(self) -> "View":
        """The same words as one row."""
        if not self.fills(self.rows, self.cols):
            raise ValueError(f"{self} must have no gaps here")
        return View(self.buffer, self.offset, self.rows * self.cols)

    def fills(self, rows: int, cols: int) -> bool:
        """Whether it has this shape, and is one run of words."""
        return (
            (self.rows, self.cols) == (rows, cols)
            and (cols == 1 or self.step == 1)
            and (rows == 1 or self.pitch == cols)
        )

    def end(self, most: int) -> int:
        """The offset after its last word."""
        rows, cols = max(self.rows, -self.rows * most), max(self.cols, -self.cols * most)
        return self.offset + (rows - 1) * self.pitch + (cols - 1) * self.step + 1


ONE = Buffer("one", array("f", (1,)))  # a back end can tell that multiplying by it does nothing


def same(u: View, v: View) -> bool:
    return (u.buffer.array or u.buffer) is (v.buffer.array or v.buffer) and (
        (u.offset, u.rows, u.cols, u.pitch, u.step) == (v.offset, v.rows, v.cols, v.pitch, v.step)
    )


def overlap(u: View, v: View, most: int) -> bool:
    """False only if they can share no word."""
    if (u.buffer.array or u.buffer) is not (v.buffer.array or v.buffer):
        return False
    if u.end(most) <= v.offset or v.end(most) <= u.offset:
        return False
    # Different columns of one table interleave without touching, whichever is transposed.
    period = max(u.pitch, u.step, v.pitch, v.step)
    if not period:
        return True
    ahead = (v.offset - u.offset) % period
    return ahead < _width(u, period, most) or period - ahead < _width(v, period, most)


def _width(view: View, period: int, most: int) -> int:
    """How many words of each period it spans."""
    rows, cols = max(view.rows, -view.rows * most), max(view.cols, -view.cols * most)
    return (rows - 1) * (view.pitch % period) + (cols - 1) * (view.step % period) + 1
