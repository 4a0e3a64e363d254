"""The compiler's back end for core 1, whose instructions work on a block of frames or on single
values. Its machine is kernels/sources/asm_sound.s."""

from typing import Any

machine = None  # so that the compiler leaves the addresses to the board
LOOP = 190
"""The cycles that a block takes apart from its programs."""

# In the order of the assembly's table, which compiled engines rely on: add only at the end. Each
# has its most modelled cycles with a single result and with a block, or None if it has no such form.
ROUTINES: list[tuple[str, int | None, int | None]] = [
    ("add", 1, None),
    ("add", None, 1),
    ("sub", 1, None),
    ("sub", None, 1),
    ("mul", 1, None),
    ("mul", None, 1),
    ("sine", 1, None),
    ("sine", None, 1),
    ("div", 1, 1),
    ("minimum", 1, 1),
    ("maximum", 1, 1),
    ("above", 1, 1),
    ("floor", 1, 1),
    ("tanh", 1, 1),
    ("exp2", 1, 1),
    ("log2", 1, 1),
    ("table", 1, 1),
    ("read", 1, None),
    ("ramp", None, 1),
    ("parameter", 1, None),
    ("envelope", 1, None),
    ("phase", 1, 1),
    ("steady phase", None, 1),
    ("noise", None, 1),
    ("hold", 1, 1),
    ("lowpass", None, 1),
    ("bandpass", None, 1),
    ("highpass", None, 1),
    ("delay", None, 1),
    ("follow", 1, None),
    ("pitch", 1, None),
    ("input", None, 1),
    ("output", None, 1),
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
    return _CHOICES[instruction.name, cols > 1]
