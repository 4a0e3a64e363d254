"""The real main.py on each board, played through its pins and heard on its MIDI wire."""

import random
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import pytest
from memlnaut_tools.link.boards import board_names
from memlnaut_tools.virtual import VirtualBoard
from performance import (
    INSTRUMENT,
    assert_no_faults,
    assert_recalls,
    let_it_learn,
    perform,
    sound_at,
)
from unix_board import UnixBoard


@pytest.fixture(params=["shim", "micropython"])
def power_up(request, tmp_path):
    def power_up(name):
        if request.param == "shim":
            board = VirtualBoard(name, tmp_path / "flash")
        else:
            board = UnixBoard(request.getfixturevalue("micropython"), name, tmp_path / "flash")
            request.addfinalizer(board.close)
        board.boot()
        return board

    return power_up


@pytest.mark.parametrize("name", board_names())
def test_a_placed_sound_comes_back_and_again_after_a_reboot(power_up, name):
    board = power_up(name)
    placed = perform(board)
    assert_recalls(board, placed)
    heard = len(board.synth.messages)
    board.run_ms(6000)
    assert len(board.synth.messages) == heard, "a resting joystick sends nothing"
    assert_no_faults(board)

    board.power_cycle()
    assert_recalls(board, placed)
    assert_no_faults(board)


LOCKED_PLAY = Path(__file__).parents[1] / "device" / "locked_play.py"


@pytest.mark.parametrize("name", board_names())
def test_a_thousand_ticks_of_play_and_learning_allocate_nothing(micropython, tmp_path, name):
    gestures = ("randomise", "like", "dislike", "hold", "like", "jolt", "undo", "explore", "like")
    with closing(UnixBoard(micropython, name, tmp_path / "flash")) as board:
        board.boot()
        board.execute(LOCKED_PLAY.read_text())
        before = board.evaluate("chip.clock.callbacks, chip.spis[0].sent")
        learning = board.evaluate(f"locked_play(chip, panel, 1000, {gestures})")
        assert_no_faults(board)
        assert board.evaluate(f"{INSTRUMENT}.notices.faults + chip.clock.errors") == 0
        ticks, drawn = board.evaluate("chip.clock.callbacks, chip.spis[0].sent")
        assert ticks - before[0] >= 1000 and learning > 500
        assert board.evaluate("len(likes())") >= 3
        assert len(board.synth.messages) > 100 * board.data.MAPPER["outputs"]
        assert (drawn - before[1] > 100_000) == hasattr(board.data, "SCREEN")


def between_two_extremes(name, folder):
    """A board that plays every controller low on the left and high on the right."""
    board = VirtualBoard(name, folder)
    board.boot()
    for x, level in ((0.1, 0.15), (0.9, 0.85)):
        sound_at(board, x, 0.5)
        board.execute(f"like([{level}] * {board.data.MAPPER['outputs']})")
    let_it_learn(board)
    return board


def latency_us(board, x, delay_us):
    """From a jump of the stick to the end of the first message that only the jump can explain."""
    clock = board.chip.clock
    moved = clock.now_us() + delay_us
    clock.call_at(moved, lambda: board.panel.joystick(x))
    board.synth.messages.clear()
    board.run_ms(delay_us // 1000 + 60)
    crossed = [m.time for m in board.synth.messages if (m.value > 64) == (x > 0.5)]
    assert crossed and crossed[0] > moved
    return crossed[0] - moved


def busiest_window_us(log):
    """The most callback time in any 100 ms. The busiest window starts with a callback."""
    return max(
        sum(max(0, min(end, start + 100_000) - begin) for begin, end in log[index : index + 40])
        for index, (start, _) in enumerate(log)
    )


@pytest.mark.parametrize("name", ["memlnaut", "pico2"])
def test_joystick_to_midi_within_25_ms_learning_or_not(tmp_path, name):
    board = between_two_extremes(name, tmp_path)
    mapper, dice = board.evaluate(f"{INSTRUMENT}.mapper"), random.Random(5)
    store, times = board.evaluate(f"{INSTRUMENT}.store"), {False: [], True: []}
    for trial in range(24):
        learning, x = trial >= 12, (0.1, 0.9)[trial % 2]
        if learning:
            level = (0.85, 0.15)[trial % 2] + dice.uniform(-0.1, 0.1)
            board.execute(f"like([{level}] * {mapper.outputs})")
        assert mapper.learning == learning
        visits = store.visits
        with board.bytecode.running():
            took = latency_us(board, x, dice.randrange(20_000))
        if store.visits == visits:  # test_journal.py has the limit for a save
            times[learning].append(took)
        assert mapper.learning == learning
    worst = {learning: max(found) for learning, found in times.items()}
    print(f"\n{name}: joystick to MIDI {worst[False]} us, and {worst[True]} us while learning")
    assert max(worst.values()) <= 25_000 and min(map(len, times.values())) >= 4
    assert_no_faults(board)


@pytest.mark.parametrize("name", board_names())
def test_learning_leaves_idle_time_and_never_stalls_the_joystick(tmp_path, monkeypatch, name):
    board = VirtualBoard(name, tmp_path)
    board.boot()
    mapper, clock = board.evaluate(f"{INSTRUMENT}.mapper"), board.chip.clock
    convert, reads, clock.log = board.chip.gpio.convert, [], []

    def note_read(pin):
        if pin == board.panel.axes[0]:
            reads.append(clock.now_us())
        return convert(pin)

    monkeypatch.setattr(board.chip.gpio, "convert", note_read)
    with board.bytecode.running():
        for y in (0.2, 0.9):
            for step in range(30):
                board.panel.joystick(step / 30, y)
                board.run_ms(10)
            board.execute(f"dislike(); like([{y}] * {mapper.outputs})")
            before = mapper.revision
            board.run_ms(700 if name == "pico" else 400)
            assert mapper.revision > before, "it is learning"
    stall = max(later - earlier for earlier, later in pairwise(reads))
    busiest = busiest_window_us(clock.log)
    print(f"\n{name}: joystick unread for {stall} us at most; busiest 100 ms {busiest} us")
    assert stall <= 25_000 and busiest <= 70_000
    assert_no_faults(board)


def test_the_screen_is_drawn_whole_and_then_left_alone(tmp_path):
    board = VirtualBoard("memlnaut", tmp_path)
    board.boot()
    board.run_ms(2500)
    at_rest, written = board.screen.image(), board.screen.pixels_written
    assert 2 < len(at_rest.getcolors(1 << 16)) < 20, "what is never drawn shows as noise"
    board.run_ms(500)
    assert board.screen.pixels_written == written
    sound_at(board, 0.9, 0.1)
    assert board.screen.image() != at_rest
