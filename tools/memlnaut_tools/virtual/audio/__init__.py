"""The virtual board's sound: PIO, PWM, DMA, the codec and core 1, and cables to and from them."""

from .speaker import Speaker
from .system import Audio, Tape

__all__ = ["Audio", "Speaker", "Tape"]
