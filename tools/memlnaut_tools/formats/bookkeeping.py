"""Knows the columns that number or time the rows.

A network that is given one learns when an example was recorded, and scores well on nothing else.
A name is often not enough, as a synthesiser has a delay "time" and an FM "index".
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from enum import Enum
from itertools import pairwise

import numpy as np

from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.numbers import readings
from memlnaut_tools.formats.table import Table, fold


class Kind(Enum):
    IDENTIFIER = "an identifier"
    TIME = "the time"
    LIKELY_TIME = "it looks like the time"
    LIKELY_COUNTER = "it looks like a counter"


def _words(text: str) -> set[str]:
    return set(text.split())


_NUMBER = _words("id ids no nr num number idx index name #")
_RECORDING = _words("recording take session trial subject participant performer person user")
_RECORDING |= _words("file filename")
_COUNTED = _words("rec run round rep repetition segment window sequence seq series batch")
_COUNTED |= _words("row line frame sample example instance record packet count counter n i")
_STAMP = _words("timestamp timestamps stamp datetime date epoch unixtime uptime")
_CLOCK = _words("time t ts elapsed millis micros clock tick ticks since start unix utc in day")
_CLOCK |= _words("s sec secs seconds ms msec milliseconds us μs microseconds ns")
_CLOCK |= _words("zeit zeitstempel datum temps horodatage tiempo tijd tid")
_AXIS = re.compile(r"[xyz]\d*")
# This century, in seconds since 1970 or in thousandths of them, and in days since 1900.
_UNIX_TIMES = [(1e9 * scale, 4e9 * scale) for scale in (1, 1e3, 1e6, 1e9)]
_SPREADSHEET_DAYS = 36_526.0, 73_050.0
_MOSTLY = 0.75
_ROWS_TO_TRUST_A_RAMP = 30


def kind_of(table: Table, column: int) -> Kind | None:
    """For a column of numbers."""
    words = _name_words(table, column)
    if words & _STAMP:
        return Kind.TIME
    if _names_an_identifier(words):
        return Kind.IDENTIFIER
    is_clock = bool(words) and words <= _CLOCK
    is_counter = bool(words) and words <= _NUMBER | _COUNTED
    if words == {"row"} and (table.called("col") or table.called("column")):
        return None  # a place on a grid of pads
    is_huge = max(readings(table.rows[0].cell(column)).values(), default=0) >= _UNIX_TIMES[0][0]
    if not (is_clock or is_counter or is_huge):
        return None
    values = _values(table, column)
    if values is None or len(values) < 2:
        return None
    steps = np.diff(values)
    low, high = values.min(), values.max()
    for first, last in _UNIX_TIMES + [_SPREADSHEET_DAYS] * is_clock:
        if first <= low < high <= min(last, 1.1 * low):
            return Kind.TIME
    if is_clock and np.mean(steps >= 0) > _MOSTLY and (steps > 0).sum() > 2 * (steps < 0).sum():
        return Kind.LIKELY_TIME
    if is_counter and (values % 1 == 0).all() and (steps == 1).any():
        if np.isin(steps, (0, 1)).mean() > _MOSTLY:
            return Kind.LIKELY_COUNTER
    return None


def is_named_as_a_clock(table: Table, column: int) -> bool:
    words = _name_words(table, column)
    return bool(words) and (words <= _CLOCK or words <= _NUMBER | _COUNTED)


def is_ramp(table: Table, column: int) -> bool:
    """Whether it climbs steadily from the first row to the last, as no sensor does."""
    if len(table.rows) < _ROWS_TO_TRUST_A_RAMP or _AXIS.fullmatch(fold(table.names[column])):
        return False
    start = replace(table, rows=table.rows[:_ROWS_TO_TRUST_A_RAMP])  # It settles most at once.
    values = _values(table, column) if is_sweep(start, column) else None
    if values is None:
        return False
    steps = np.diff(values)
    usual = np.median(steps)
    return bool((steps > 0).all() and np.mean(abs(steps - usual) < usual / 2) > _MOSTLY)


def is_sweep(table: Table, column: int) -> bool:
    """Whether it moves one way on every row, so that anything that follows it looks like time."""
    values = _values(table, column)
    return values is not None and len(set(np.sign(np.diff(values)))) == 1


def recordings(
    tables: list[Table], candidates: Iterable[list[int]]
) -> tuple[str, tuple[str, ...]] | None:
    """What groups the rows into recordings, and each row's recording.

    Each candidate is a column that is not in use, as its number in each table.
    """
    found = []
    for columns in candidates:
        table, column = tables[0], columns[0]
        words, name = _name_words(table, column), table.describe(column)
        kind = None if table.text_in(column) else kind_of(table, column)
        is_identifier = _names_an_identifier(words)
        if not (kind or is_identifier):
            continue
        pairs = list(zip(tables, columns, strict=True))
        cells = tuple(cell for table, column in pairs for cell in table.cells(column))
        in_runs = 2 * sum(a != b for a, b in pairwise(cells)) < len(cells)
        # The surest evidence ranks highest: an "id" may only count the rows of each recording.
        if is_identifier and len(set(cells)) < len(cells):
            found.append((3 if words & _RECORDING else 2 * in_runs, name, cells))
        elif kind == Kind.LIKELY_COUNTER and in_runs:
            found.append((2, name, cells))
        if kind:
            found.append((1, f"each restart of {name}", _between_restarts(pairs)))
    useful = [each for each in found if len(set(each[2])) > 1]
    return max(useful, key=lambda each: (each[0], len(set(each[2]))))[1:] if useful else None


def _between_restarts(pairs: list[tuple[Table, int]]) -> tuple[str, ...]:
    parts = [_values(table, column) for table, column in pairs]
    if any(part is None for part in parts):
        return ()
    restarts = (
        np.diff(np.hstack([part for part in parts if part is not None]), prepend=-np.inf) < 0
    )
    # Rows that have been shuffled go back in time at every other step.
    return tuple(map(str, np.cumsum(restarts))) if restarts.mean() < 1 - _MOSTLY else ()


def _name_words(table: Table, column: int) -> set[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", table.names[column])
    return set(re.findall(r"[^\W_]+|#", fold(spaced)))


def _names_an_identifier(words: set[str]) -> bool:
    if words & {"id", "uid", "uuid"} or words in ({"training", "round"}, {"unnamed", "0"}):
        return True
    return bool(words & _RECORDING) and words <= _RECORDING | _NUMBER


def _values(table: Table, column: int) -> np.ndarray | None:
    try:
        values = table.doubles([column])[:, 0]
    except CommandError:
        return None  # If the column is used, its bad cell is refused then.
    return values if np.isfinite(values).all() else None
