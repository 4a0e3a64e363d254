"""What a tick takes of the core: the timer's interrupt and the scheduler are counted too."""

import itertools
from pathlib import Path

import pytest
from performance import assert_no_faults

TICK_MS = 5
TIMED_TICKS = Path(__file__).parents[1] / "device" / "timed_ticks.py"
STEPS = "max(key['steps'] for key in session.current.mapper.optimizer.summary()['keys'].values())"
TURN = itertools.count()


def sweep(pico):
    """A little further along a path that crosses the range in under half a second."""
    turn = next(TURN)
    pico.panel.joystick(abs(turn % 160 - 80) / 80, abs(turn % 194 - 97) / 97)


def tick_us(pico, ticks, moving):
    before = pico.busy_us()
    for _ in range(ticks):
        if moving:
            sweep(pico)
        pico.run_ms(TICK_MS)
    return (pico.busy_us() - before) / ticks


def test_a_tick_at_rest_and_with_the_stick_moving(pico):
    pico.run_ms(300)
    at_rest, moving = tick_us(pico, 200, False), tick_us(pico, 200, True)
    print(f"a tick takes {at_rest:.0f} us at rest, and {moving:.0f} us with the stick moving")
    assert len(pico.synth.messages) > 500
    assert at_rest <= 600 and moving <= 3000


def test_learning_with_the_stick_moving(pico):
    pico.execute("from memlnaut import session; move(0, 0); like([0.1, 0.9] * 4)")
    pico.execute("move(0.2, 0); like([0.9, 0.1] * 4)")
    before, began = pico.evaluate(STEPS), pico.now_us()
    load = tick_us(pico, 400, True) / (1000 * TICK_MS)
    rate = (pico.evaluate(STEPS) - before) * 1e6 / (pico.now_us() - began)
    print(f"{rate:.1f} learning steps a second, at a load of {load:.0%}")
    assert rate >= 15 and load <= 0.7
    assert_no_faults(pico)


def test_a_tick_costs_the_same_with_the_heap_locked_and_in_pieces(pico):
    def keep_sweeping():
        sweep(pico)
        pico.call_at(pico.now_us() + 1000 * TICK_MS, keep_sweeping)

    keep_sweeping()
    pico.execute(TIMED_TICKS.read_text())
    pico.execute("stop(); save('lesson'); load('lesson')")  # so that both do the same work
    locked = pico.evaluate("learning_ticks_us(True)")
    pico.execute("load('lesson'); pieces = break_up_the_heap()")
    in_pieces = pico.evaluate("learning_ticks_us(False)")
    print(f"the same learning ticks take {locked} us locked, and {in_pieces} us in pieces")
    assert in_pieces == pytest.approx(locked, rel=0.05)
    assert_no_faults(pico)
