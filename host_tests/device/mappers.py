# For the tests in nisps/mapper.

import gc
from array import array

import micropython
import nisps
from helpers import bits

HERE, THERE, SOUND = array("f", (0.2, 0.7)), [0.9, 1.5], array("f", (0.1, 0.5, 0.9))
LEVELS, MASK = [100, 40000], (1, 0, 1)


def small():
    return nisps.Mapper(2, 3, hidden=(5, 4), capacity=3, batch_size=5)


def tick(m, count):
    for _ in range(count):
        m.tick()
    return m.output_levels[0] + m.loss_level + m.learning + m.exploring + m.holding + m.jolting


def perform(m, count):
    m.move(HERE)
    m.like(SOUND)
    tick(m, count)
    m.move(THERE)
    m.like()
    m.predict(THERE)
    m.move_levels(LEVELS)
    m.dislike()
    tick(m, count)
    m.like(SOUND)
    m.like_level(m.like_count - 1, 1)
    m.tick(False)
    m.set_noise_level(9000)
    m.set_smoothing_level(900)
    m.focus(MASK)
    m.set_rate_level(50000)
    m.set_dislike_level(20000)
    tick(m, count)
    m.hold()
    m.move(HERE)
    m.place()
    tick(m, count)
    for _ in range(6):
        m.explore()
        m.nudge()
    m.undo()
    m.explore(True)
    if m.can_like() and not m.pinned and not m.paused:
        m.like()
    m.like_levels()
    m.cancel()
    m.jolt(True)
    tick(m, count)
    m.jolt(False)
    m.randomise()
    m.undo()
    m.forget()
    m.dislike()
    tick(m, count)
    m.focus(None)
    m.add_like(THERE, SOUND)
    tick(m, count)


def bits_after_performing():
    m = small()
    perform(m, 3)
    return bits(m.to_network().parameters), bits(m.output)


def perform_with_the_heap_locked(spread):
    m = small()
    if spread:
        m.limit_tick(10000)
    m.move(HERE)  # the first sight of an array checks its type, which allocates
    m.like(SOUND)
    micropython.heap_lock()
    perform(m, 90 if spread else 3)
    micropython.heap_unlock()
    return m.like_count


def heap_of_the_default():
    nisps.Mapper(1, 1)  # loads the code
    gc.collect()
    before = gc.mem_alloc()
    kept = nisps.Mapper(3, 33)
    gc.collect()
    return kept and gc.mem_alloc() - before
