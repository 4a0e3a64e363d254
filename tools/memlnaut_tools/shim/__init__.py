"""Runs device code, unchanged, on CPython."""

from functools import cache
from typing import Any

from ..paths import FIRMWARE, LIB
from .runtime import Runtime

__all__ = ["Runtime", "firmware", "library", "library_module", "plain_library"]


def library() -> Any:
    """The `nisps` package, on an emulated RP2350 that its callers share."""
    return _emulated().import_module("nisps")


def library_module(name: str) -> Any:
    return _emulated().import_module(f"nisps.{name}")


def plain_library(name: str) -> Any:
    """A module of it whose viper is interpreted, which starts sooner and runs far slower."""
    return _boardless().import_module(f"nisps.{name}")


def firmware(name: str) -> Any:
    """One of the firmware's modules that need no board, such as the rules of a route."""
    return _boardless().import_module(f"memlnaut.{name}")


@cache
def _emulated() -> Runtime:
    return Runtime("rp2350")


@cache
def _boardless() -> Runtime:
    return Runtime("host", (FIRMWARE, LIB))
