"""The same bits everywhere, no allocation, ticks within their limit, and Ctrl-C at any line."""

import itertools

import pytest
from beds import Bed, runtime
from interrupting import interrupted
from mapper_helpers import HIGH, LOW, rest, small, state, wait
from memlnaut_tools.bench.learning_scenarios import branch
from memlnaut_tools.bench.mapper_tick import busy_ticks
from memlnaut_tools.shim import library

PERFORMANCE = """
m = nisps.Mapper(2, 3, hidden=(5, 4), capacity=2, batch_size=5)
if spread:
    m.limit_tick(10000)
here, there, sound = array("f", (0.2, 0.7)), [0.9, 1.5], array("f", (0.1, 0.5, 0.9))
levels, mask = [100, 40000], (1, 0, 1)

def ticks(count=3):
    for _ in range(count * (30 if spread else 1)):
        m.tick()
    return m.output_levels[0] + m.loss_level + m.learning + m.exploring + m.holding + m.jolting

def perform():
    m.move(here); m.like(sound); ticks()
    m.move(there); m.like(); m.predict(there)
    m.move_levels(levels); m.dislike(); ticks()
    m.like(sound); m.like_level(m.like_count - 1, 1); m.tick(False)
    m.set_noise_level(9000); m.set_smoothing_level(900); m.focus(mask)
    m.set_rate_level(50000); m.set_dislike_level(20000); ticks()
    m.hold(); m.move(here); m.place(); ticks()
    for _ in range(6):
        m.explore(); m.nudge()
    m.undo(); m.cancel()
    m.jolt(True); ticks(); m.jolt(False); m.randomise(); m.undo()
    m.forget(); m.dislike(); ticks(); m.focus(None); m.add_like(there, sound); ticks()
"""
FINAL_BITS = "perform()\nresult = bits(m.to_network().parameters), bits(m.output)"
LOCKED = """
import micropython
m.move(here); m.like(sound)  # the first sight of an array checks its type, which allocates
micropython.heap_lock()
perform()
micropython.heap_unlock()
result = m.like_count
"""


@pytest.fixture(scope="module")
def expected_bits():
    return Bed("fpu").run(PERFORMANCE + FINAL_BITS, spread=False)


def test_every_back_end_gives_the_same_bits(bed, expected_bits):
    assert bed.run(PERFORMANCE + FINAL_BITS, spread=False) == expected_bits


@pytest.mark.parametrize("spread", [False, True])
def test_no_tick_move_or_gesture_allocates(spread):
    assert Bed("micropython").run(PERFORMANCE + LOCKED, spread=spread) == 1


def test_a_spread_lesson_ends_in_the_same_weights():
    whole, spread = (small(optimizer=library().Adam(0.01, weight_decay=0.01)) for _ in range(2))
    spread.limit_tick(10_000)
    for mapper in (whole, spread):
        mapper.like(HIGH)
    wait(whole, 5)
    keys = list(spread.optimizer.summary()["keys"])
    while spread.optimizer.steps(keys[-1]) < 5:
        spread.tick()
    assert len(keys) > 1 and state(spread) == state(whole)


@pytest.mark.parametrize(
    "backend, sizes, limit",
    [
        ("rom", {"inputs": 2, "outputs": 8, "hidden": (12, 12)}, 2_000_000),
        ("m0", {"inputs": 2, "outputs": 8, "hidden": (12, 12)}, 2_000_000),
        ("rom", {"inputs": 3, "outputs": 33, "hidden": (16, 16)}, 2_000_000),
        ("fpu", {"inputs": 10, "outputs": 57, "hidden": (16, 16)}, 450_000),
    ],
)
def test_no_tick_passes_the_limit(backend, sizes, limit):
    chip = runtime(backend)
    mapper = chip.import_module("nisps").Mapper(capacity=8, batch_size=8, **sizes)
    mapper.limit_tick(limit)
    cycles = busy_ticks(chip, mapper, ticks=12)
    assert limit / 2 < max(cycles) <= limit
    assert all(key["steps"] for key in mapper.optimizer.summary()["keys"].values())


def test_the_default_mapper_learns_at_full_speed_within_its_limit():
    mapper = library().Mapper(3, 33)
    mapper.limit_tick(450_000)
    mapper.like([0.5] * 33)
    wait(mapper, 3)
    assert [key["steps"] for key in mapper.optimizer.summary()["keys"].values()] == [3]


def tiny(exploring):
    mapper = small(hidden=(2,), capacity=2, undo_depth=1)
    mapper.add_like((0, 0), LOW)
    mapper.add_like((1, 1), HIGH)
    mapper.noise = mapper.smoothing = 0.01
    mapper.tick()
    real = state(mapper)
    if exploring:
        mapper.explore()
    return mapper, real


ACTIONS = {
    "tick": (False, lambda m: (m.move((0.2, 0.9)), m.tick())),
    "like": (False, lambda m: m.like(HIGH)),
    "dislike": (False, lambda m: m.dislike()),
    "jolt": (False, lambda m: (m.jolt(True), m.tick())),
    "forget and undo": (False, lambda m: (m.forget(), m.undo())),
    "explore": (False, lambda m: m.explore()),
    "nudge and cancel": (True, lambda m: (m.nudge(), m.cancel())),
    "hold and place": (True, lambda m: (m.hold(), m.place())),
}


@pytest.mark.parametrize("name", ACTIONS)
def test_ctrl_c_at_any_line_leaves_a_mapper_that_goes_on(name):
    exploring, action = ACTIONS[name]
    start, real = tiny(exploring)
    finished = branch(start)
    action(finished)
    for line in itertools.count():
        mapper = branch(start)
        if not interrupted(lambda: action(mapper), line):  # noqa: B023
            break
        if mapper.exploring:
            mapper.cancel()
            assert state(mapper) == real
        assert mapper.likes() in (real[1], finished.likes(), *[[]] * (name == "forget and undo"))
        mapper.release()
        mapper.jolt(False)
        mapper.noise = mapper.smoothing = 0
        mapper.tick()
        assert mapper.output == mapper.predict(mapper.position)
        before = state(mapper)
        mapper.like(LOW)
        mapper.tick()
        assert state(mapper)[0] != before[0]
        assert mapper.undo() and state(mapper) == before
    assert line > 20


def test_a_lesson_finishes_through_a_storm_of_interrupts():
    mapper = small()
    mapper.like(HIGH)
    assert sum(interrupted(mapper.tick, line) for line in range(150)) > 50
    rest(mapper)
    assert list(mapper.output) == pytest.approx(HIGH, abs=0.01)
