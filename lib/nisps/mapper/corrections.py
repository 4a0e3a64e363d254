# What pins the mapping: the network's error at each pin, spread over the pin's neighbourhood.
#
# A pin at a distance d under R has the weight (1/d - 1/R)^2, and no correction at all has 1/R^2.
# The errors are kept from tick to tick. After a few steps of learning they are only aged: those of
# the closest pins are worked out again at once, and the rest over the next ticks.

from array import array

import micropython
from micropython import const

from .. import checks, kernels
from ..kernels.code import WHOLE
from ..kernels.on_demand import new_program
from ..kernels.views import BATCH, Buffer, View
from ..kernels.words import clear, copy, from_bits, zeros
from .mapping import Mapping
from .pins import AUDITION, LIKES, PINS, RANDOM, ROWS, STRAYED, UNIT, Pins
from .points import Point

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import object, ptr32

    from ..kernels.program import Program

ERROR_SCALE = const(100_000_000)  # a mean squared error is an int in these units
_RADIUS = const(4915)  # R, which is 0.3
_NEAR = const(_RADIUS * _RADIUS)
_CLOSE = const(1311 * 1311)  # 0.08
_INVERSE_RADIUS = from_bits(0x40555555)
_FREE_WEIGHT = from_bits(0x4131C71C)  # 1/R^2
_ANYWHERE = const(0x3FFFFFFF)
_MEASURING = const(120)  # cycles for each pin
_CALLS_A_CHECK = const(8)  # what the Python around one comes to

# How far a row's errors can be trusted. 0 is not at all.
_AGED = const(1)
_FRESH = const(2)

_AT_ONCE = const(4)  # errors
_CHUNK = const(16)  # pins blended in one run
# The words of `_chosen`.
_SURVEYED = const(0)  # the index at which the search for stale pins goes on
_BLENDED = const(1)  # how far through the pins a blend is
_LAST = const(2)  # whether this chunk ends it
_AGED_WITHIN = const(3)  # the gap up to which aged errors count as stale
_STALE = const(4)  # the rows whose errors are being worked out
_PICKS = const(_STALE + _AT_ONCE)  # those being blended
_GAPS = const(_PICKS + _CHUNK)


class Corrections:
    def __init__(self, mapping: Mapping, pins: Pins) -> None:
        self._mapping, self._pins, self._page = mapping, pins, pins.page
        self._values = checks.reserve("the likes", pins.size * pins.outputs)
        self.errors = zeros("i", pins.size)  # each row's mean square
        self._fresh = zeros("i", pins.size)
        self.stale = False  # whether any row may not be fresh
        self.aged = False  # whether any may have been played while it was aged
        self.spent = 0  # cycles that have gone on working them out, for whoever resets it
        self._chosen = zeros("i", _GAPS + _CHUNK)
        self._batch = zeros("f", _AT_ONCE * (pins.outputs + 1))
        self._tables = self._values, self.errors, self._fresh
        # A blend's sums before any pin: the corrections, and last the weights.
        self._unpinned = array("f", [0] * pins.outputs + [_FREE_WEIGHT])
        self._checking = self._lay_out_check().compile()
        self._blending = self._lay_out_blend().compile(self._checking)
        self._check_price = self._checking.price() + _CALLS_A_CHECK * kernels.backend().CALL_PRICE

    def start_over(self) -> None:
        clear(self._chosen, len(self._chosen))
        self.aged = False

    def price(self) -> int:
        """The cycles of `play` among evenly spread pins, once their errors are known."""
        chunks = 1 + self._pins.room // (3 * _CHUNK)
        own = chunks * self._blending.price() + self._pins.room * _MEASURING
        return self._mapping.evaluation.price() + own

    def pinned(self) -> bool:
        return not self._page[STRAYED] and self._page[AUDITION] != RANDOM

    def play(self, position: Point, out: array, sums: array) -> int:
        """Fills `out`, and leaves the total weight at the end of `sums`. If the network overflows,
        it gives a status, and `out` is nonsense."""
        copy(sums, 0, self._unpinned, 0, self._pins.outputs + 1)
        if self._play_network(position.values, out):
            return 1
        if self._page[PINS] and self.pinned():
            self._pins.measure(position)
            while self.stale and self._renew(_NEAR, _CLOSE):
                pass
            self._blend(out, sums)
        return 0

    def renew_near(self, position: Point) -> None:
        """Makes the next `play` there exact, where it would make do with aged errors."""
        if self.stale and self.pinned():
            self._pins.measure(position)
            while self._renew(_NEAR, _NEAR):
                pass

    def outdate(self, row: int = -1) -> None:
        """Comes before a change to that row, or else to the weights."""
        self.stale = True
        if row < 0:
            clear(self._fresh, self._pins.size)
        else:
            self._fresh[row] = 0

    def age(self) -> None:
        """Comes before a small change to the weights."""
        self.stale = self.aged = True
        _age(self._fresh, self._pins.size)

    def refresh(self, cycles: int = 0) -> None:
        """Works out a few stale errors, and more for as long as `spent` stays within `cycles`."""
        while not self.spent or self.spent + self._check_price <= cycles:
            if not self._renew(_ANYWHERE, _ANYWHERE):
                self.stale = False
                return

    def error_at(self, row: int) -> int:
        self._chosen[_STALE] = row
        self._check(1)
        return self.errors[row]

    def mean_error(self) -> int:
        """At the likes, as each was last worked out."""
        return _mean(self._page, self.errors)

    def _play_network(self, position: array, out: array) -> int:
        mapping = self._mapping
        weights = mapping.draft if self._page[AUDITION] else mapping.weights
        return mapping.evaluation.run(weights, position, out)

    def _renew(self, within: int, aged_within: int) -> int:
        self._chosen[_AGED_WITHIN] = aged_within
        count = _pick_stale(self._chosen, self._page, self._pins.gaps, self._fresh, within)
        if count:
            self._check(count)
        return count

    def _check(self, count: int) -> None:
        self._checking.set_rows(count)
        self.spent = self.spent + self._check_price & WHOLE >> 1
        if self._checking.run():  # the network overflows there
            clear(self._batch, _AT_ONCE * (self._pins.outputs + 1))
        _keep(self._tables, self._batch, self._chosen, count, self._pins.outputs)

    def _blend(self, out: array, sums: array) -> None:
        chosen = self._chosen
        chosen[_BLENDED] = chosen[_LAST] = 0
        while not chosen[_LAST]:
            count = _pick_near(chosen, self._page, self._pins.gaps)
            if count:
                self._blending.set_rows(count)
                self._blending.run(out, sums)

    def _lay_out_check(self) -> Program:
        mapping, pins, p = self._mapping, self._pins, new_program(most=_AT_ONCE)
        table = View(Buffer("pins", pins.table), 0, pins.width, pins.size)
        picks = View(Buffer("chosen", self._chosen), _STALE, 1, BATCH)
        x, y = p.matrix(BATCH, pins.inputs), p.matrix(BATCH, pins.outputs)
        batch = Buffer("batch", self._batch)
        squares, errors = View(batch, 0, 1, BATCH), View(batch, _AT_ONCE, pins.outputs, BATCH)
        p.gather(x, table.columns(0, pins.inputs), picks)
        p.gather(errors, table.columns(pins.inputs, pins.outputs), picks)
        mapping.add_forward(p, Buffer("weights", mapping.weights), mapping.add_centring(p, x), y)
        p.sub(errors, errors, y)
        add_mean_squares(p, squares, errors, y)
        return p

    def _lay_out_blend(self) -> Program:
        outputs = self._pins.outputs
        sound, sums = Buffer("sound", outputs).whole(), Buffer("sums", outputs + 1)
        p, chosen = new_program(sound.buffer, sums, most=_CHUNK), Buffer("chosen", self._chosen)
        total, weight = sums.take(outputs), sums.take()
        weights, near = p.matrix(BATCH, 1), p.matrix(BATCH, outputs)
        p.from_int(weights, View(chosen, _GAPS, 1, BATCH))
        p.maximum(weights, weights, 1 / 64)
        p.sqrt(weights, weights)
        p.div(weights, UNIT, weights)
        p.sub(weights, weights, _INVERSE_RADIUS)
        p.mul(weights, weights, weights)
        values = View(Buffer("corrections", self._values), 0, outputs, self._pins.size)
        p.gather(near, values, View(chosen, _PICKS, 1, BATCH))
        p.product(total, weights.transposed(), near, total)
        p.add(weight, weight, weights)
        p.skip_unless(View(chosen, _LAST), "end")
        p.div(total, total, weight)
        p.add(sound, sound, total)
        p.clamp(sound, sound, 0, 1)
        p.mark("end")
        return p


def add_mean_squares(p: Program, out: View, errors: View, work: View) -> None:
    """Each row's, as an int."""
    p.mul(work, errors, errors)
    p.copy(out, 0)
    p.add(out, out, work)
    p.mul(out, out, ERROR_SCALE // errors.cols)
    p.to_int(out, out)


@micropython.viper
def _pick_stale(chosen: ptr32, page: ptr32, gaps: ptr32, fresh: ptr32, within: int) -> int:
    # In turn, as a jolt outdates them all at every tick.
    first = int(ROWS)
    left = pins = page[int(PINS)]
    count = 0
    index = chosen[_SURVEYED]
    while left and count < _AT_ONCE:
        left -= 1
        index = index + 1 if index + 1 < pins else 0
        if gaps[index] <= within:
            trust = fresh[page[first + index]]
            if not trust or trust == _AGED and gaps[index] <= chosen[_AGED_WITHIN]:
                chosen[_STALE + count] = page[first + index]
                count += 1
    chosen[_SURVEYED] = index
    return count


@micropython.viper
def _age(fresh: ptr32, rows: int) -> int:
    for row in range(rows):
        fresh[row] >>= 1
    return 0


@micropython.viper
def _keep(tables: object, batch: ptr32, chosen: ptr32, count: int, outputs: int) -> int:
    values = ptr32(tables[0])
    errors = ptr32(tables[1])
    fresh = ptr32(tables[2])
    at = _AT_ONCE
    for index in range(count):
        row = chosen[_STALE + index]
        errors[row] = batch[index]
        fresh[row] = _FRESH
        for to in range(row * outputs, (row + 1) * outputs):
            values[to] = batch[at]
            at += 1
    return 0


@micropython.viper
def _pick_near(chosen: ptr32, page: ptr32, gaps: ptr32) -> int:
    first = int(ROWS)
    count = 0
    for index in range(chosen[_BLENDED], page[int(PINS)]):
        if gaps[index] < _NEAR:
            if count == _CHUNK:
                chosen[_BLENDED] = index
                return count
            chosen[_PICKS + count] = page[first + index]
            chosen[_GAPS + count] = gaps[index]
            count += 1
    chosen[_LAST] = 1
    return count


@micropython.viper
def _mean(page: ptr32, errors: ptr32) -> int:
    first = int(ROWS)
    likes = page[int(LIKES)]
    total = 0
    for index in range(first, first + likes):
        total += errors[page[index]] >> 5
    return total // likes << 5 if total else 0
