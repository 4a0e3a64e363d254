"""The MEMLNaut's own levers, with toggles that have a centre position and ones that have none."""

import pytest
from firmware_bench import Bench, booted
from memlnaut_tools.virtual.chip.gpio import OUT

TOGGLE_A, TOGGLE_B = (26, 27), (30, 31)


def throw(bench, toggle, side):
    """`side` is 0 or 1, or None for the centre."""
    for index, pin in enumerate(toggle):
        bench.chip.gpio.ground(pin, index == side)
    bench.run_ms(100)


@pytest.mark.parametrize("off", [0, None], ids=["on-on", "on-off-on"])
@pytest.mark.parametrize("at_power_up", ["off", "on"])
def test_every_gesture_is_within_reach_and_no_lever_loses_a_like(tmp_path, off, at_power_up):
    bench = Bench("memlnaut", tmp_path)
    for toggle in (TOGGLE_A, TOGGLE_B):
        throw(bench, toggle, off if at_power_up == "off" else 1)
    bench.boot()
    mapper = bench.instrument.mapper
    for x in (0.1, 0.5, 0.9):
        bench.panel.joystick(x)
        bench.run_ms(50)
        bench.panel.flick("like")
    for toggle in (TOGGLE_A, TOGGLE_B):
        throw(bench, toggle, off)
    assert (mapper.like_count, mapper.holding, mapper.exploring) == (3, False, False)

    throw(bench, TOGGLE_A, 1)
    assert mapper.exploring
    throw(bench, TOGGLE_A, off)
    assert (mapper.like_count, mapper.holding, mapper.exploring) == (3, False, False)
    throw(bench, TOGGLE_B, 1)
    throw(bench, TOGGLE_B, off)
    assert mapper.like_count == 2
    bench.panel.press("hold")
    bench.run_ms(100)
    assert mapper.holding


@pytest.mark.parametrize(("answer", "left"), [(0, 1), (1, 0)])
def test_forget_is_on_the_set_up_page_and_asks_first(tmp_path, answer, left):
    bench = booted("memlnaut", tmp_path)
    bench.like_at(0.1, 0.1, 0.1)
    for steps in (-1, 4, answer):
        bench.panel.turn(steps)
        bench.run_ms(20)
        bench.panel.flick("select")
    assert len(bench.likes()) == left
    assert bench.evaluate("copies()") == ["unsaved-1"] * answer


def test_the_psram_is_deselected(tmp_path):
    gpio = booted("memlnaut", tmp_path).chip.gpio
    assert (gpio.function[19], gpio.level(19)) == (OUT, 1)
