"""Rows of text cells under named columns, which every format of examples comes down to."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.numbers import (
    Notation,
    is_number,
    is_quantity,
    split_unit,
    usual_point,
)
from memlnaut_tools.wording import counted

MOST_COLUMNS, MOST_ROWS, MOST_CELLS = 4096, 150_000, 1_250_000

_SAMPLE_CELLS = 200
_MISSING = {"", "?", "na", "n/a", "#n/a", "nan", "inf", "-inf", "infinity", "null", "none"}
_CLOCK = r"\d{1,3}:\d\d([:.,]\d+){0,2}"
_DATE = re.compile(rf"\d{{1,4}}([-/.])\d\d?\1\d{{1,4}}([ T,]+{_CLOCK}.*)?|{_CLOCK}")


class Row(NamedTuple):
    line: int
    cells: list[str]  # Stripped, and perhaps without the empty ones at the end.

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


@dataclass(frozen=True, eq=False)
class Table:
    path: Path
    names: dict[int, str]  # By position in the file, for each column in use; "" if unnamed.
    rows: list[Row]
    separator: str = ","
    row_word: str = "line"
    notes: tuple[str, ...] = ()  # Choices made in reading it, which the user should hear of.
    # What some formats say of their own columns and cells:
    targets: tuple[int, ...] = ()
    categories: tuple[int, ...] = ()
    hides_outputs: bool = False  # It has outputs, but does not say which they are.
    missing: str | None = None
    take: int | None = None  # the column that names each row's take
    uncounted: int = 0  # the first columns, where the file has only channels
    _columns: dict[int, list[str]] = field(default_factory=dict, init=False)

    @property
    def has_header(self) -> bool:
        return any(self.names.values())

    def cells(self, column: int) -> list[str]:
        if column not in self._columns:
            self._columns[column] = [row.cell(column) for row in self.rows]
        return self._columns[column]

    def describe(self, column: int) -> str:
        if self.uncounted:
            return (
                f"channel {column + 1 - self.uncounted}" if column >= self.uncounted else "class"
            )
        name = f" ({self.names[column]!r})" if self.names.get(column) else ""
        return f"column {column + 1}{name}"

    def error(self, row: Row, column: int, problem: str) -> CommandError:
        place = f"{self.path}, {self.row_word} {row.line}, {self.describe(column)}"
        return CommandError(f"{place}: {problem}")

    def text_in(self, column: int) -> str | None:
        """ "words" or "dates" if a column has those, and not numbers with mistakes among them."""
        distinct = islice(dict.fromkeys(self.cells(column)), _SAMPLE_CELLS)
        cells = [cell for cell in distinct if fold(cell) not in _MISSING]
        others = [cell for cell in cells if not is_quantity(fold(cell))]
        dates = sum(bool(_DATE.fullmatch(cell)) for cell in others)
        words = sum(
            cell.startswith("# ") or any(map(str.isalpha, cell)) and not _DATE.fullmatch(cell)
            for cell in others
        )
        if 2 * (dates + words) <= len(cells) or _shared_unit(cells):
            return None
        return "dates" if dates > words else "words"

    def called(self, name: str) -> list[int]:
        """The columns with this name, or failing that, with it in another letter case."""
        exact = [column for column, given in self.names.items() if given == name]
        return exact or [c for c, given in self.names.items() if fold(given) == fold(name)]

    def find(self, wanted: str) -> int:
        """The column with this name, or with this number."""
        found = self.called(wanted)
        if len(found) > 1:
            raise CommandError(
                f"{self.path}: columns {found[0] + 1} and {found[1] + 1} are both called "
                f"{wanted!r}. Rename one, or give its number"
            )
        if found:
            return found[0]
        numbered = {str(column + 1): column for column in self.names}
        if wanted in numbered:
            return numbered[wanted]
        if not self.has_header:
            raise CommandError(
                f"{self.path} has no header, so no column {wanted!r}: "
                f"choose its {len(self.names)} columns by count, or by number from 1"
            )
        known = listed(self.names.values())
        raise CommandError(f"{self.path} has no column {wanted!r}. It has {known}")

    def complete_in(self, columns: Sequence[int]) -> "Table":
        """Without the rows that the format itself marks as having no value in these columns."""
        if self.missing is None:
            return self
        rows = [row for row in self.rows if all(row.cell(c) != self.missing for c in columns)]
        if not rows:
            gappy = listed(self.names[c] for c in columns if self.missing in self.cells(c))
            raise CommandError(
                f"{self.path}: every row has {self.missing!r} in one of {gappy}. If outputs were "
                "recorded apart, train them apart: choose with --outputs or --label"
            )
        if len(rows) == len(self.rows):
            return self
        lost = counted(len(self.rows) - len(rows), "row")
        note = f"{self.path}: leaving out {lost} with {self.missing!r} for a value"
        return replace(self, rows=rows, notes=(*self.notes, note))

    def numbers(self, columns: Sequence[int]) -> np.ndarray:
        """These columns as finite float32."""
        with np.errstate(over="ignore"):
            values = self.doubles(columns).astype(np.float32)
        self.require(np.isfinite(values), columns, "is too large for the board's 32-bit floats")
        return values

    def doubles(self, columns: Sequence[int]) -> np.ndarray:
        plain = [_plain_numbers(self.cells(c), usual_point(self.separator)) for c in columns]
        if all(values is not None for values in plain):
            return np.array(plain).T
        bare = [_without_unit(self.cells(column)) for column in columns]
        notation = Notation((cell for cells in bare for cell in cells), self.separator)
        known: dict[str, float] = {}
        for row, cells in zip(self.rows, zip(*bare, strict=True), strict=True):
            for column, cell in zip(columns, cells, strict=True):
                if cell not in known:
                    try:
                        known[cell] = notation.value(cell)
                    except ValueError as error:
                        raise self.error(row, column, f"{error}{_advice(cell)}") from None
        return np.array([[known[cell] for cell in cells] for cells in bare]).T

    def require(self, good: np.ndarray, columns: Sequence[int], problem: str) -> None:
        """Refuse the first cell of `columns` where `good` is false."""
        if not good.all():
            index, position = np.argwhere(~good)[0].tolist()
            row, column = self.rows[index], columns[position]
            raise self.error(row, column, f"{row.cell(column)[:40]} {problem}")


def fold(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def listed(names: Iterable[str], most: int = 12) -> str:
    shown = [repr(name) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if shown[most:] else "")


def too_big(path: Path | str) -> CommandError:
    return CommandError(
        f"{path} is over the limit of {MOST_ROWS:,} rows or {MOST_CELLS:,} cells, "
        "far more than a board can hold"
    )


def gather(path: Path, rows: Iterable[Row]) -> list[Row]:
    """Stops reading at the first row past a limit."""
    gathered: list[Row] = []
    cells = 0
    for row in rows:
        gathered.append(row)
        cells += len(row.cells)
        if len(row.cells) > MOST_COLUMNS:
            raise CommandError(
                f"{path}, line {row.line}: over the limit of {MOST_COLUMNS} columns"
            )
        if cells > MOST_CELLS or len(gathered) > MOST_ROWS:
            raise too_big(path)
    return gathered


def spell(value: object) -> str:
    """The cell for a value that a format has already typed."""
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "" if value is None else str(value).strip()


def _plain_numbers(cells: list[str], point: str) -> np.ndarray | None:
    """The quick way, for a column in which no cell needs thought."""
    if not re.fullmatch(f"[-+0-9eE{point}]*", "".join(cells)):
        return None
    try:
        return np.array(cells if point == "." else [c.replace(point, ".") for c in cells], float)
    except ValueError:
        return None


def _shared_unit(cells: Sequence[str]) -> str:
    """The unit that follows every number, if one does. Alone, "88o" is more likely a slip."""
    if not cells or is_number(cells[0]) or len(cells) == 1 and not is_quantity(cells[0]):
        return ""
    unit = split_unit(cells[0])[1]
    return unit if unit and all(split_unit(cell)[1] == unit for cell in set(cells)) else ""


def _without_unit(cells: list[str]) -> list[str]:
    unit = _shared_unit([cell for cell in cells if fold(cell[:9]) not in _MISSING])
    return [cell.removesuffix(unit).rstrip() for cell in cells] if unit else cells


def _advice(cell: str) -> str:
    if split_unit(cell)[1] and is_quantity(cell):
        return ". A unit must be the same on every row of its column"
    if cell[:1].isalpha() and fold(cell) not in _MISSING:
        return ". Mend it, or choose the columns by name"
    return ""
