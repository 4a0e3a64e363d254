"""Finds the table in a text file: its separator, its header and its rows."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.numbers import Notation, is_number, usual_point
from memlnaut_tools.wording import counted

# Commas come after tabs and semicolons because they may be decimal marks.
_SEPARATORS = "\t;,| "
_SAMPLE_ROWS = 200
_MOST_COLUMNS = 4096
_END = "end of the file"
_MISSING = {"", "na", "n/a", "nan", "inf", "null", "none"}
_SUMMARIES = {"total", "totals", "grand total", "sum", "average", "mean"}


class Row(NamedTuple):
    line: int
    cells: list[str]  # Stripped, and without the empty ones at the end.

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


@dataclass(frozen=True)
class Table:
    path: Path
    separator: str
    names: dict[int, str]  # By position in the file, for each column in use; "" if unnamed.
    rows: list[Row]

    def describe(self, column: int) -> str:
        name = f" ({self.names[column]!r})" if self.names.get(column) else ""
        return f"column {column + 1}{name}"

    def error(self, row: Row, column: int, problem: str) -> CommandError:
        return CommandError(f"{self.path}, line {row.line}, {self.describe(column)}: {problem}")

    def holds_words(self, column: int) -> bool:
        """Whether a column is remarks or names, as opposed to numbers with mistakes in them."""
        cells = {fold(cell) for cell in {row.cell(column) for row in self.rows}} - _MISSING
        return bool(cells) and all(cell[0].isalpha() for cell in cells)

    def find(self, wanted: str) -> int:
        """The column with this name, in any letter case, or with this number."""
        exact = [column for column, name in self.names.items() if name == wanted]
        found = exact or [c for c, name in self.names.items() if fold(name) == fold(wanted)]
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
        if not any(self.names.values()):
            raise CommandError(
                f"{self.path} has no header, so no column {wanted!r}: "
                f"choose its {len(self.names)} columns by count or number"
            )
        known = ", ".join(repr(name) for name in self.names.values())
        raise CommandError(f"{self.path} has no column {wanted!r}. It has {known}")

    def numbers(self, columns: Sequence[int]) -> np.ndarray:
        """These columns as finite float32."""
        cells = [row.cell(column) for row in self.rows for column in columns]
        with np.errstate(over="ignore"):
            values = self._parse(cells, columns).astype(np.float32).reshape(len(self.rows), -1)
        self.require(np.isfinite(values), columns, "is too large for the board's 32-bit floats")
        return values

    def require(self, good: np.ndarray, columns: Sequence[int], problem: str) -> None:
        """Refuse the first cell of `columns` where `good` is false."""
        if not good.all():
            index, position = np.argwhere(~good)[0].tolist()
            row, column = self.rows[index], columns[position]
            raise self.error(row, column, f"{row.cell(column)[:40]} {problem}")

    def _parse(self, cells: list[str], columns: Sequence[int]) -> np.ndarray:
        point = usual_point(self.separator)
        if re.fullmatch(f"[-+0-9eE{point}]*", "".join(cells)):
            try:
                return np.array([cell.replace(point, ".") for cell in cells], dtype=float)
            except ValueError:
                pass  # The loop below finds the cell.
        notation = Notation(cells, self.separator)
        values: dict[str, float] = {}
        for index, cell in enumerate(cells):
            if cell not in values:
                try:
                    values[cell] = notation.value(cell)
                except ValueError as error:
                    row, position = divmod(index, len(columns))
                    raise self.error(self.rows[row], columns[position], str(error)) from None
        return np.array([values[cell] for cell in cells])


def fold(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def parse_table(path: Path, text: str, expected_names: Sequence[str] = ()) -> Table:
    """`expected_names`, the columns a user asked for, identify a header that looks like data."""
    separator = _separator(text)
    rows = _all_rows(path, text, separator)
    header, rows = _split_header(path, rows, separator, {fold(name) for name in expected_names})
    rows = [
        row for row in rows if not _is_comment(row) and not (header and row.cells == header.cells)
    ]
    if not rows:
        raise CommandError(f"{path} has a header but no examples")
    table = Table(path, separator, _column_names(header, rows), rows)
    _check_width(table)
    _check_for_summary(table)
    return table


def _rows(text: str, separator: str) -> Iterator[Row]:
    lines = io.StringIO(text, newline=None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for record in reader:
            cells = [cell.strip() for cell in record]
            while cells and not cells[-1]:
                cells.pop()
            if separator == " " and cells[:1] == ["#"]:
                cells[:2] = [" ".join(cells[:2])]
            if cells:
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error:
        yield Row(line, [""])  # A cell past csv's size limit: what follows it is lost.


def _all_rows(path: Path, text: str, separator: str) -> list[Row]:
    # An unclosed quote swallows the rest of the file in silence, and this last line with it.
    *rows, last = _rows(f'{text}\n"{_END}"', separator)
    if last.cells != [_END]:
        raise CommandError(f"{path}, line {last.line}: a cell never ends. Is a quote left open?")
    if not rows:
        raise CommandError(f"{path} is empty")
    for row in rows:
        if len(row.cells) > _MOST_COLUMNS:
            raise CommandError(
                f"{path}, line {row.line}: over the limit of {_MOST_COLUMNS} columns"
            )
    return rows


def _separator(text: str) -> str:
    def rows_of_numbers(separator: str) -> int:
        sample = islice(_rows(text, separator), _SAMPLE_ROWS)
        return sum(len(cells) > 1 and any(map(is_number, cells)) for _, cells in sample)

    counts = {separator: rows_of_numbers(separator) for separator in _SEPARATORS}
    best = max(counts.values())
    return next((separator for separator, count in counts.items() if count > best / 2), ",")


def _is_comment(row: Row) -> bool:
    first = row.cells[0]
    return first.startswith("# ") or first.startswith("#") and len(row.cells) == 1


def _split_header(
    path: Path, rows: list[Row], separator: str, expected: set[str]
) -> tuple[Row | None, list[Row]]:
    """The header, if there is one, and the rows below it. Titles above either are dropped."""
    sample = [row for row in rows[:_SAMPLE_ROWS] if not _is_comment(row)]
    counts = Counter(c for row in sample for c, cell in enumerate(row.cells) if is_number(cell))
    if not counts:
        raise CommandError(f"{path} has no rows of numbers, so no examples")
    numeric = sorted(column for column, n in counts.items() if n > max(counts.values()) / 2)

    def number_count(row: Row) -> int:
        return sum(is_number(row.cell(column)) for column in numeric)

    example = max(sample, key=number_count)
    above = rows[: rows.index(example)]

    def could_be_header(row: Row) -> bool:
        # Any sentence has spaces, so those and comments must fit the table exactly.
        if (separator == " " or _is_comment(row)) and len(row.cells) != len(example.cells):
            return False
        return not number_count(row) and len(set(row.cells) - {""}) > 1

    def merit(row: Row) -> tuple[bool, bool, bool, int]:
        names = [row.cell(column) for column in numeric]
        return not _is_comment(row), all(names[1:]), len(set(names)) == len(names), row.line

    named = [row for row in above if expected and expected <= {*map(fold, _names(row))}]
    if headers := named or [row for row in above if could_be_header(row)]:
        header = max(headers, key=merit)
        return header, rows[rows.index(header) + 1 :]
    body = [row for row in above if number_count(row) and not _is_comment(row)]
    if body and (words := [column for column in numeric if _is_word(body[0].cell(column))]):
        raise CommandError(
            f"{path}, line {body[0].line}, column {words[0] + 1}: "
            f"{body[0].cell(words[0])[:40]!r} is not a number, but others on its line are. "
            "If the line is the header, choose the columns by name"
        )
    return None, body + rows[len(above) :]


def _is_word(cell: str) -> bool:
    return bool(cell) and not is_number(cell)


def _names(header: Row) -> list[str]:
    # numpy writes "# " before a header, and an apostrophe marks a spreadsheet's cell as text.
    first, *rest = header.cells
    return [cell.removeprefix("'") for cell in (first.removeprefix("# "), *rest)]


def _column_names(header: Row | None, rows: list[Row]) -> dict[int, str]:
    if header is None:
        names = [""] * Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    else:
        names = _names(header)
    used = {c: name for c, name in enumerate(names) if name or any(row.cell(c) for row in rows)}
    if header and used.get(0) in ("", "Unnamed: 0") and _are_row_numbers(rows):
        del used[0]
    return used


def _are_row_numbers(rows: list[Row]) -> bool:
    """Whether the first column is the index that pandas and R write by default."""
    cells = {row.cells[0] for row in rows}
    return len(cells) == len(rows) and all(cell.isdecimal() for cell in cells)


def _check_width(table: Table) -> None:
    width = max(table.names) + 1
    for row in table.rows:
        if len(row.cells) > width:
            others = "the header has" if any(table.names.values()) else "other lines have"
            advice = ". Decimal commas need semicolons between cells" * (table.separator == ",")
            problem = (
                f"this line has {counted(len(row.cells), 'cell')}, but {others} {width}{advice}"
            )
            raise table.error(row, width, problem)


def _check_for_summary(table: Table) -> None:
    *rows, last = table.rows
    for column, cell in enumerate(last.cells):
        if fold(cell).rstrip(":") in _SUMMARIES and all(row.cell(column) != cell for row in rows):
            raise table.error(last, column, f"{cell!r} looks like a summary row: delete it")
