import pytest
from firmware_bench import booted

TARGETS = [(30, 50), (290, 50), (30, 180), (210, 135)]
SLOTS_TAB, SETUP_TAB, PLAY_TAB = (250, 12), (295, 12), (210, 12)
MORE = (100, 225)


@pytest.fixture
def bench(tmp_path):
    bench = booted("memlnaut", tmp_path)
    bench.run_ms(500)
    yield bench
    assert bench.panel.glass.refused == 0 and bench.instrument.notices.faults == 0


def tap(bench, *places):
    for place in places:
        bench.panel.tap(*place)


def name(row):
    return 60, 42 + 20 * row


def value(row):
    return 280, 42 + 20 * row


def position(bench):
    bench.run_ms(50)
    return pytest.approx(list(bench.instrument.mapper.position), abs=0.012)


def calibrate(bench, places):
    for turn, place in enumerate(places):
        at = bench.chip.clock.now_us() + 300_000 * (turn + 1)
        bench.chip.clock.call_at(at, lambda place=place: bench.panel.touch(*place))
        bench.chip.clock.call_at(at + 100_000, bench.panel.lift)
    bench.execute("calibrate('touch')")


def test_the_pad_moves_the_position_until_the_joystick_does(bench):
    bench.panel.touch(52, 76)
    assert position(bench) == [0.25, 0.75, 0.5]
    bench.panel.touch(300, 239)
    assert position(bench) == [1, 0, 0.5]
    bench.panel.lift()
    bench.run_ms(500)
    tap(bench, (250, 100))
    assert position(bench) == [1, 0, 0.5]
    bench.panel.joystick(0.3, 0.3)
    assert position(bench) == [0.3, 0.3, 0.5]
    assert bench.chip.spis[0].baudrate == 24_000_000


def test_tabs_and_rows(bench):
    bench.execute("".join(f"save('song {n}');" for n in range(9)))
    store = bench.instrument.store
    tap(bench, SLOTS_TAB, name(3))
    assert store.settings.slot == "song 8", "one tap only opens a row"
    tap(bench, name(3))
    assert store.settings.slot == "song 1"
    tap(bench, MORE, name(1), name(1))
    assert store.settings.slot == "song 7"
    tap(bench, SETUP_TAB, name(3), value(3), value(3), name(3))
    assert "channel 3" in bench.say("route(1)")
    tap(bench, name(5), *[value(5)] * 4, name(5))
    assert bench.instrument.mapper.outputs == 32
    tap(bench, PLAY_TAB, (52, 76))
    assert position(bench) == [0.25, 0.75, 0.5]


def test_a_finger_that_stays_down_is_one_tap(bench):
    tap(bench, SLOTS_TAB)
    bench.panel.touch(*name(1))
    bench.run_ms(1000)
    assert bench.evaluate("slots()") == ["mapping-1"]


def test_a_unit_whose_panel_is_the_other_way_up_can_be_calibrated(bench):
    bench.panel.glass.ends = (3700, 250, 3850, 400)
    calibrate(bench, TARGETS)
    bench.power_cycle()
    bench.run_ms(500)
    tap(bench, (52, 76))
    assert position(bench) == [0.25, 0.75, 0.5]


@pytest.mark.parametrize(
    ("places", "reason"),
    [([(99, 99)] * 4, "too close"), ([*TARGETS[:3], (150, 135)], "missed"), ([], "called off")],
)
def test_a_bad_calibration_changes_nothing(bench, places, reason):
    with pytest.raises(ValueError, match=reason):
        calibrate(bench, places)
    bench.run_ms(200)
    tap(bench, (52, 76))
    assert position(bench) == [0.25, 0.75, 0.5]


def test_the_joystick_can_be_calibrated_from_the_screen(bench):
    tap(bench, SETUP_TAB, name(7), value(7), name(7))
    for place in (0.25, 0.75):
        bench.panel.joystick(place, place, place)
        bench.run_ms(5100)
    assert bench.instrument.gestures.last == b"calibrated" and position(bench) == [1, 1, 1]


def test_selftest_finds_a_dead_panel_which_touches_nothing(bench):
    bench.chip.clock.call_at(bench.chip.clock.now_us() + 500_000, lambda: bench.panel.touch(9, 9))
    text = bench.say("selftest(1)")
    assert "touch panel: ok" in text and "touch: 9, 9" in text
    bench.panel.glass.works = False
    assert "touch panel: FAILED" in bench.say("selftest(0)")
    assert position(bench) == [0.5, 0.5, 0.5]
