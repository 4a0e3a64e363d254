"""Runs among the REPL's globals, on real MicroPython: a gesture and notes, the heap locked."""

import math

import micropython
from memlnaut import session  # noqa: F401


def locked_circle(chip, panel):
    turns = [2 * math.pi * min(step / 40, 1) for step in range(90)]
    path = [(int(2048 + 700 * math.sin(t)), int(2748 - 700 * math.cos(t))) for t in turns]
    notes = bytes((0x90, 64, 70, 0x80, 64, 0))
    chip.uarts[1].feed(bytes(128))
    chip.clock.run_ms(100)
    micropython.heap_lock()
    try:
        for x, y in path:
            chip.gpio.turn(panel.axes[0], x)
            chip.gpio.turn(panel.axes[1], y)
            chip.uarts[1].feed(notes)
            chip.clock.run_ms(10)
    finally:
        micropython.heap_unlock()
