"""What the studio asks, of a Pico that is playing."""

from itertools import pairwise

import pytest
from memlnaut_tools.operations.instrument import instrument
from performance import assert_no_faults
from real_pico import LEAST_STACK_LEFT
from studio_tour import Tour

LONGEST_HALT_MS = 15  # three ticks. One collection would take some 45


def test_the_picture_is_fetched_while_it_plays_on(pico, port):
    is_sweeping = [True]

    def sweep():
        turn = pico.now_us() // 2000
        pico.panel.joystick(abs(turn % 160 - 80) / 80, abs(turn % 194 - 97) / 97)
        if is_sweeping:
            pico.call_at(pico.now_us() + 2000, sweep)

    sweep()
    with port() as device, instrument(device) as board:
        tour = Tour(board)
        tour.draw(2)
        pico.synth.messages.clear()
        tour.draw(30)
        times = [message.time for message in list(pico.synth.messages)]
        is_sweeping.clear()
    halts = sorted((after - before) / 1000 for before, after in pairwise(times))
    seconds = (times[-1] - times[0]) / 1e6
    print(f"in {seconds:.1f} s, {len(times)} controllers; the longest silences: {halts[-8:]}")
    assert len(tour.bulletin["tile 16"]) == 2 * 4 * 8
    assert halts[-1] <= LONGEST_HALT_MS


def test_likes_and_songs_are_edited_within_its_stack_and_heap(pico, port):
    with port() as device, instrument(device) as board:
        tour = Tour(board)
        tour.teach()
        tour.keep_songs()
    print(f"stack left {pico.stack_left()}")
    assert pico.evaluate("likes()") == [pytest.approx([0.9, 0.1], abs=0.001)]
    assert pico.stack_left() >= LEAST_STACK_LEFT
    assert_no_faults(pico)
