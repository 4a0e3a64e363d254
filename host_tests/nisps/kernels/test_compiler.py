"""What the compiler refuses, and that whatever it takes gives the same bits everywhere."""

import random
from collections import Counter
from contextlib import suppress
from functools import cache

import numpy as np
import pytest
from beds import Bed, runtime
from programs import run, run_all, strict, view, words

BATCH = -1
MOST = 6
SIZE = 160
PICKS = 4  # the buffer of ints
NAMES = "linear relu leaky_relu sigmoid tanh hard_sigmoid hard_swish hard_tanh".split()
EDGES = 0.0, -0.0, 1, -3, 3, 1e-40, -2e-38, 1e-19
ROW, TABLE = view(0, 0, 4), view(1, 0, 4, 3)
REFUSED = {
    "overlaps buffer 0[0:] (1 by 8) without": ["mul", view(0, 1, 8), view(0, 0, 8), 0.5],
    "do not broadcast": ["add", ROW, ROW, view(1, 0, 3)],
    "is too small for the result": ["copy", ROW, TABLE],
    "only a product can take": ["copy", ROW, view(1, 0, 4, step=2)],
    "outside its buffer of 12 words": ["copy", view(0, 9, 4), 0],
    "3 batch) is outside": ["copy", view(0, 0, 3, BATCH), 0],
    "runs backwards": ["copy", view(0, -1), 0],
    "cannot be the product": ["product", ROW, view(2, 0, 4), TABLE],
    "cannot start from": ["product", ROW, view(2, 0, 3), TABLE, view(2, 4, 3)],
    "overlaps buffer 0[3:]": ["product", ROW, view(0, 3, 3), TABLE],
    "overlaps buffer 0[1:]": ["product", ROW, view(2, 0, 3), TABLE, view(0, 1, 4)],
    "rows that do not overlap": ["product", view(0, 0, 4, 2, 1), view(2, 0, 3, 2), TABLE],
    "cannot be the rows": ["gather", ROW, TABLE, view(2, 0, 1, 2)],
    "must have no gaps": ["sum_of_squares", view(0), view(1, 0, 2, 2, 4)],
    "not a pair of words": ["uniform", ROW, view(1)],
    "does not fit an update": ["update", "adam", ROW, view(1, 0, 4), view(2, 0, 4), ROW],
    "no mark 'end' follows": ["skip_unless", view(0), "end"],
}


def test_bad_records_are_refused_by_name():
    cases = [([[0] * 12] * 3, [record], MOST) for record in REFUSED.values()]
    for cause, (message, _) in zip(REFUSED, run_all(Bed("micropython"), cases), strict=True):
        assert cause in str(message)


class Dice(random.Random):
    """Records whose shapes mostly agree, and whose views fall anywhere, on one another too."""

    def size(self):
        return self.choice([1, 1, 2, 3, 4, 4, 5, 8, 9, 13])

    def view(self, rows, cols, across=False):
        if self.random() < 0.02:
            rows, cols = self.size(), self.size()
        if across:
            buffer, offset, _, _, pitch, _ = self.view(cols, rows)
            return view(buffer, offset, cols, rows, 1, pitch)
        width = cols if cols > 0 else MOST
        pitch = self.choice([width] * 8 + [width + 3, 2 * width, max(width - 2, 1)])
        extent = ((rows if rows > 0 else MOST) - 1) * pitch + width
        offset = self.randint(0, max(SIZE - extent, 0))
        return view(self.randrange(PICKS), offset, cols, rows, pitch)

    def operand(self, out):
        _, _, cols, rows, *_ = out
        shifted = [out[0], out[1] + self.choice([1, cols]), *out[2:]]
        shapes = [(rows, cols)] * 3 + [(1, cols), (rows, 1), (1, 1)]
        others = [self.view(*shape) for shape in shapes]
        return self.choice([out, out, shifted, self.randint(-8, 8) / 4, *others])

    def records(self):
        rows, cols, depth = self.choice([BATCH, self.size()]), self.size(), self.size()
        out, other, name = self.view(rows, cols), self.view(rows, cols), self.choice(NAMES)
        after = self.choice(
            [
                ["activate", self.choice([name, "leaky_relu"]), out, self.choice([out, other])],
                ["apply_slope", self.choice([name, "leaky_relu"]), out, other, other],
                ["squared_error", out, other, self.view(1, 1), 3],
            ]
        )
        kind = self.randrange(9)
        if kind < 3:
            depth = self.choice([depth, BATCH, 19])
            a, b = (self.view(*s, self.random() < 0.5) for s in ((rows, depth), (depth, cols)))
            start = self.choice([None, out, other, self.view(1, cols)])
            return [["product", out, a, b, start], after][: self.randint(1, 2)]
        if kind < 5:
            op = self.choice("add sub mul div minimum maximum above".split())
            x, y = self.operand(out), self.operand(out)
            narrow = self.choice([self.view(1, cols), self.view(rows, 1), self.view(1, 1)])
            return [self.choice([[op, out, x, y]] * 2 + [[op, narrow, narrow, out]])]
        rare = [
            ["copy", out, self.operand(out)],
            ["gather", out, self.view(5, cols), view(PICKS, 0, 1, rows)],
            ["uniform", out, view(PICKS, 3, 2), depth],
            ["sum_of_squares", self.view(1, 1), out],
            ["sum_rows", self.view(1, cols), out, self.choice([None, self.view(1, cols)])],
            ["limit", out, 127, 7],
        ]
        loss = ["squared_error", other, out, self.view(1, 1), 3]
        if kind == 5:
            return [loss, ["apply_slope", name, out, other, other]]
        return [after if kind < 7 else self.choice(rare)]

    def values(self):
        plain = [self.gauss(0, 2) for _ in range(SIZE)]
        return [self.choice(EDGES) if self.random() < 0.15 else x for x in plain]

    def case(self):
        contents = [self.values() for _ in range(PICKS)]
        contents.append(np.array([self.randrange(5) for _ in range(13)], "i4"))
        records = [record for _ in range(self.randint(1, 2)) for record in self.records()]
        return contents, records, MOST, self.randint(1, MOST), self.choice([0, 0, 1, 20_000])


def outcomes(bed):
    """After a fault, the buffers may hold anything."""
    found = run_all(bed, [Dice(seed).case() for seed in range(400)])
    return [(status, None if status == 1 else after) for status, after in found]


@cache
def expected():
    return outcomes(Bed("m33"))


def test_random_programs_are_both_run_and_refused():
    statuses = Counter("overlap" if "overlap" in str(s) else s for s, _ in expected())
    assert statuses[0] > 120 and statuses["overlap"] > 40 and statuses[1] and statuses[7]


@pytest.mark.parametrize("name", ["micropython", "shim", "fpu", "rom"])
def test_random_programs_give_the_same_bits_or_the_same_refusal(name):
    found = outcomes(Bed(name))
    assert [seed for seed, outcome in enumerate(found) if outcome != expected()[seed]] == []


def test_the_rp2350s_prices_cover_what_random_programs_take():
    chip, ratios = runtime("fpu"), []
    programs, floats = chip.import_module("programs"), chip.import_module("helpers").floats
    call = chip.import_module("nisps.kernels.fpu").CALL_PRICE
    for seed in range(300):
        contents, records, *_ = Dice(seed).case()
        buffers = [programs.Buffer("given", floats(words(part))) for part in contents]
        p = programs.Program(most=MOST)
        with suppress(ValueError):
            for name, *operands in records:
                programs.add_record(p, buffers, name, operands)
            code = p.compile()
            chip.machine.meter, before = "exact", chip.cycles
            if not code.run() and code.price() > 1000:
                ratios.append((chip.cycles - before) / (code.price() + call))
    assert len(ratios) > 50 and 0.7 < np.median(ratios) < max(ratios) < 1.1


def test_every_back_end_draws_each_example_once_and_in_the_same_order(bed):
    sizes = [1, 2, 3, 4, 5, 7, 8, 9, 16, 17, 33, 100]
    orders = bed.call("programs.two_epochs", sizes)
    assert orders == Bed("m33").call("programs.two_epochs", sizes)
    for size, order in zip(sizes, orders, strict=True):
        assert sorted(order[:size]) == sorted(order[size:]) == list(range(size))
    assert orders[-1][:100] != orders[-1][100:]


def test_a_sum_starts_at_its_first_term_and_windows_may_overlap(bed):
    signal, taps = np.arange(9.0), np.arange(10.0).reshape(2, 5)
    out, windows = view(0, 0, 5, 8), view(1, 0, 2, 8, 1)
    records = [["accumulate", out, windows, view(2, 0, 5, 2)]] * 3
    records.append(["add", view(3, 0, 5, 8, 1), view(3, 0, 5, 8, 1), out])
    status, after = run(strict(bed), [[99] * 40, signal, taps, [0] * 12], records)
    sums = 3 * np.lib.stride_tricks.sliding_window_view(signal, 2) @ taps
    assert not status and after[0].tolist() == sums.ravel().tolist()
    assert after[3].tolist() == [np.trace(sums[::-1], k) for k in range(-7, 5)]


def test_a_pick_outside_its_table_is_a_fault(bed):
    picks = [np.array([pick], "i4") for pick in (2, 3, -1)]
    cases = [([[0] * 4, [0] * 12, pick], [["gather", ROW, TABLE, view(2)]]) for pick in picks]
    assert [status for status, _ in run_all(strict(bed), cases)] == [0, 1, 1]


@pytest.mark.parametrize("cycles", [0, 1])
def test_a_skip_goes_on_at_its_mark_even_across_parts(bed, cycles):
    count = ["add", view(0), view(0), 1]
    records = [["skip_unless", view(1), "end"], count, count, ["mark", "end"], count]
    cases = [([[0], [flag]], records, 1, 1, cycles) for flag in (0, 1)]
    assert [run(bed, *case)[1][0][0] for case in cases] == [1, 3]


@pytest.mark.parametrize("flag", [0, 1])
def test_an_update_in_parts_is_made_once_or_skipped_whole(bed, flag):
    settings = np.zeros(16)
    settings[4] = 0.5  # the rate
    weights, gradients = view(0, 0, 200), view(1, 0, 200)
    update = ["update", "sgd", weights, gradients, view(3), view(2, 0, 16)]
    records = [["skip_unless", view(3), "end"], update, ["mark", "end"], ["copy", view(3), 7]]
    contents = np.ones(200), range(200), settings, [flag]
    for cycles in (1, 900, 30_000):
        status, after = run(bed, contents, records, 1, 1, cycles)
        assert not status and after[3][0] == 7
        assert after[0].tolist() == [1 - flag * gradient / 2 for gradient in range(200)]


def test_no_fault_gets_past_a_limit(bed):
    records = [["mul", view(0), view(0), view(0)], ["limit", view(1)], ["copy", view(1), 5]]
    status, after = run(bed, [[1e30], [0]], records)
    assert status == 1 and after[1][0] == 0
