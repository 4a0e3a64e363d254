"""Inputs in their own units."""

import pytest
from firmware_bench import booted


@pytest.fixture
def bench(tmp_path):
    return booted("pico2", tmp_path)


def position(bench):
    bench.run_ms(30)
    return pytest.approx(list(bench.instrument.mapper.position), abs=0.01)


def calibrate(bench, move, places, options=""):
    for turn, place in enumerate(places):
        at = bench.chip.clock.now_us() + 200_000 * (turn + 1)
        bench.chip.clock.call_at(at, lambda place=place: move(*place))
    bench.execute(f"calibrate(1{options})")


def test_a_joystick_with_a_short_travel_reaches_both_ends_in_every_song(bench):
    bench.execute("save('one')")
    calibrate(bench, bench.panel.joystick, [(0.2, 0.1), (0.7, 0.9), (0.45, 0.3)])
    assert position(bench) == [0.5, 0.25]
    bench.execute("new(); load('one')")
    bench.power_cycle()
    bench.panel.joystick(0.2, 0.9)
    bench.run_ms(300)
    assert list(bench.instrument.mapper.position) == [0, 1]
    bench.execute("calibrate(False)")
    assert position(bench) == [0.2, 0.9]


def test_a_sensor_s_range_is_learnt_and_kept_with_the_song(bench):
    bench.execute("source('sensor'); save('plain')")
    calibrate(bench, bench.panel.sensor, [(50, -3), (450, 5), (float("nan"), 0)])
    bench.execute("save('ranged'); load('plain')")
    bench.panel.sensor(0.5, 0.25)
    assert position(bench) == [0.5, 0.25]
    bench.execute("load('ranged')")
    bench.panel.sensor(150, 3)
    assert position(bench) == [0.25, 0.75]


@pytest.mark.parametrize("source", ["joystick", "sensor"])
def test_an_input_that_did_not_move_spoils_nothing(bench, source):
    bench.execute(f"source({source!r})")
    move, places = getattr(bench.panel, source), [(0.2, 0.5), (0.7, 0.5)]
    with pytest.raises(ValueError, match=r"input 2 hardly moved.*only=\[1\]"):
        calibrate(bench, move, places)
    assert position(bench) == [0.7, 0.5]
    calibrate(bench, move, places, ", only=[1]")
    move(0.45, 0.5)
    assert position(bench) == [0.5, 0.5]


@pytest.mark.parametrize(
    "command",
    [
        "calibrate(0)",
        "calibrate('x')",
        "calibrate(only=3)",
        "calibrate('touch')",
        "source('midi'); calibrate()",
        "stop(); calibrate()",
    ],
)
def test_what_cannot_be_calibrated_is_refused_at_once(bench, command):
    with pytest.raises(ValueError):
        bench.execute(command)
    assert bench.chip.clock.now_us() < 500_000


def test_a_pushed_model_s_ranges_apply_to_the_sensor_but_not_the_joystick(bench):
    bench.execute("source('sensor'); axis(1, low=-1, high=1); import nisps")
    bench.execute("nisps.save('/up', nisps.MLP((2, 4, 3), input_scaling=((0, 100), (500, 400))))")
    bench.part("host").install("/up", "model")
    for values, wanted in (((50, 200), [0.1, 0.25]), ((400, 200), [0.8, 0.25])):
        bench.panel.sensor(*values)
        assert position(bench) == wanted
    assert bench.instrument.notices.all == []
    bench.execute("source('joystick')")
    bench.panel.joystick(0.3, 0.6)
    assert position(bench) == [0.3, 0.6]


def test_clamping_is_told_once_and_jitter_at_the_ends_is_not(bench):
    bench.execute("source('sensor')")
    bench.panel.sensor(1.01, -0.01)
    assert position(bench) == [1, 0] and bench.instrument.notices.all == []
    for value in (400, -3e38, 3e38):
        bench.panel.sensor(0.5, value)
        assert position(bench) == [0.5, value > 0]
    assert bench.instrument.notices.all == [
        "Input 2 is clamped: 400 is outside 0 to 1. calibrate() learns its range"
    ]


def test_a_short_frame_leaves_the_other_inputs_where_they_are(bench):
    bench.execute("source('sensor'); move(0.3, 0.7)")
    bench.panel.sensor(0.9)
    assert position(bench) == [0.9, 0.7]


def test_every_source_can_be_inverted_and_midi_can_use_any_controllers(bench):
    bench.panel.joystick(0.2, 0.2)
    bench.run_ms(300)
    bench.execute("axis(1, invert=True, cc=74); axis(2, cc=1)")
    assert position(bench) == [0.8, 0.2]
    bench.execute("source('sensor')")
    bench.panel.sensor(0.1, 0.1)
    assert position(bench) == [0.9, 0.1]
    bench.execute("source('midi')")
    bench.panel.midi_in([0xB4, 74, 127, 1, 127, 2, 0])
    assert position(bench) == [0, 1]
