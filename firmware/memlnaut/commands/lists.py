"""Commands that list the slots."""

from ..listing import COPIES, ManyNames, from_first, page


def slots() -> list[str] | ManyNames:
    return from_first(page())


def copies() -> list[str] | ManyNames:
    return from_first(page("", COPIES), COPIES)
