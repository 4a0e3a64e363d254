"""Runs device code, unchanged, on CPython."""

from functools import cache
from typing import Any

from ..paths import FIRMWARE, LIB
from .runtime import Runtime

__all__ = ["Runtime", "firmware", "library"]


@cache
def library() -> Any:
    """The `nisps` package, on an emulated RP2350 that its callers share."""
    return Runtime("rp2350").import_module("nisps")


def firmware(name: str) -> Any:
    """One of the firmware's modules that need no board, such as the rules of a route."""
    return _boardless().import_module(f"memlnaut.{name}")


@cache
def _boardless() -> Runtime:
    return Runtime("host", (FIRMWARE, LIB))
