"""A tone on either side, and what comes back."""

from memlnaut_tools.engines.graph import Signal
from memlnaut_tools.engines.patch import Patch, tell


def play(p: Patch) -> list[Signal]:
    tone = p.sine(p.phase(p.parameter("hz", 100, 6_400, "exp")))
    for index, side in enumerate(("left", "right")):
        tell(p, index, p.follow(p.input(side), 50, 50))
    tell(p, 2, p.pitch(p.input())[0], p.rate)
    return [tone * p.parameter(side, 0, 0.5) for side in ("left", "right")]
