# How a classifier of gestures learns from a few takes. Each is varied afresh whenever it is drawn,
# and a quarter of the examples are random scribbles, whose class is "none of these".

from array import array

from micropython import const

from .. import checks
from ..kernels.batches import ATTEMPTED, SEED, SIZE
from ..kernels.losses import cross_entropy
from ..kernels.on_demand import new_program
from ..kernels.views import BATCH, Buffer, View
from ..kernels.words import mix, zeros
from ..stack import Stack
from . import outline
from .frames import one_hot
from .recogniser import FRAMES
from .shelf import Shelf
from .tutor import Course

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..kernels.code import Code
    from ..kernels.program import Program

# The most by which a take is varied.
_MIXING = 0.3  # of each channel into each, which turns, shears and stretches it
_WARP = 0.06  # of its length: cut from or held at each end, and moved in between
_BEND = 0.2  # of its size, by each of three slow curves
_WAVES = const(10)  # of a scribble
# Cubics, highest power first: either end, a hump and a wave; and Chebyshev's first three.
_WARPS = (0, 0, 1, 0), (0, 0, -1, 1), (0, -4, 4, 0), (12, -18, 6, 0)
_BENDS = (0, 0, 2, -1), (0, 8, -8, 1), (32, -48, 18, -1)


class Variations(Course):
    """`plain` makes the features of a take as it is."""

    def __init__(
        self, stack: Stack, gains: array, lively: array, plain: "Code", rows: int
    ) -> None:
        self.stack, self.rows, self._plain = stack, rows, plain
        self._inputs, self._classes = stack.sizes[0], stack.sizes[-1]
        self.width = FRAMES * len(gains) + 1
        self.batch = checks.reserve("a batch", rows * self._inputs)
        self.argument = Buffer("batch", len(self.batch))
        starts = range(0, len(self.batch), self._inputs)
        self._rows = [memoryview(self.batch)[at : at + self._inputs] for at in starts]
        self._answers = zeros("i", rows)
        self._dice = zeros("i", 3)  # a key, and whether to scribble
        self._varied = self._compile(
            Buffer("gains", gains), Buffer("lively", lively), stack.shapes[0][0] + 1
        )
        self.fetch_cycles += self._varied.price()

    def epoch_size(self, shelf: Shelf) -> int:
        return len(shelf) + (len(shelf) + 2) // 3

    def fetch(self, shelf: Shelf, pick: int, row: int, key: array | None) -> int:
        if key is not None:
            self._dice[0] = mix(key[SEED], row)
            self._dice[1] = key[ATTEMPTED]
        self._take(shelf, pick, row)
        return (self._plain if key is None else self._varied).run(self._taken, self._rows[row])

    def _take(self, shelf: Shelf, pick: int, row: int) -> None:
        """A pick past the shelf's end is a scribble."""
        self._dice[2] = int(pick >= shelf.tally[SIZE])
        self._taken = take = shelf.row(0 if self._dice[2] else pick)
        self._answers[row] = self._classes - 1 if self._dice[2] else take[-1]

    def add_batch(self, p: "Program") -> tuple[View, View]:
        answers, targets = p.matrix(BATCH, 1), p.matrix(BATCH, self._classes)
        p.from_int(answers, View(Buffer("answers", self._answers), 0, 1, BATCH))
        one_hot(p, targets, answers)
        return View(self.argument, 0, self._inputs, BATCH), targets

    def add_loss(
        self, p: "Program", outputs: View, targets: View, total: View, rows: View
    ) -> View:
        cross_entropy(p, outputs, targets, total, rows)
        return targets

    def _compile(self, gains: Buffer, lively: Buffer, points: int) -> "Code":
        channels, dice = gains.size, Buffer("dice", self._dice)
        key, scribbles = dice.take(2), dice.take()
        take, features = Buffer("take", self.width), Buffer("features", self._inputs)
        p = new_program(take, features)
        mixing = _either_way(p, key, 0, channels, channels, _MIXING)
        mixed = p.matrix(FRAMES, channels)
        diagonal = View(mixing.buffer, mixing.offset, 1, channels, channels + 1)
        p.add(diagonal, diagonal, 1)
        p.mul(mixing, mixing, gains.whole().transposed())
        p.product(mixed, View(take, 0, channels, FRAMES), mixing)
        p.skip_unless(scribbles, "drawn")
        _add_scribble(p, mixed, key, lively.whole())
        p.mark("drawn")

        places = p.vector(points)
        warps = _curves(p, points, _WARPS)
        p.product(
            places, _either_way(p, key, 1, 1, 4, _WARP), warps, outline.even_places(p, points)
        )
        p.clamp(places, places, 0, 1)
        path, size = outline.add_path(p, mixed, places), p.vector()
        outline.add_centring(p, path, size)
        bends = _curves(p, points, _BENDS).transposed()
        p.product(path, bends, _either_way(p, key, 2, 3, channels, _BEND), path)
        outline.add_centring(p, path, size)
        outline.add_features(p, features, path)
        return p.compile()


def measure_channels(shelf: Shelf, channels: int, same_units: bool) -> tuple[array, array]:
    """The gain that brings each channel's movement to a common size. One that only jitters gets
    less, and one that never moves, none. Then how much each moves after its gain, up to 1."""
    spreads, moves, row = zeros("f", channels), zeros("f", channels), zeros("f", shelf.width)
    total = Buffer("spreads", spreads).whole()
    take = View(Buffer("take", row), 0, channels, FRAMES)
    p = new_program()
    mean = p.vector(channels)
    apart = p.matrix(FRAMES, channels)
    bends = p.matrix(FRAMES - 2, channels)
    p.product(mean, p.ones(FRAMES), take)
    p.div(mean, mean, FRAMES)
    p.sub(apart, take, mean)
    p.add(bends, take.some_rows(0, FRAMES - 2), take.some_rows(2, FRAMES - 2))
    for _ in range(2):
        p.sub(bends, bends, take.some_rows(1, FRAMES - 2))
    for values, share in ((apart, FRAMES), (bends, FRAMES // 2)):
        negated = p.spare(0, values)
        p.mul(negated, values, -1)
        p.maximum(values, values, negated)
        p.div(values, values, share * len(shelf))
        p.product(total, p.ones(values.rows), values, total)
        if values is apart:
            moved = Buffer("moves", moves).whole()
            p.product(moved, p.ones(FRAMES), apart, moved)
    code = p.compile()
    for index in range(len(shelf)):
        shelf.read(index, row)
        if code.run():
            raise ValueError("the takes are so large that they overflow float32")
    if not max(spreads):
        raise ValueError("nothing moves in any of the takes")
    wanted = [max(spreads)] * channels if same_units else spreads
    gains = array("f", [1 / spread if spread else 0 for spread in wanted])
    return gains, array("f", [gain * move for gain, move in zip(gains, moves)])


def _either_way(p: "Program", key: View, stream: int, rows: int, cols: int, most: float) -> View:
    values = p.matrix(rows, cols)
    p.uniform(values, key, stream)
    p.sub(values, values, 0.5)
    p.mul(values, values, 2 * most)
    return values


def _add_scribble(p: "Program", take: View, key: View, lively: View) -> None:
    """Half waves, from 1 to _WAVES of them, each weaker than the last by one random factor,
    which is sometimes 0: a straight line. A channel moves as much as it does in the takes."""
    strengths, fading = _either_way(p, key, 3, _WAVES, take.cols, 1), p.vector()
    p.uniform(fading, key, 4)
    plain = p.vector()
    p.mul(plain, fading, 4)
    p.sub(plain, plain, 0.25)
    p.mul(fading, fading, 0.5625)
    p.add(fading, fading, 0.4375)
    p.minimum(fading, fading, plain)
    p.maximum(fading, fading, 0)
    p.mul(strengths, strengths, lively)
    for wave in range(1, _WAVES):
        later = strengths.some_rows(wave, _WAVES - wave)
        p.mul(later, later, fading)
    last, waves = FRAMES - 1, checks.reserve("scribbles", FRAMES * _WAVES)
    for at in range(len(waves)):
        n = abs((at // _WAVES * (at % _WAVES + 1) + last) % (2 * last) - last)
        waves[at] = (last**3 - 6 * n * n * last + 4 * n**3) / last**3  # close to a cosine
    p.product(take, View(Buffer("waves", waves), 0, _WAVES, FRAMES), strengths)


def _curves(p: "Program", points: int, cubics: tuple) -> View:
    """A row for each, from 0 to 1. One division of ints gives the same bits on every port."""
    last, values = points - 1, []
    for a, b, c, d in cubics:
        for n in range(points):
            values.append((((a * n + b * last) * n + c * last**2) * n + d * last**3) / last**3)
    row = p.constant(values)
    return View(row.buffer, row.offset, points, len(cubics))
