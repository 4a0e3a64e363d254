"""Tells core 0 about the input. It runs after any engine. docs/sound.md describes each feature."""

import math

from memlnaut_tools.engines.patch import Patch, tell

LOWEST_HZ = 80
OCTAVES = math.log2(10)  # of the pitch and, three times over, of the level
QUIET = 1e-4  # added to what is divided by, so that silence is dull


def play(p: Patch) -> None:
    sound = p.highpass(p.input(), 30)
    voiced = p.lowpass(sound, 4_000)
    hz, aperiodicity = p.pitch(voiced)
    energy = p.maximum(p.log2(p.follow(sound, 20, 50) * (math.pi / 2)) / (3 * OCTAVES) + 1, 0)
    rise = p.maximum(energy - p.follow(energy, 150, 20), 0)
    low, high = p.follow(p.lowpass(voiced, 1_000)), p.follow(p.highpass(voiced, 1_000))
    tell(p, 0, p.log2(hz / LOWEST_HZ) / OCTAVES)
    tell(p, 1, aperiodicity)
    tell(p, 2, energy)
    tell(p, 3, p.follow(3 * rise, 0, 200))
    tell(p, 4, high / (low + high + QUIET))
