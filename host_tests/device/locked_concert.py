"""Runs among the REPL's globals, on real MicroPython: every socket at once, the heap locked."""

import struct

import micropython
from memlnaut import session


def locked_concert(chip, panel, ticks):
    mapper, host, designing = session.current.mapper, chip.usb.host, 0
    knobs = [
        bytes((0xB0, 99, 2, 98, 44, 6, n, 38, n, 17, n, 0xE0, n, n, 0xF8, 0x90, n, 64, 0xC0, n))
        for n in range(7, 128, 8)
    ]
    # The last is out of range, and so asks for a notice.
    frames = [b"\xc0" + struct.pack("<ff", x, 0.25) + b"\xc0" for x in (0.5, 4, 1.5, 9)]
    events = bytes((0x09, 0x91, 60, 1, 0x0B, 0xB0, 18, 5))
    for warming_up in (chip.uarts[0].feed, chip.uarts[1].feed, host.send):
        warming_up(bytes(128))
    chip.clock.run_ms(100)
    micropython.heap_lock()
    try:
        for tick in range(ticks):
            if tick % 3 == 0:
                chip.uarts[1].feed(knobs[tick // 3 % len(knobs)])
                host.send(events)
            chip.uarts[0].feed(frames[tick // 60 % len(frames)])
            chip.gpio.ground(panel.switches["like"], 10 < tick % 50 < 35)
            if tick % 200 > 150:
                panel.glass.press(tick % 100, 100)
            else:
                panel.glass.lift()
            chip.clock.run_ms(5)
            designing += mapper.designing
    finally:
        micropython.heap_unlock()
    return designing
