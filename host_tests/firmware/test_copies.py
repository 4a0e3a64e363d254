"""No save or load drops likes that exist nowhere else, and none keeps a copy without need."""

import pytest
from firmware_bench import booted

HERE, THERE = [0.2, 0.2], [0.8, 0.8]


@pytest.fixture
def bench(tmp_path):
    bench = booted("pico2", tmp_path)
    bench.like_at(*HERE)
    bench.execute("save('pad')")
    return bench


def test_saving_over_forgotten_likes_keeps_them_apart_from_the_songs(bench):
    bench.execute("forget()")
    bench.like_at(*THERE)
    assert "in the copy 'replaced-1'" in bench.say("save()")
    assert bench.evaluate("slots(), copies()") == (["pad"], ["replaced-1"])
    bench.execute("load('replaced-1')")
    assert bench.likes() == [HERE]
    bench.execute("delete('replaced-1')")
    assert bench.evaluate("copies()") == []


def test_a_save_that_only_adds_makes_no_copy(bench):
    bench.like_at(*THERE)
    assert bench.say("save()") == "saved 'pad'\n"


def test_likes_that_a_copy_has_already_are_not_copied_again(bench):
    bench.like_at(*THERE)
    bench.execute("forget(); like(); save()")
    assert bench.evaluate("copies()") == ["unsaved-1"]


@pytest.mark.parametrize("reboot", [False, True])
def test_a_jolt_alone_makes_no_copy_but_a_randomise_does(bench, reboot):
    for gesture, kept in (("jolt(50)", []), ("randomise()", ["unsaved-1"])):
        bench.execute(f"{gesture}; stop(); start()")
        if reboot:
            bench.power_cycle()
        bench.execute("load('pad')")
        assert bench.evaluate("copies()") == kept


def test_the_same_work_is_not_kept_twice(bench):
    for gesture in ("move(0.8, 0.8); like([0.5] * 16)", "randomise()"):
        for _ in range(3):
            bench.execute(f"load('pad'); {gesture}")
    bench.execute("load('pad')")
    assert bench.evaluate("copies()") == ["unsaved-1", "unsaved-2"]


def test_a_damaged_slot_is_set_aside_before_a_save_replaces_it(bench, tmp_path):
    (tmp_path / "slots" / "pad.nisps").write_bytes(b"precious")
    bench.execute("save()")
    assert (tmp_path / "slots" / "pad.nisps.damaged").read_bytes() == b"precious"


def test_a_damaged_copy_does_not_count_as_one(bench, tmp_path):
    bench.execute("move(1, 1); like(); forget(); undo()")
    copy = tmp_path / "slots" / "unsaved-1.nisps"
    copy.write_bytes(b"?" + copy.read_bytes()[1:])
    assert "'unsaved-2'" in bench.say("forget()")
