"""The virtual board: a chip, its flash, its panel and its screen, around the shim."""

from .board import VirtualBoard

__all__ = ["VirtualBoard"]
