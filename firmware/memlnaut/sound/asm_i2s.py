"""The two PIO programs."""

import rp2
from rp2 import PIO

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def master_clock() -> "Any":
    """Two ticks make a cycle."""

    @rp2.asm_pio(set_init=PIO.OUT_LOW)
    def program() -> None:
        set(pins, 1)
        set(pins, 0)

    return program


def frames(has_input: bool) -> "Any":
    """Both ways at once, in four ticks a bit. The side-set is LRCLK << 1 | BCLK, and LRCLK changes
    as each word's last bit starts."""

    @rp2.asm_pio(
        out_init=PIO.OUT_LOW,
        sideset_init=(PIO.OUT_LOW, PIO.OUT_LOW),
        autopull=True,
        autopush=has_input,
    )
    def program() -> None:
        set(x, 30).side(0b01)
        label("left")
        out(pins, 1).side(0b00).delay(1)
        in_(pins, 1).side(0b01)
        jmp(x_dec, "left").side(0b01)
        out(pins, 1).side(0b10).delay(1)
        in_(pins, 1).side(0b11)
        set(x, 30).side(0b11)
        label("right")
        out(pins, 1).side(0b10).delay(1)
        in_(pins, 1).side(0b11)
        jmp(x_dec, "right").side(0b11)
        out(pins, 1).side(0b00).delay(1)
        in_(pins, 1).side(0b01)

    return program
