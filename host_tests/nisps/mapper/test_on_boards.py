"""The same bits everywhere, no allocation, ticks within their limit, and Ctrl-C at any line."""

import itertools

import pytest
from beds import Bed, runtime
from interrupting import interrupted
from mapper_helpers import HIGH, LOW, rest, small, state, wait
from memlnaut_tools.bench.learning_scenarios import branch
from memlnaut_tools.bench.mapper_tick import busy_ticks
from memlnaut_tools.shim import library


@pytest.fixture(scope="module")
def expected_bits():
    return Bed("fpu").call("mappers.bits_after_performing")


def test_every_back_end_gives_the_same_bits(bed, expected_bits):
    assert bed.call("mappers.bits_after_performing") == expected_bits


@pytest.mark.parametrize("spread", [False, True])
def test_no_tick_move_or_gesture_allocates(spread):
    assert Bed("micropython").call("mappers.perform_with_the_heap_locked", spread) == 1


def test_a_lesson_ends_in_the_same_weights_however_the_limit_changes():
    whole, spread = (small(optimizer=library().Adam(0.01, weight_decay=0.01)) for _ in range(2))
    for mapper in (whole, spread):
        mapper.like(HIGH)
    while whole.optimizer.steps("mapper") < 17:
        whole.tick()
    limits, ticks = itertools.cycle([10_000, 10_000, 60_000, 11_000, 10_000] * 3 + [10**9]), 0
    while spread.optimizer.steps("mapper") < 17:
        spread.limit_tick(next(limits))
        spread.tick()
        ticks += 1
    assert (
        ticks > 30
        and state(spread) == state(whole)
        and spread.mapping.draft == whole.mapping.draft
    )


@pytest.mark.parametrize(
    "backend, sizes, limit",
    [
        ("rom", {"inputs": 2, "outputs": 8, "hidden": (12, 12)}, 2_000_000),
        ("m0", {"inputs": 2, "outputs": 8, "hidden": (12, 12)}, 2_000_000),
        ("rom", {"inputs": 3, "outputs": 33, "hidden": (16, 16)}, 2_000_000),
        ("fpu", {"inputs": 10, "outputs": 57, "hidden": (16, 16)}, 450_000),
    ],
)
@pytest.mark.long
def test_no_tick_passes_the_limit(backend, sizes, limit):
    chip = runtime(backend)
    mapper = chip.import_module("nisps").Mapper(capacity=8, batch_size=8, **sizes)
    mapper.limit_tick(limit)
    cycles = busy_ticks(chip, mapper, ticks=12)
    assert limit / 2 < max(cycles) <= limit, cycles
    assert all(key["steps"] for key in mapper.optimizer.summary()["keys"].values())


def test_the_default_mapper_learns_at_full_speed_within_its_limit():
    mapper = library().Mapper(3, 33)
    mapper.limit_tick(450_000)
    mapper.like([0.5] * 33)
    wait(mapper, 3)
    assert [key["steps"] for key in mapper.optimizer.summary()["keys"].values()] == [3]


def tiny(exploring):
    mapper = small(hidden=(2,), capacity=4, undo_depth=1)
    mapper.add_like((0, 0), LOW)
    mapper.add_like((1, 1), HIGH)
    mapper.noise = mapper.smoothing = 0.01
    wait(mapper, 16)  # so that the next plays the draft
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
        for _ in range(1 + mapper.playback.fading):
            mapper.tick(False)
        assert mapper.output == mapper.predict(mapper.position)
        for place, sound in mapper.likes() if mapper.pinned else ():
            assert list(mapper.predict(place)) == pytest.approx(sound, abs=1e-5)
        before = state(mapper)
        mapper.like(LOW)
        mapper.lesson.progress[0] = 15  # the last step before a draft is played
        wait(mapper, 4)
        assert state(mapper)[0] != before[0]
        assert mapper.undo() and state(mapper) == before
    assert line > 20


def test_a_lesson_finishes_through_a_storm_of_interrupts():
    mapper = small()
    mapper.like(HIGH)
    assert sum(interrupted(mapper.tick, line) for line in range(150)) > 30
    rest(mapper)
    assert list(mapper.output) == pytest.approx(HIGH, abs=0.01)
