import pytest
from firmware_bench import Bench

PIN = 26


@pytest.fixture
def bench(tmp_path):
    return Bench("pico2", tmp_path)


def poll_switches(bench, switches, ticks):
    events = []
    for _ in range(ticks):
        while name := switches.next_change():
            events.append((name, switches.pressed))
        bench.run_ms(5)
    return events


def test_a_bouncing_switch_acts_at_once_and_only_once(bench):
    switches = bench.part("controls").Switches({"like": 10})
    bench.panel.press("like", bounces=30)
    assert poll_switches(bench, switches, 1) == [("like", True)]
    assert poll_switches(bench, switches, 20) == []
    bench.panel.release("like", bounces=30)
    assert poll_switches(bench, switches, 20) == [("like", False)]


def test_a_release_during_the_lockout_is_not_lost(bench):
    switches = bench.part("controls").Switches({"like": 10})
    bench.panel.press("like")
    poll_switches(bench, switches, 2)
    bench.panel.release("like")
    assert poll_switches(bench, switches, 20) == [("like", False)]


def test_a_lever_left_on_at_power_up_is_not_a_press(bench):
    bench.panel.press("forget")
    switches = bench.part("controls").Switches({"forget": 16})
    assert poll_switches(bench, switches, 20) == []


def analogue_at(bench, counts):
    bench.chip.gpio.turn(PIN, counts)
    return bench.part("controls").Pots([PIN])


@pytest.mark.parametrize("counts", [0, 700, 2048, 4095])
def test_a_noisy_control_at_rest_never_moves(bench, counts):
    control = analogue_at(bench, counts)
    level = control.levels[0]
    assert not any(control.poll() for _ in range(5000))
    assert control.levels[0] == level


def test_a_movement_is_seen_on_the_second_reading_and_then_settles_closely(bench):
    control = analogue_at(bench, 1000)
    bench.chip.gpio.turn(PIN, 3000)
    control.poll()
    assert control.poll()
    for _ in range(50):
        control.poll()
    assert not control.poll()
    assert control.levels[0] / 65535 == pytest.approx(3000 / 4095, abs=0.004)


@pytest.mark.parametrize(("counts", "level"), [(0, 0), (4095, 65535)])
def test_both_ends_can_be_reached(bench, counts, level):
    control = analogue_at(bench, 2000)
    bench.chip.gpio.turn(PIN, counts)
    for _ in range(50):
        control.poll()
    assert control.levels[0] == level


def test_a_slow_sweep_passes_through_every_midi_value(bench):
    control = analogue_at(bench, 100)
    seen = set()
    for counts in range(100, 4000, 2):
        bench.chip.gpio.turn(PIN, counts)
        control.poll()
        seen.add(control.levels[0] >> 9)
    assert seen >= set(range(6, 122))


def test_each_pot_has_its_own_bit_and_level(bench):
    pots = bench.part("controls").Pots([26, 27])
    still = pots.levels[0]
    bench.chip.gpio.turn(27, 4095)
    assert {pots.poll() for _ in range(10)} == {0, 0b10}
    assert list(pots.levels) == [still, 65535]


def test_switches_that_move_together_are_all_told(bench):
    switches = bench.part("controls").Switches({"like": 10, "undo": 15})
    bench.panel.press("like")
    bench.panel.press("undo")
    assert poll_switches(bench, switches, 1) == [("like", True), ("undo", True)]


def test_the_encoder_counts_clicks_and_not_bounce(tmp_path):
    bench = Bench("memlnaut", tmp_path)
    a, b = bench.data.ENCODER
    encoder = bench.part("encoder").Encoder(a, b)
    bench.panel.turn(3)
    assert encoder.take() == 3
    bench.panel.turn(-2)
    assert encoder.take() == -2
    for closed in (True, False) * 5:
        bench.chip.gpio.ground(b, closed)
    assert encoder.take() == 0
