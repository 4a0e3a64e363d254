"""Four voices, each of two sines whose phases are bent by two more."""

import math

from memlnaut_tools.engines.graph import Signal, Value
from memlnaut_tools.engines.patch import Patch


def near_whole(p: Patch, ratio: Signal) -> Signal:
    """Dwells at whole numbers, which are harmonic, and slides through the clangs between."""
    for _ in range(2):
        ratio -= p.sine(ratio) / (2 * math.pi)
    return ratio


def play(p: Patch) -> Signal:
    ratio_1 = near_whole(p, p.parameter("ratio 1", 1, 7, "square"))
    depth_1 = p.parameter("depth 1", 0.05, 1.2, "square")
    ratio_2 = near_whole(p, p.parameter("ratio 2", 1, 9, "square"))
    depth_2 = p.parameter("depth 2", 0.05, 1.2, "square")
    interval = near_whole(p, p.parameter("interval", 1, 5)) * p.parameter(
        "detune", 1, 1.01, "square"
    )
    balance, cross = p.parameter("balance"), p.parameter("cross", 0, 0.5, "square")
    bite, drive = p.parameter("bite"), p.parameter("drive", 0.5, 1.5)
    depth = p.parameter("vibrato", 0, 0.015, "square")
    vibrato = 1 + depth * p.sine(p.lfo(p.parameter("vib rate", 2, 9)))
    attack, decay = p.parameter("attack", 1, 300, "exp"), p.parameter("decay", 50, 2000, "exp")
    sustain, release = p.parameter("sustain", 0.1, 1), p.parameter("release", 20, 2000, "exp")

    sound: Value = 0
    steady = 1 - bite
    for note in p.notes(4):
        hz, level = note.hz * vibrato, p.envelope(note, attack, decay, sustain, release)
        glow = steady + bite * level
        first = p.sine(p.phase(hz * ratio_1))
        second = p.sine(p.phase(hz * ratio_2), first * cross)
        lower = p.sine(p.phase(hz), first * (depth_1 * glow))
        upper = p.sine(p.phase(hz * interval), second * (depth_2 * glow))
        sound += (lower + upper * balance) * level
    return 0.7 * p.tanh(drive * sound)
