"""Runs at a real board's prompt: ticks that learn, timed one by one."""

import gc
import time

import micropython
from memlnaut import session

TICKS = 12  # fewer than come before a draft is played
REST_MS = 40  # long enough that each tick has time to learn in


def learning_ticks_us(locked):
    instrument, total = session.current, 0
    ticker, mapper = instrument.ticker, instrument.mapper
    ticker.stop()
    ticker.running = True
    steps = mapper.lesson.state.updates
    if locked:
        micropython.heap_lock()
    for _ in range(TICKS):
        time.sleep_ms(REST_MS)
        began = time.ticks_us()
        ticker.tick(None)
        total += time.ticks_diff(time.ticks_us(), began)
    if locked:
        micropython.heap_unlock()
    ticker.running = False
    assert mapper.lesson.state.updates > steps
    return total


def break_up_the_heap():
    """Leaves no gap of more than one block, but for some at the far end."""
    gc.collect()
    kept = None
    for count in range(gc.mem_free() // 32 - 200):
        kept, _ = (kept, count), (count, kept)
    gc.collect()
    return kept
