# What the layers over frames share. An example is flat, frame after frame.

from micropython import const

from ..kernels.views import View

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..kernels.program import Program

LARGEST = const(65_536)  # of any size that a layer is given


def frames_and_channels(layer: str, shape: tuple[int, ...]) -> tuple[int, int]:
    if len(shape) != 2:
        raise ValueError(f"{layer} takes a shape of (frames, channels), not {shape}")
    return shape[0], shape[1]


def each_frame(examples: View, channels: int) -> View:
    """The same words, with a row for each frame of each example."""
    return View(examples.buffer, examples.offset, channels, examples.flat().cols // channels)


def matrix(row: View, rows: int, cols: int, first: int = 0) -> View:
    """Some of a row of parameters."""
    return View(row.buffer, row.offset + first, cols, rows)


def begin_sum(p: "Program", gradients: View) -> None:
    """In a loop the first term is not known apart, so every term adds to what is there."""
    if p.starts_sum(gradients):
        p.copy(gradients, 0)


def add_product(p: "Program", total: View, a: View, b: View) -> None:
    p.product(total, a, b, total)


def add_rows(p: "Program", total: View, rows: View) -> None:
    p.product(total, p.ones(rows.rows), rows, total)


def one_hot(p: "Program", out: View, numbers: View) -> None:
    """Each row has a 1 in the column of its whole number, if there is one, and zeros."""
    p.sub(out, numbers, p.constant(range(out.cols)))
    p.mul(out, out, out)
    p.minimum(out, out, 1)
    p.mul(out, out, -1)
    p.add(out, out, 1)
