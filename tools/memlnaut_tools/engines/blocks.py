"""The compiler's back end for core 1, whose instructions work on a block of frames or on single
values. Its machine is kernels/sources/asm_sound.s."""

from typing import Any

machine = None  # so that the compiler leaves the addresses to the board
LOOP = 300
"""The cycles that a block takes apart from its programs."""

# In the order of the assembly's table, which compiled engines rely on: add only at the end. Each
# has its most modelled cycles with a single result and with a block, or None if it has no such form.
ROUTINES: list[tuple[str, int | None, int | None]] = [
    ("add", 46, None),
    ("add", None, 211),
    ("sub", 46, None),
    ("sub", None, 211),
    ("mul", 46, None),
    ("mul", None, 211),
    ("sine", 61, None),
    ("sine", None, 634),
    ("div", 59, 834),
    ("minimum", 46, 418),
    ("maximum", 46, 418),
    ("above", 50, 546),
    ("floor", 43, 322),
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
    ("pitch", 11000, None),
    ("input", None, 494),
    ("output", None, 1090),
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
