# Picks the back end. Each is a module with the same names and the same results, bit for bit:
# run, bound, SCRATCH and FUSED.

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
    return _load(_active)


def rule(name: str) -> "Any":
    """The kernel that updates weights by "sgd", "rmsprop" or "adam"."""
    return getattr(_load("asm_fpu_updates" if _active == "fpu" else "viper_" + name), name)


def _load(module: str) -> "Any":
    # On demand, because machine code takes heap.
    return __import__("nisps.kernels." + module, None, None, ("__name__",))


_active = ""
use(BACKEND or available()[0])
