# The compiler takes 12 KB of heap and is needed only while something is built, so what stays in
# memory reaches it through here, and a small board can let it go in between.

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .program import Program
    from .views import Buffer

_MODULES = ("instructions", "compiler", "program", "activations")


def new_program(*arguments: "Buffer", most: int = 1) -> "Program":
    from .program import Program

    return Program(*arguments, most=most)


def activations() -> "Any":
    return __import__("nisps.kernels.activations", None, None, ("__name__",))


def fetch_compiler() -> None:
    """An import takes much of the stack, so this is for where that is shallow."""
    for name in _MODULES:
        __import__("nisps.kernels." + name)


def release_compiler() -> None:
    for name in _MODULES["nisps.kernels.fpu" in sys.modules :]:  # which holds on to the first
        if sys.modules.pop("nisps.kernels." + name, None):
            delattr(sys.modules["nisps.kernels"], name)
