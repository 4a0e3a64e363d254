"""The compiler's back end for core 1, whose instructions work on a block of frames or on single
values. Its machine is kernels/sources/asm_sound.s."""

from typing import Any

machine = None  # so that the compiler leaves the addresses to the board
LOOP = 230
"""The cycles that a block takes apart from its programs."""
PIECE = 20
"""And those of going on to a program's next piece."""
_SPARED = {"add": 28, "sub": 28, "mul": 28, "sine": 28}  # by an operand that is a single value

# In the order of the assembly's table, which compiled engines rely on: add only at the end. Each
# has its most modelled cycles with a single result and with a block, or None for no such form.
# The pitch's depends on the input: this is a little over the most that has been seen.
ROUTINES: list[tuple[str, int | None, int | None]] = [
    ("add", 46, None),
    ("add", None, 202),
    ("sub", 46, None),
    ("sub", None, 202),
    ("mul", 46, None),
    ("mul", None, 202),
    ("sine", 61, None),
    ("sine", None, 625),
    ("div", 59, 834),
    ("minimum", 46, 418),
    ("maximum", 46, 418),
    ("above", 50, 546),
    ("floor", 38, None),
    ("floor", None, 170),
    ("tanh", 84, 1262),
    ("exp2", 72, 909),
    ("log2", 68, 874),
    ("table", 69, 782),
    ("read", 43, None),
    ("ramp", None, 139),
    ("parameter", 95, None),
    ("envelope", 165, None),
    ("phase", 60, 494),
    ("steady phase", None, 286),
    ("noise", None, 299),
    ("hold", 62, 465),
    ("lowpass", None, 719),
    ("bandpass", None, 751),
    ("highpass", None, 719),
    ("delay", None, 1706),
    ("follow", 309, None),
    ("pitch", 9900, None),
    ("input", None, 494),
    ("output", None, 1058),
]
_CHOICES = {
    (name, is_block): (number, None, price)
    for number, (name, *prices) in enumerate(ROUTINES)
    for is_block, price in zip((False, True), prices, strict=True)
    if price
}


def fuse(held: Any, following: Any) -> bool:
    return False


def choose(instruction: Any, rows: int, cols: int, depth: int) -> tuple[int, None, int]:
    number, helper, price = _CHOICES[instruction.name, cols > 1]
    if cols > 1 and not all(view.step for view in instruction.views[1:3]):
        price -= _SPARED.get(instruction.name, 0)
    return number, helper, price
