"""What the studio does by way of `remote`, where a browser would be too coarse to show it."""

from contextlib import closing

import pytest
from call_limits import Calls
from firmware_bench import booted
from unix_board import UnixBoard


@pytest.fixture
def bench(tmp_path):
    return booted("pico2", tmp_path)


def act(bench, *actions):
    assert bench.part("remote").exchange(list(actions), False)["news"] == []


def test_a_changed_or_removed_like_outlasts_a_power_cut(bench):
    bench.execute("rate(0); move(0, 0); like(); move(1, 1); like(); save('a')")
    store = bench.instrument.store
    act(bench, ["point", [0.5, 0.25], False, True])
    act(bench, ["move_like", [store.generation, store.mapper.likes_revision], 0])
    act(bench, ["remove_like", [store.generation, store.mapper.likes_revision], 0])
    bench.run_ms(5200)
    bench.power_cycle()
    assert bench.likes() == [[0.5, 0.25]]


def test_a_renamed_song_keeps_its_program_its_place_and_its_unsaved_likes(bench):
    bench.execute("rate(0); save('z'); like(); save('a', program=3); setlist('z', 'a')")
    bench.like_at(1, 1)
    bench.run_ms(5200)
    bench.part("host").change("renaming", "rename", ["a", "é"], ())
    bench.power_cycle()
    assert bench.evaluate("slots(), setlist(), programs()") == (["z", "é"], ["z", "é"], {3: "é"})
    assert bench.instrument.store.settings.slot == "é" and len(bench.likes()) == 2


def test_putting_a_finger_down_is_no_take_and_ends_the_last_at_once(bench):
    bench.execute("record('line', 3)")
    recorder = bench.instrument.store.company.watcher.recorder
    for place in ([0, 0], [1, 1], [0.1, 0.9]):
        act(bench, ["point", place, False, True])
        bench.run_ms(300)
    assert recorder.kept == 0
    for step in range(20):
        act(bench, ["point", [0.1 + step / 30, 0.9], False, False])
        bench.run_ms(10)
    act(bench, ["point", [0, 0], False, True])
    bench.run_ms(20)
    assert recorder.kept == 1
    bench.run_ms(400)
    assert recorder.kept == 1


PEEKS = """
import micropython
from memlnaut import peeking, remote
remote.exchange([["record_gesture", "a", 1], ["like"], ["randomise"], ["like"]], True, True)
peeker, sizes = peeking.Peeker(), [0] * 6
answer = peeker.answer
def peek_at_everything(lock):
    for at, letter in enumerate(b"lmkoSl"):
        peeker.request[0], peeker.request[1] = letter, 128 + (letter == 107)
        lock and micropython.heap_lock()
        answer(None)
        lock and micropython.heap_unlock()
        sizes[at] = peeker.size
peek_at_everything(False)
"""


def test_a_peek_allocates_nothing(micropython, bench, tmp_path):
    """Were it refused memory, its reply would be empty."""
    bench.execute(PEEKS)
    with Calls().watching() as calls:
        bench.execute("peek_at_everything(False)")
    assert calls.heap_frames() == {}
    with closing(UnixBoard(micropython, "pico2", tmp_path / "unix")) as board:
        board.boot()
        board.execute(PEEKS + "peek_at_everything(True)")
        assert min(board.evaluate("sizes")) >= 2 + 3 * 16
