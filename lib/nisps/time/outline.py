# What the network sees of a take: points that are evenly spread along its path, so that speed and
# pauses count for little, centred and of one size, each with the step that led to it.

from micropython import const

from ..kernels.views import Buffer, View
from .recogniser import FRAMES, locate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..kernels.program import Program

_STEPS = const(39)  # between a take's frames
# Places along a take are ints. A sixth of the whole goes to time, so that rhythm still shows.
_PATH = const(940_000)
_PAUSE = const(4_800)
_WHOLE = const(_PATH + _STEPS * _PAUSE)
_TINY = 1e-10
_CYCLES = const(70)


def even_places(p: "Program", points: int) -> View:
    """From 0 to 1."""
    return p.constant([point / (points - 1) for point in range(points)])


def add_path(p: "Program", take: View, places: View) -> View:
    """The points of a take at these rising places along it."""
    channels, points = take.cols, places.cols
    steps, lengths = p.matrix(_STEPS, channels), p.vector(_STEPS)
    p.sub(steps, take.some_rows(1, _STEPS), take.some_rows(0, _STEPS))
    squares, factor = p.spare(0, steps), p.vector()
    p.mul(squares, steps, steps)
    p.product(lengths.transposed(), squares, p.ones(channels).transposed())
    p.sqrt(lengths, lengths)
    p.copy(factor, _TINY)
    p.add(factor, factor, lengths)
    p.div(factor, _PATH, factor)
    p.mul(lengths, lengths, factor)
    p.add(lengths, lengths, _PAUSE)
    p.to_int(lengths, lengths)

    found = p.matrix(3, points)
    picks, parts, wholes = [found.some_rows(row) for row in range(3)]
    p.mul(parts, places, _WHOLE)
    p.to_int(parts, parts)
    p.call("locate", locate, _CYCLES, (found, lengths), points)
    p.from_int(found.some_rows(1, 2), found.some_rows(1, 2))
    p.div(parts, parts, wholes)
    path = p.matrix(points, channels)
    rest = p.spare(0, path)
    p.gather(path, take, picks.transposed())
    p.gather(rest, steps, picks.transposed())
    p.mul(rest, rest, parts.transposed())
    p.add(path, path, rest)
    return path


def add_centring(p: "Program", path: View, size: View) -> None:
    """Leaves it with a root mean square of 1, and what that was in `size`."""
    mean = p.vector(path.cols)
    p.product(mean, p.ones(path.rows), path)
    p.div(mean, mean, path.rows)
    p.sub(path, path, mean)
    _add_sizing(p, path, size)


def add_features(p: "Program", out: Buffer, path: View) -> None:
    frames, channels = path.rows - 1, path.cols
    both, steps = View(out, 0, 2 * channels, frames), p.matrix(frames, channels)
    p.sub(steps, path.some_rows(1, frames), path.some_rows(0, frames))
    _add_sizing(p, steps, p.vector())
    p.copy(both.columns(0, channels), path.some_rows(1, frames))
    p.copy(both.columns(channels, channels), steps)


def scaled_take(p: "Program", take: Buffer, gains: Buffer) -> View:
    scaled = p.matrix(FRAMES, gains.size)
    p.mul(scaled, View(take, 0, gains.size, FRAMES), gains.whole())
    return scaled


def _add_sizing(p: "Program", values: View, size: View) -> None:
    factor = p.vector()
    p.sum_of_squares(size, values)
    p.div(size, size, values.rows * values.cols)
    p.sqrt(size, size)
    p.add(factor, size, _TINY)
    p.div(factor, 1, factor)
    p.mul(values, values, factor)
