"""Runs device code, unchanged, on CPython."""

from functools import cache
from typing import Any

from .runtime import Runtime

__all__ = ["Runtime", "library"]


@cache
def library() -> Any:
    """The `nisps` package, on an emulated RP2350 that its callers share."""
    return Runtime("rp2350").import_module("nisps")
