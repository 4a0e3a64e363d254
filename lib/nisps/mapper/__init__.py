# A mapping from a few inputs to many outputs, taught by like and dislike. See docs/mapper.md.

from .gestures import Mapper

__all__ = ("Mapper",)
