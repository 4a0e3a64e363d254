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
# Modelled cycles for an instruction, a row of it, an element, a multiply-add, and a weight's
# update by a rule with no, one or two moments.
_COSTS = {
    "fpu": (150, 20, 12, 4, (20, 50, 70)),
    "rom": (2500, 900, 130, 160, (800, 3500, 3800)),
    "viper": (2500, 1500, 250, 600, (800, 3500, 3800)),
}


def whole(code: array) -> list[int]:
    return [code[_START], len(code) - 1]


def plan(
    backend: str, cycles: int, step: array, playing: list[array], weights: int, moments: int
) -> tuple[list[int], int, bool]:
    """What Learner.spread takes, so that a tick that also runs `playing` takes under `cycles`."""
    # Only the RP2 chips have a cycle model. Any other is taken to be as quick as the quickest.
    costs = _COSTS[backend if "RP2" in getattr(sys.implementation, "_machine", "") else "fpu"]
    room = cycles - sum(cost for code in playing for _, cost in _instructions(code, costs))
    room = max(room - _BOOKKEEPING[backend == "fpu"], cycles // 4)
    cuts, spent = [step[_START]], 0
    for at, cost in _instructions(step, costs):
        if spent and spent + cost > room:
            cuts.append(at)
            spent = 0
        spent += cost
    update = weights * costs[-1][moments]
    shares = min(update // room + 1, weights)
    return cuts + [len(step) - 1], shares, len(cuts) > 1 or spent + update > room


_BOOKKEEPING = (100_000, 40_000)


def _instructions(code: array, costs: tuple) -> list[tuple[int, int]]:
    """Where each starts, and its cost."""
    instruction, row, element, multiply_add, _ = costs
    found, at = [], code[_START]
    while code[at]:
        op, rows, cols = code[at] & 255, code[at + 1] >> 1, code[at + 2] >> 1
        if FORWARD <= op <= GRADIENT:
            each = element + multiply_add * (code[at + 9] >> 1)
        else:
            each = 5 * element if op == SMOOTH or op == UNIFORM else element
        found.append((at, instruction + rows * (row + cols * each)))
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
