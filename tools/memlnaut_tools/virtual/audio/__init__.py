"""The virtual board's sound: PIO, PWM, DMA, the codec and core 1, and cables to and from them."""

from .system import Audio, Tape

__all__ = ["Audio", "Tape"]
