"""Four phase-aligned formants on one note: the C++ PAFSynth's first voice, with its parameters."""

import math
from collections.abc import Callable

from memlnaut_tools.engines.graph import Signal, Value
from memlnaut_tools.engines.patch import Patch


def gauss(x: float) -> float:
    return math.exp(-x * x)


def cauchy(x: float) -> float:
    return (1 / (1 + x * x) + 0.01 * x * x - 0.19) / 0.81


def formant(
    p: Patch,
    hz: Signal,
    centre: Signal,
    width: Value,
    bell: Callable[[float], float],
    start: Value,
) -> Signal:
    """Two neighbouring harmonics under a bell. `centre` and `width` count fundamentals."""
    phase = p.phase(hz, latch=True)
    centre = p.hold(centre, phase)
    harmonic = p.floor(centre)
    turns = harmonic * phase
    lower, upper = p.sine(turns, start), p.sine(turns + phase, start)
    spread = p.hold(4 * width, phase) * phase * (1 - phase)
    return (lower + (centre - harmonic) * (upper - lower)) * p.table(spread, bell, 0, 2.991)


def play(p: Patch) -> Signal:
    low, high = p.parameter("formant 1"), p.parameter("formant 2")
    widths = [p.parameter(f"width {n}", 10, 510) for n in (1, 2, 3)]
    sharpness = p.parameter("width 4", 10, 2010)
    shift = p.parameter("shift", -40, 40)
    attack, decay = p.parameter("attack", 1, 21), p.parameter("decay", 1, 201)
    sustain, release = p.parameter("sustain", 0, 0.4), p.parameter("release", 10, 310)
    fold = p.parameter("fold", 0, 0.2, "square")
    bias = p.parameter("fold bias", 0, 0.05 / (2 * math.pi))
    mix = p.parameter("fold mix", 0, 0.3)
    detune = p.parameter("detune", 1, 1.2)
    depth = p.parameter("vibrato", 0, 0.05, "square")
    swing = 2 * p.lfo(p.parameter("vib rate", 0, 15, "square")) - 1
    vibrato = 1 + 4 * depth * swing * (1 - abs(swing))

    note, cosine = p.note(), 0.25
    hz = note.hz
    sound = formant(p, hz * vibrato, (1 + low) / vibrato, widths[0] / hz, gauss, cosine)
    hz *= detune
    sound += formant(p, hz * vibrato, (1 + 2 * low) / vibrato, widths[1] / hz, cauchy, cosine)
    hz *= detune * detune
    sound += formant(p, hz, 1 + 3 * high, widths[2] / hz, cauchy, cosine)
    hz *= detune**3
    sound += 0.8 * formant(p, hz, 1 + 5 * high, sharpness, cauchy, p.phase(shift) + cosine)
    sound += mix * p.sine(fold * p.sine(sound), bias)
    return 0.7 * p.tanh(sound * p.envelope(note, attack, decay, sustain, release))
