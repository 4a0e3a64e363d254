"""Finds a chart by its name, without the heap that reading one takes."""

import os

from . import flash, slots
from .heap import borrow

_SHIPPED = __file__[: __file__.rindex("chart_files")] + "charts"


def path_for(name: str) -> str:
    """Of a chart that is sent to the board. Its name is kept as a slot's is, in lower case."""
    path = slots.path_of(name.lower() if isinstance(name, str) else name)
    return flash.CHARTS + path[len(flash.SLOTS) : -len(slots.SUFFIX)] + ".csv"


def available() -> list[str]:
    found, name_of = set(), borrow("listing").name_of
    for folder in (_SHIPPED, flash.CHARTS):
        for file in os.listdir(folder) if flash.exists(folder) else ():
            if file.endswith(".csv"):
                found.add(name_of(file[:-4] + slots.SUFFIX))
    return sorted(found - {""})


def find(name: str) -> str:
    own = path_for(name)
    for path in (own, _SHIPPED + own[len(flash.CHARTS) :].replace("-", "")):
        if flash.exists(path):
            return path
    raise ValueError(f"There is no chart {name!r}. The board has {', '.join(available())}")
