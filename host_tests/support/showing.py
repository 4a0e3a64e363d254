"""Gestures on a virtual board's joystick, and phrases on its MIDI in."""

import math
import random

SHAPES = {
    "circle": lambda t: (math.sin(2 * math.pi * t), 1 - math.cos(2 * math.pi * t)),
    "zigzag": lambda t: (1 - 2 * abs(1 - 2 * t), math.sin(6 * math.pi * t) / 2),
    "cross": lambda t: (math.sin(2 * math.pi * t), math.sin(4 * math.pi * t) * 0.8),
}
RIFF = [(60, 1), (62, 1), (64, 2), (67, 1), (64, 1), (62, 2)]  # pitches, and quavers


def show(bench, name, seed):
    """Each is a little different. It starts and ends where the stick rests."""
    dice = random.Random(f"{name} {seed}")
    size, lean, steps = dice.uniform(0.15, 0.22), dice.uniform(-0.2, 0.2), dice.randint(30, 60)
    start = SHAPES[name](0)
    for step in range(steps + 1):
        x, y = (a - b for a, b in zip(SHAPES[name](step / steps), start, strict=True))
        bench.panel.joystick(0.5 + size * (x + lean * y), 0.5 + size * y)
        bench.run_ms(10)
    bench.run_ms(450)


def record(bench, *names, takes=3):
    for name in names:
        bench.execute(f"record({name!r}, {takes})")
        for seed in range(takes):
            show(bench, name, seed)


def wait_for_models(bench, seconds=120):
    company = bench.instrument.store.company
    for _ in range(2 * seconds):
        bench.run_ms(500)
        if company.workshop.is_settled():
            return
    raise AssertionError("it is still training")


def play(bench, notes, quaver_ms=200, channel=0):
    for pitch, quavers in notes:
        bench.panel.midi_in([0x90 | channel, pitch, 80])
        bench.run_ms(quavers * quaver_ms - 30)
        bench.panel.midi_in([0x80 | channel, pitch, 0])
        bench.run_ms(30)


def notes_on(bench):
    return [m for m in bench.synth.messages if m.type == "note_on" and m.velocity]


def hanging(bench):
    """The notes that the synthesiser still holds."""
    held = set()
    for m in bench.synth.messages:
        if m.type == "note_on" and m.velocity:
            held.add((m.channel, m.note))
        elif m.type in ("note_on", "note_off"):
            held.discard((m.channel, m.note))
        elif m.is_cc(123):
            held = {note for note in held if note[0] != m.channel}
    return held
