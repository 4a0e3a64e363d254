# Cuts a learning step into parts that each fit in a tick, by estimating its cycles.

import sys
from array import array

import micropython
from micropython import const

from ..kernels.program import FORWARD, GRADIENT, SMOOTH, UNIFORM

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import object, ptr32

_START = const(2)
# Modelled cycles, fitted to the emulator's counts and rounded up: for the rest of a tick, an
# instruction, an element, a multiply-add, and a weight's update with no, one or two moments.
_COSTS = {
    "fpu": (50_000, 1000, 7, 3.3, (30, 55, 65)),
    "rom": (110_000, 3500, 110, 150, (750, 3000, 4000)),
    "viper": (110_000, 3500, 310, 330, (750, 3000, 4000)),
}
_SMALLEST_SHARE = const(32)  # weights: a share of the update costs a tick and a key
_DEAR_ELEMENT = const(6)  # a sigmoid or a random number, in elements


def whole(code: array) -> list[int]:
    return [code[_START], len(code) - 1]


def plan(
    backend: str, cycles: int, step: array, playing: list[array], weights: int, moments: int
) -> tuple[list[int], int, bool]:
    """What Learner.spread takes, so that a tick that also runs `playing` takes under `cycles`.
    An instruction is never cut, and learning always gets a quarter of the cycles."""
    # Only the RP2 chips have a cycle model. Any other is taken to be as quick as the quickest.
    costs = _COSTS[backend if "RP2" in getattr(sys.implementation, "_machine", "") else "fpu"]
    play = sum(cost for code in playing for _, cost in _instructions(code, costs))
    room = max(cycles - play - costs[0], cycles // 4)
    cuts, spent = [step[_START]], 0
    for at, cost in _instructions(step, costs):
        if spent and spent + cost > room:
            cuts.append(at)
            spent = 0
        spent += cost
    update = weights * costs[-1][moments]
    shares = min(update // room, weights // _SMALLEST_SHARE) + 1
    return cuts + [len(step) - 1], shares, len(cuts) > 1 or spent + update > room


def _instructions(code: array, costs: tuple) -> list[tuple[int, int]]:
    """Where each starts, and its cost."""
    _, instruction, element, multiply_add, _ = costs
    found, at = [], code[_START]
    while code[at]:
        op, each = code[at] & 255, element
        if FORWARD <= op <= GRADIENT:
            each += multiply_add * (code[at + 9] >> 1)
        elif op == SMOOTH or op == UNIFORM:
            each *= _DEAR_ELEMENT
        found.append((at, instruction + int((code[at + 1] >> 1) * (code[at + 2] >> 1) * each)))
        at += code[at] >> 8
    return found


@micropython.viper
def run_part(
    run: object, code: object, start: int, end: int, a: object, b: object, c: object, d: object
) -> int:
    words = ptr32(code)
    first = words[_START]
    following = words[end]
    words[_START] = start
    words[end] = 0
    fault = int(run(code, a, b, c, d))
    words[_START] = first
    words[end] = following
    return fault
