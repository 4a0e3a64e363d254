"""The panel, MIDI in and the sensor, as they reach the mapper."""

import pytest
from firmware_bench import booted


@pytest.fixture
def bench(tmp_path):
    return booted("pico2", tmp_path)


def position(bench):
    bench.run_ms(30)
    return pytest.approx(list(bench.instrument.mapper.position), abs=0.01)


def test_a_typed_move_holds_until_the_joystick_moves(bench):
    bench.panel.joystick(0.3, 0.3)
    bench.run_ms(20)
    bench.execute("move(0.9, 0.1)")
    bench.run_ms(1000)
    assert position(bench) == [0.9, 0.1]
    bench.panel.joystick(0.4, 0.3)
    assert position(bench) == [0.4, 0.3]


def test_a_knob_takes_over_only_once_it_is_moved(tmp_path):
    bench = booted("memlnaut", tmp_path)
    bench.run_ms(500)
    assert bench.evaluate("noise()") == 0
    bench.execute("strength(0.25)")
    bench.panel.knob("noise", 1)
    bench.panel.knob("rate", 0)
    bench.run_ms(500)
    assert bench.evaluate("strength(), rate(), noise()") == pytest.approx((0.25, 0, 1), abs=0.001)


def test_controllers_are_inputs_only_when_chosen(bench):
    bench.panel.midi_in([0xB5, 1, 127, 2, 0])
    assert position(bench) == [0.5, 0.5]
    bench.execute("source('midi'); pedal(True)")
    bench.panel.joystick(0.2, 0.2)
    bench.panel.midi_in([0xB5, 1, 127, 0xF8, 2, 0, 3, 64, 0, 5])
    assert position(bench) == [1, 0]
    assert not bench.instrument.store.unsaved  # the same numbers did not work the pedal
    bench.execute("source('joystick')")
    assert position(bench) == [0.2, 0.2]


def test_the_foot_controller(bench):
    def send(*data):
        bench.panel.midi_in([0xB0, *data])
        bench.run_ms(30)
        return bench.instrument.gestures.last

    assert send(1, 127) == b"ready"
    bench.execute("pedal(True)")
    assert send(1, 127) == b"liked"
    assert send(2, 127, 2, 0) == b"like removed"
    assert send(1, 127) == b"liked"  # from a switch that never sends its release
    assert send(3, 1) == b"randomised"
    assert send(1, 126, 1, 125, 1, 124) == b"randomised"  # a wheel's sweep is not three likes
    assert send(4, 127) == b"forgotten"
    send(5, 127, 6, 19)
    assert bench.evaluate("noise(), rate()") == (1, 0)


def test_the_sensor_stream(bench):
    bench.execute("source('sensor')")
    bench.panel.sensor(0.25, 0.75, 0.1)
    assert position(bench) == [0.25, 0.75]
    bench.panel.sensor(float("nan"), 7)
    assert position(bench) == [0.25, 1]


def test_hold_and_place_from_the_panel(bench):
    sound = bench.evaluate("outputs()")
    bench.panel.press("hold")
    bench.run_ms(100)
    bench.panel.joystick(0.9, 0.1)
    bench.run_ms(300)
    assert bench.evaluate("outputs()") == sound
    bench.panel.release("hold")
    bench.run_ms(100)
    ((where, liked),) = bench.instrument.mapper.likes()
    assert where + liked == pytest.approx([0.9, 0.1, *sound], abs=0.01)


def test_letting_go_of_explore_cancels_unless_a_sound_was_placed(bench):
    sound = bench.evaluate("outputs()")
    bench.panel.press("explore")
    bench.run_ms(100)
    bench.panel.flick("dislike")
    assert bench.evaluate("outputs()") != sound
    bench.panel.release("explore")
    bench.run_ms(100)
    assert bench.evaluate("outputs()") == sound
    bench.panel.press("explore")
    bench.run_ms(100)
    bench.panel.flick("like")
    bench.panel.release("explore")
    bench.run_ms(100)
    assert len(bench.likes()) == 1


def test_jolt_lasts_while_it_is_held_and_can_be_undone(bench):
    sound = bench.evaluate("outputs()")
    bench.panel.press("jolt")
    bench.run_ms(300)
    assert bench.instrument.mapper.jolting
    bench.panel.release("jolt")
    bench.run_ms(100)
    assert not bench.instrument.mapper.jolting
    assert bench.evaluate("outputs()") != sound
    bench.panel.flick("undo")
    assert bench.evaluate("outputs()") == sound


def test_a_board_with_no_parts_at_all_plays_from_the_prompt(bench):
    bench.boot(main=False)
    board = bench.runtime.modules["board"]
    for part in ("JOYSTICK", "SWITCHES", "LED", "MIDI", "SENSOR"):
        delattr(board, part)
    bench.execute("from memlnaut.commands import *; start()")
    bench.like_at(0.1, 0.1)
    bench.settle()
    assert bench.instrument.notices.faults == 0
    with pytest.raises(ValueError, match="one of \\['typed'\\]"):
        bench.execute("source('midi')")


def test_a_pico_loads_no_code_for_parts_that_it_lacks(tmp_path):
    loaded = set(booted("pico", tmp_path).runtime.modules)
    unwanted = {"screen", "encoder", "sensor", "pedal", "thru", "usb_midi", "card", "host"}
    unwanted |= {"commands.checking", "commands.keeping", "rigs", "songs", "recovery", "listing"}
    assert not loaded & {"memlnaut." + name for name in unwanted}
    assert "nisps.kernels.code" in loaded and "nisps.kernels.compiler" not in loaded
