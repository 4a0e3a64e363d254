import re

import pytest
from firmware_bench import booted
from memlnaut_tools.paths import FIRMWARE


@pytest.fixture
def bench(tmp_path):
    return booted("pico2", tmp_path)


def test_help_fits_one_screen_and_it_and_the_manual_name_every_command(bench):
    text = bench.say("help()")
    assert len(text.splitlines()) <= 22
    assert max(map(len, text.splitlines())) < 80
    commands = set(bench.part("commands").__all__) - {"help"}
    assert set(re.findall(r"(\w+)\(", text)) == commands
    manual = (FIRMWARE.parent / "docs" / "playing.md").read_text()
    assert set(re.findall(r"`(\w+)\(", manual)) >= commands


def test_status_shows_the_back_end_load_and_memory(tmp_path):
    bench = booted("pico2", tmp_path, meter="cached")
    bench.execute("like([0.9] * 16)")
    bench.run_ms(1100)
    text = bench.say("status()")
    assert "back end  fpu" in text
    assert "likes     1 of 128" in text
    assert re.search(r"tick load [1-9]\d?%", text)
    assert re.search(r"\d+ KB free", text)


def test_a_like_straight_after_a_move_is_of_the_new_sound(bench):
    bench.like_at(0.1, 0.9)
    ((_, liked),) = bench.instrument.mapper.likes()
    assert liked == pytest.approx(list(bench.instrument.mapper.predict([0.1, 0.9])), abs=1e-4)


def test_values_may_be_loose_or_in_a_list(bench):
    bench.execute("new(outputs=2); move([0.1, 0.2]); like(0, 1); move(0.9, 0.9); like([1, 0])")
    assert [sound for _, sound in bench.instrument.mapper.likes()] == [[0, 1], [1, 0]]


def test_stop_silences_and_start_sends_everything_again(bench):
    bench.execute("stop()")
    bench.synth.messages.clear()
    bench.panel.joystick(0.1, 0.1)
    bench.panel.flick("like")
    assert not bench.synth.messages
    bench.execute("start(); start()")
    bench.run_ms(50)
    assert len({message.control for message in bench.synth.messages}) == 16
    assert bench.likes() == []


def test_focus_counts_from_one(bench):
    before = bench.evaluate("outputs()")
    bench.execute("focus(2); randomise()")
    after = bench.evaluate("outputs()")
    assert [n for n in range(16) if after[n] != before[n]] == [1]


def test_outputs_that_share_a_controller_are_shown_together(bench):
    assert bench.say("route(1, cc=15)").count("CC 15") == 2
    assert "CC 0," in bench.say("route(1, cc=0)")


def test_inputs_that_are_left_out_of_a_move_stay_where_they_are(bench):
    bench.execute("new(inputs=3); move(0.9, 0.9, 0.3); move(0.2, 0.8); like()")
    assert bench.likes() == [[0.2, 0.8, 0.3]]


@pytest.mark.parametrize(
    "command",
    [
        "move()",
        "move(0.1, 0.2, 0.3)",
        "move(64, 100)",
        "like([64] * 16)",
        "move('a', 'b')",
        "move(None)",
        "move(float('nan'), 0)",
        "like(0.5)",
        "focus(0)",
        "focus(17)",
        "jolt(-1)",
        "noise(2)",
        "noise('loud')",
        "load('nothing')",
        "delete('nothing')",
        "new(outputs=0)",
        "new(inputs=17)",
        "route(17, 1)",
        "route(cc=1)",
        "route(1, cc=120)",
        "route(channel=0)",
        "source('wind')",
        "pedal('off')",
        "selftest('all')",
    ],
)
def test_bad_input_is_refused_and_changes_nothing(bench, tmp_path, command):
    state = "outputs(), likes(), noise(), source(), pedal()"
    before = bench.evaluate(state), bench.say("route()")
    with pytest.raises(ValueError):
        bench.execute(command)
    bench.run_ms(20)
    assert (bench.evaluate(state), bench.say("route()")) == before
    assert bench.instrument.ticker.running
    assert not list(tmp_path.iterdir())


def test_a_fault_in_learning_is_told_once_by_the_next_command_and_play_goes_on(bench):
    mapper = bench.instrument.mapper
    tick = mapper.tick
    mapper.tick = lambda learn: 1 // 0 if learn else tick(False)
    bench.take_output()
    sound = bench.synth.sound()
    bench.panel.joystick(0.9, 0.9)
    bench.run_ms(700)
    assert bench.synth.sound() != sound
    assert bench.panel.led()
    assert bench.take_output() == ""
    assert bench.say("outputs()").count("Fault in the mapper: ZeroDivisionError") == 1
    bench.run_ms(100)
    assert bench.say("outputs()") == ""
    assert "earlier: Fault in the mapper" in bench.say("status()")


@pytest.mark.parametrize(("board", "back_end"), [("pico", "rom"), ("pico2", "fpu")])
def test_selftest_checks_the_kernels(tmp_path, board, back_end):
    bench = booted(board, tmp_path)
    text = bench.say("passed = selftest(0)")
    assert f"{back_end} kernels" in text
    assert text.count(": ok") == 6
    assert bench.evaluate("passed") and bench.instrument.ticker.running


def test_selftest_times_a_step(tmp_path):
    text = booted("pico2", tmp_path, meter="cached").say("selftest(0)")
    assert 0.5 < float(re.search(r"([\d.]+) ms", text)[1]) < 2


def test_selftest_goes_on_without_room_to_time_a_step(bench):
    def too_big(*_, **__):
        raise MemoryError

    bench.part("arithmetic_check")._step_us = too_big
    text = bench.say("selftest(0)")
    assert "no room to time it" in text and "selftest passed" in text


def test_selftest_does_not_pass_arithmetic_that_it_has_no_room_to_check(bench):
    def too_big(*_):
        raise MemoryError

    bench.part("arithmetic_check").Adam = too_big
    text = bench.say("selftest(0)")
    assert "Press Ctrl-D" in text and "USB MIDI: off" in text and "did not pass" in text


def test_selftest_notices_wrong_arithmetic(bench):
    selftest = bench.part("arithmetic_check")
    real = selftest.Adam
    selftest.Adam = lambda rate: real(rate * 1.01)
    assert "Adam: FAILED" in bench.say("passed = selftest(0)")
    assert not bench.evaluate("passed")


@pytest.mark.parametrize("dead", [None, "undo"])
def test_selftest_names_each_control_without_playing_it(bench, dead):
    bench.like_at(0.1, 0.1)
    panel, clock = bench.panel, bench.chip.clock
    moves = [lambda: panel.joystick(0, 1), lambda: panel.joystick(1, 0)]
    for name in sorted(set(panel.switches) - {dead}):
        moves += [lambda name=name: panel.press(name), lambda name=name: panel.release(name)]
    for index, move in enumerate(moves):
        clock.call_at(clock.now_us() + 500_000 + index * 100_000, move)
    text = bench.say("passed = selftest(3)")
    assert "forget: on\nforget: off\n" in text
    assert "joystick x: 1.00" in text
    assert ("not seen to work: undo\n" in text) == bool(dead) != bench.evaluate("passed")
    assert len(bench.likes()) == 1
