"""A gesture is in the flash within 5 s, however the instrument is being played."""

import itertools
import random

import pytest
from firmware_bench import booted

HERE, THERE = [0.2, 0.2], [0.8, 0.8]
TURN = itertools.count()


@pytest.fixture
def bench(tmp_path):
    return booted("pico2", tmp_path)


def keep_playing(bench, ms=5000):
    for _ in range(ms // 1000):
        bench.panel.joystick(next(TURN) % 2, 0.5)
        bench.run_ms(1000)


def everything(bench):
    mapper = bench.instrument.mapper
    rows = [bytes(mapper.pins.contents(row)) for row in mapper.pins.rows()]
    return rows, mapper.like_count, mapper.pinned, bytes(mapper.mapping.weights)


@pytest.mark.parametrize("base", ["pass", "save('one')", "stop(); start()"])
@pytest.mark.parametrize(
    "gesture",
    [
        "move(0.5, 0.9); like()",
        "move(0.2, 0.21); like([0.3] * 16)",
        "move(0.2, 0.2); dislike()",
        "randomise()",
        "jolt(50)",
        "forget()",
        "undo()",
    ],
)
def test_each_gesture_outlasts_the_plug(bench, base, gesture):
    bench.execute(f"rate(0); move(0.2, 0.2); like(); move(0.8, 0.8); like(); {base}; {gesture}")
    keep_playing(bench)
    before = everything(bench)
    bench.power_cycle()
    if base == "pass":  # the rate was not saved, so a lesson may have begun
        assert everything(bench)[:3] == before[:3]
    else:
        assert everything(bench) == before
    assert bench.instrument.notices.all == []


@pytest.mark.parametrize("name", ["pico", "memlnaut"])
def test_saving_a_gesture_does_not_halt_play_for_long(tmp_path, name):
    bench = booted(name, tmp_path)
    bench.chip.clock.log = log = []
    for switch in ("like", "randomise"):
        bench.panel.flick(switch)
        keep_playing(bench)
    assert not (tmp_path / "autosave.nisps").exists() and list(tmp_path.glob("field.*"))
    assert max(end - start for start, end in log) <= 100_000


def test_the_next_randomise_after_a_cut_is_a_new_one(bench):
    bench.execute("randomise()")
    keep_playing(bench)
    bench.power_cycle()
    before = everything(bench)
    bench.execute("randomise()")
    assert everything(bench) != before


def test_a_like_that_is_typed_while_stopped_is_saved_too(bench):
    bench.execute("stop()")
    bench.like_at(*HERE)
    bench.power_cycle()
    assert bench.likes() == [HERE]


def test_a_like_is_saved_while_a_jolt_goes_on(bench):
    bench.like_at(*HERE)
    bench.panel.press("jolt")
    keep_playing(bench)
    bench.power_cycle()
    assert bench.likes() == [HERE]


def test_undoing_a_forget_of_many_likes_is_saved(bench):
    bench.execute("rate(0)\nfor n in range(100): move(n % 10 / 9, n // 10 / 9); like()")
    bench.execute("forget(); save('empty'); undo()")
    before = everything(bench)
    keep_playing(bench)
    bench.power_cycle()
    assert everything(bench) == before and before[1] == 100


def test_a_full_journal_gives_way_to_an_autosave(bench, tmp_path):
    bench.execute("new(outputs=128, hidden=2); rate(0)")
    store = bench.instrument.store
    for number in range(70):
        bench.like_at(number % 10 / 9, number // 10 / 9)
        while store.journal.is_behind(store.mapper):
            store.write_journal()
    assert 0 < len(list(tmp_path.glob("journal/*"))) < 10
    bench.power_cycle()
    assert len(bench.likes()) == 70


def test_a_jittering_sensor_counts_as_rest(bench, tmp_path):
    bench.execute("source('sensor'); noise(0.2)")
    for step in range(300):
        bench.panel.sensor(0.5 + 0.015 * (-1) ** step, 0.5)
        bench.run_ms(20)
    assert (tmp_path / "autosave.nisps").exists()


def test_a_damaged_journal_gives_what_it_can_and_is_set_aside(bench, tmp_path):
    for position in (HERE, THERE):
        bench.like_at(*position)
        keep_playing(bench)
    page = tmp_path / "journal" / "0"
    page.write_bytes(page.read_bytes()[:-1] + b"?")
    bench.power_cycle()
    assert "kept as /journal.damaged" in bench.take_output() and bench.likes() == [HERE]
    bench.like_at(0.5, 0.5)
    keep_playing(bench)
    bench.power_cycle()
    assert bench.likes() == [HERE, [0.5, 0.5]]


def test_likes_outlast_a_change_to_the_board_s_sizes(bench):
    bench.like_at(*HERE)
    keep_playing(bench)
    bench.boot(main=False)
    bench.runtime.modules["board"].MAPPER.update(outputs=3, hidden=(5,))
    bench.execute("from memlnaut.commands import *; start()")
    assert bench.likes() == [HERE] and bench.instrument.mapper.outputs == 16


@pytest.mark.parametrize("base, kept", [("stop(); start()", "unread-1"), ("save('one')", "one")])
def test_a_journal_follows_a_file_that_could_not_be_read(bench, base, kept):
    def refuse(*_):
        raise MemoryError

    bench.like_at(*HERE)
    bench.execute(base)
    bench.like_at(*THERE)
    keep_playing(bench)
    bench.boot(main=False)
    mapper = bench.runtime.import_module("nisps").Mapper
    restore, mapper.restore = mapper.restore, refuse
    bench.execute("from memlnaut.commands import *; start()")
    mapper.restore = restore
    bench.like_at(0.5, 0.5)
    keep_playing(bench)
    bench.power_cycle()
    assert bench.likes() == [[0.5, 0.5]]
    bench.execute(f"load({kept!r})")
    assert bench.likes() == [HERE, THERE]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.long
def test_no_like_is_lost_but_by_open_removal(tmp_path, seed):
    """Each like has a sound of its own, by which it is found in the mapping or in a file."""
    dice, bench = random.Random(seed), booted("pico2", tmp_path)
    bench.execute("new(outputs=2, hidden=2)")
    owed, serials = set(), itertools.count(1)

    def sounds(mapper):
        return {round(sound[0] * 1024) for _, sound in mapper.likes()}

    def openly(command, *signs):
        before = sounds(bench.instrument.mapper)
        said = bench.say(command)
        if any(sign in said for sign in signs):
            owed.difference_update(before - sounds(bench.instrument.mapper))

    def like():
        serial = next(serials)
        openly(f"like({serial / 1024}, 0)", "it replaces the one there")
        owed.add(serial)

    def cut():
        keep_playing(bench)
        bench.power_cycle()

    def name():
        return repr(dice.choice(["a", "b", *bench.evaluate("copies()")[-1:]]))

    actions = [like] * 5 + [
        cut,
        lambda: openly("dislike()", "like removed"),
        lambda: openly("undo()", "undone"),
        lambda: bench.execute(dice.choice(("randomise()", "jolt(10)", "explore()", "relearn()"))),
        lambda: bench.execute(dice.choice(("forget()", "new(outputs=2, hidden=2)", "stop()"))),
        lambda: bench.execute(f"save({name()}, replace=True)"),
        lambda: bench.execute(dice.choice(("save()", f"load({name()})"))),
    ]
    for _ in range(90):
        bench.execute(f"start(); move({dice.randrange(4) / 3}, {dice.randrange(3) / 2})")
        try:
            dice.choice(actions)()
        except ValueError as error:
            assert "no slot" in str(error) or "no likes" in str(error)
        load = bench.runtime.import_module("nisps").load
        found = sounds(bench.instrument.mapper)
        for path in tmp_path.glob("slots/*.nisps") if owed - found else ():
            found |= sounds(load(f"/slots/{path.name}")) if owed - found else set()
        assert owed <= found
    assert len(owed) > 10 and bench.instrument.notices.all == []
