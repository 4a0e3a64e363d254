"""Runs among the REPL's globals, on real MicroPython: everything at once, with the heap locked."""

import micropython
from memlnaut import session


def locked_play(chip, panel, ticks, gestures):
    mapper, gpio, learning = session.current.mapper, chip.gpio, 0
    midi_in, traffic = chip.uarts[1], bytes((0xB0, 20, 1, 0xF8, 21, 2, 0xF0, 1, 0xF7))
    switches = [panel.switches[name] for name in gestures]
    micropython.heap_lock()
    try:
        for tick in range(ticks):
            for axis in range(len(panel.axes)):
                gpio.turn(panel.axes[axis], abs(tick * (13 + 9 * axis) % 8190 - 4095))
            gpio.ground(switches[tick // 50 % len(switches)], 10 < tick % 50 < 35)
            if tick % 100 == 99:
                for name in panel.knobs:
                    gpio.turn(panel.knobs[name], 1000 + tick)
            midi_in.feed(traffic)
            chip.clock.run_ms(5)
            learning += mapper.learning
    finally:
        micropython.heap_unlock()
    return learning
