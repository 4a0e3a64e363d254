"""An effect: the input is smeared by allpasses, rung by a comb, echoed, and put in a room."""

from memlnaut_tools.engines.graph import Signal
from memlnaut_tools.engines.patch import Patch

WALLS = (23.3, 27.1, 30.7, 34.9)  # ms, with no common measure


def play(p: Patch) -> tuple[Signal, Signal]:
    dry = p.input()
    smear = p.parameter("smear", 0, 0.8)
    sound = p.allpass(p.allpass(p.highpass(dry, 60), 1.41, smear), 5.87, smear)

    ms, ring = p.parameter("comb time", 0.7, 12, "exp", 200), p.parameter("comb ring", 0, 0.9)
    mix, wobble = p.parameter("comb mix"), p.parameter("wobble", 0, 0.25, "square")
    ms *= 1 + wobble * p.sine(p.lfo(p.parameter("wob rate", 0.1, 8, "exp")))
    sound += mix * (p.delay(sound * (1 - 0.7 * ring), ms, ring, longest=15) - 0.5 * sound)

    ms, back = p.parameter("echo time", 30, 170, "exp", 600), p.parameter("echo back", 0, 0.85)
    dull, mix = p.parameter("echo dull", 0, 0.9), p.parameter("echo mix")
    sound += mix * p.delay(sound * (1 - 0.5 * back), ms, back, dull, 170)

    size, decay = p.parameter("room size", 0.3, 1, glide=600), p.parameter("room ring", 0.7, 0.96)
    dull, mix = p.parameter("room dull", 0.1, 0.8), p.parameter("room mix", 0, 2)
    into = sound * (1.1 - decay)
    walls = [p.delay(into, size * ms, decay, dull, ms) for ms in WALLS]
    left = sound + mix * p.allpass(walls[0] - walls[3], 4.7, 0.6)
    right = sound + mix * p.allpass(walls[1] - walls[2], 3.7, 0.6)

    drive, wet = p.parameter("drive", 1, 4, "square"), p.parameter("wet", 0.3, 1)
    dry, level = dry * (1 - wet), 1.4 / (1 + drive)
    return level * p.tanh((dry + wet * left) * drive), level * p.tanh((dry + wet * right) * drive)
