"""Core 0's side of the sound, with the heap locked. On unix, nothing reads the page."""

import micropython
from memlnaut import session
from memlnaut.controls import Pots
from memlnaut.sound import page
from memlnaut.sound.ear import Ear
from memlnaut.sound.player import Player

EVENTS = [
    bytes(message)
    for note in range(50, 70)
    for message in (
        (0x90, note, 100),
        (0xE0, 1, note),
        (0xB0, 64, note % 4 * 40),
        (0x80, note - 3, 0),
    )
]


def locked_ticks(chip, panel):
    """Gives how many notes were struck, the volume, and the first input."""
    instrument = session.current
    player = instrument.store.sound = Player(instrument.store, instrument.ticker, [])
    player.path, player.outputs, player.knob = [None], bytes(range(20)), Pots((47,))
    player.keys.begin(4, 45, 0)
    instrument.destinations.all.append(player)
    instrument.inputs.sensor = Ear(player.page, instrument.store.rig)
    instrument.inputs.units()
    player.page[page.FEATURES] = 0x3E800000  # a quarter
    port, gpio = chip.uarts[1], chip.gpio
    for turn, event in enumerate(EVENTS):
        port.feed(event)
        gpio.turn(47, 2048 + 25 * turn)
        micropython.heap_lock()
        try:
            chip.clock.run_ms(5)
        finally:
            micropython.heap_unlock()
    strikes = player.page[page.VOICES + page.STRIKES : page.LEVELS]
    return (
        max(strikes[at] for at in range(0, 16, 4)),
        player.page[page.VOLUME],
        instrument.mapper.position_levels[0],
    )
