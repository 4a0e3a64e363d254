# Picks the back end. Each is a module with the same names, which viper.py explains, and the same
# results, bit for bit.

import sys

from .preferred import BACKEND

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

if sys.implementation.version[:2] < (1, 28):
    raise ImportError("nisps needs MicroPython 1.28 or later: older viper miscompiles indexing")


def available() -> tuple[str, ...]:
    """The back ends that this chip can run, fastest first."""
    arch = getattr(sys.implementation, "_mpy", 0) >> 10 & 15
    machine = getattr(sys.implementation, "_machine", "")
    if arch == 7 and "RP2350" in machine:
        return ("fpu", "viper")
    if arch == 4 and "RP2040" in machine:
        return ("rom", "viper")
    return ("viper",)


def use(name: str) -> None:
    """Sets the back end of whatever is built from now on."""
    global _active
    if name not in available():
        raise ValueError(f"back end {name!r} is not one of this chip's: {', '.join(available())}")
    _active = name


def active() -> str:
    return _active


def backend() -> Any:
    # On demand, because machine code takes heap.
    return __import__("nisps.kernels." + _active, None, None, ("__name__",))


_active = ""
use(BACKEND or available()[0])
