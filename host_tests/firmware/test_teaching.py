"""What the panel and the prompt do, and say, about each like."""

import math
import random

import pytest
from firmware_bench import booted

HERE, THERE = [0.2, 0.2], [0.8, 0.8]


@pytest.fixture
def bench(tmp_path):
    return booted("pico2", tmp_path)


def last(bench):
    return bench.instrument.gestures.last


def test_a_replacement_and_a_removal_are_told_and_can_be_undone(bench):
    bench.like_at(*HERE)
    assert "replaces" not in bench.say("move(0.25, 0.2); like()")
    assert "it replaces the one there" in bench.say("move(0.22, 0.2); like()")
    assert last(bench) == b"like replaced" and bench.likes() == [[0.25, 0.2], [0.22, 0.2]]
    assert bench.say("undo(); dislike()") == "undone\nlike removed; undo() brings it back\n"
    assert bench.likes() == [[0.25, 0.2]]
    assert bench.say("dislike(); dislike()").endswith("back\ndisliked\n")


def test_a_full_memory_refuses_and_lets_a_held_sound_go(bench):
    bench.runtime.modules["board"].MAPPER["capacity"] = 2
    bench.execute("new(); move(0, 0); like(); move(0, 1); like(); move(1, 1)")
    with pytest.raises(ValueError, match="memory is full"):
        bench.execute("like()")
    for switch in ("like", "hold"):
        bench.execute("cancel()")
        bench.panel.flick(switch)
        assert last(bench) == b"memory is full" and not bench.instrument.mapper.holding
    assert bench.likes() == [[0, 0], [0, 1]] and bench.instrument.notices.all == []


def test_it_explores_for_as_long_as_the_switch_is_on(bench):
    bench.like_at(*HERE)
    bench.execute("save('one')")
    bench.panel.press("explore")
    bench.run_ms(100)
    for switch in ("like", "dislike", "dislike", "undo", "hold"):
        bench.execute("move(0.8, 0.8)")
        bench.panel.flick(switch)
        assert bench.instrument.mapper.exploring and bench.likes() == [HERE, THERE]
    for command in ("cancel()", "forget()", "load('one')", "stop(); start()"):
        bench.execute(command)
        assert bench.instrument.mapper.exploring
    bench.panel.release("explore")
    bench.run_ms(100)
    assert not bench.instrument.mapper.exploring and bench.likes() == [HERE]


def test_a_dislike_is_saved(bench):
    bench.execute("move(0.3, 0.3); dislike()")
    away = bench.evaluate("outputs()")
    bench.execute("save('d'); new(); load('d'); move(0.3, 0.3)")
    assert bench.evaluate("outputs()") == away and "dislikes  1" in bench.say("status()")


def test_new_takes_hidden(bench):
    for hidden, shape in (((40, 8), "2-40-8-16"), (6, "2-6-16")):
        assert shape in bench.say(f"new(hidden={hidden}); status()")
    with pytest.raises(ValueError, match="^a layer of hidden must be"):
        bench.execute("new(hidden=(0,))")


def test_a_rate_of_zero_shows_as_paused(bench):
    assert bench.say("rate(0)") == "paused\n" and last(bench) == b"paused"
    assert "playing, paused" in bench.say("status()")


@pytest.mark.parametrize("name, capacity", [("memlnaut", 128), ("pico2", 128), ("pico", 32)])
def test_each_board_holds_its_likes(tmp_path, name, capacity):
    assert f"like 1 of {capacity} " in booted(name, tmp_path).say("like()")


def test_a_pico_plays_each_of_32_likes_within_100_ms_of_the_last(tmp_path):
    bench, dice = booted("pico", tmp_path, meter="cached"), random.Random(1)
    likes = {(n % 6 / 5, n // 6 / 5): [dice.random() for _ in range(8)] for n in range(32)}
    for place, sound in likes.items():
        bench.execute(f"move{place}; like({sound})")
    bench.run_ms(100)
    assert bench.synth.sound() == pytest.approx([127 * value for value in sound], abs=1)
    for place, sound in likes.items():
        bench.execute(f"move{place}")
        assert math.dist(bench.evaluate("outputs()"), sound) <= 0.02
