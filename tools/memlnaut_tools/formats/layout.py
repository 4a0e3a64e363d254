"""Finds the table among a file's rows: past titles and comments, under its header and units."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.numbers import is_number, is_quantity, is_unit
from memlnaut_tools.formats.table import Row, Table, fold
from memlnaut_tools.wording import counted

SAMPLE_ROWS = 200
_SUMMARIES = {"total", "totals", "grand total", "sum", "average", "mean"}


class NoTable(CommandError):
    """There are no numbers here, as on a workbook's sheet of notes."""


def find_table(
    path: Path, rows: list[Row], asked: Sequence[str], separator: str = ",", row_word: str = "line"
) -> Table:
    """`asked` are the columns that the user named. They identify a header that looks like data."""
    if not rows:
        raise NoTable(f"{path} is empty")
    return _Layout(path, rows, asked, separator, row_word).table()


class _Layout:
    def __init__(
        self, path: Path, rows: list[Row], asked: Sequence[str], separator: str, row_word: str
    ) -> None:
        self.path, self.rows, self.separator, self.row_word = path, rows, separator, row_word
        self.asked = {fold(name) for name in asked}
        self.notes: list[str] = []
        top = rows[:SAMPLE_ROWS]
        sample = [row for row in top if not _has_hash(row)]
        if not any(is_quantity(cell) for row in sample for cell in row.cells):
            sample = top  # Perhaps every label starts with a hash.
        # Where there are bare numbers, "100Hz" is a column's name.
        bare = sum(any(map(is_number, row.cells)) for row in sample) > len(sample) / 4
        self.is_value: Callable[[str], bool] = is_number if bare else is_quantity
        counts = Counter(
            c for row in sample for c, cell in enumerate(row.cells) if self.is_value(cell)
        )
        if not counts:
            raise NoTable(f"{path} has no rows of numbers, so no examples")
        self.numeric = sorted(c for c, n in counts.items() if n > max(counts.values()) / 2)
        self.example = max(sample, key=self.value_count)

    def table(self) -> Table:
        header, rows = self.split_header()
        names = _names(header) if header else []
        if header and rows and self.holds_units(rows[0]):
            rows = rows[1:]
        rows = self.without_comments(rows, names)
        if not header and self.is_numbered(rows):
            header, rows = rows[0], rows[1:]
            names = [""] * len(header.cells)
        rows = [row for row in rows if not (any(names) and header and row.cells == header.cells)]
        if not rows:
            raise NoTable(f"{self.path} has a header but no examples")
        columns = _columns_in_use(names, rows)
        if header and columns.get(0) in ("", "Unnamed: 0") and header.cells[0] not in ("0", "1"):
            if _are_row_numbers(rows) and len(columns) > 1:
                del columns[0]
        table = Table(self.path, columns, rows, self.separator, self.row_word, tuple(self.notes))
        _check_width(table)
        _check_for_summary(table)
        return table

    def place(self, row: Row) -> str:
        return f"{self.path}, {self.row_word} {row.line}"

    def value_count(self, row: Row) -> int:
        return sum(self.is_value(row.cell(column)) for column in self.numeric)

    def split_header(self) -> tuple[Row | None, list[Row]]:
        """The header, if there is one, and the rows below it. Titles above either are dropped."""
        above = self.rows[: self.rows.index(self.example)]
        expected = {name for name in self.asked if not is_number(name)}
        headers = [row for row in above if expected and expected <= {*map(fold, _names(row))}]
        if not headers:
            headers = [row for row in above if self.could_be_header(row)]
            if headers[1:] and self.holds_units(headers[-1]) and self.merit(headers[-2])[1]:
                headers.pop()
        if headers:
            header = max(headers, key=self.merit)
            return header, self.rows[self.rows.index(header) + 1 :]
        body = [row for row in above if self.value_count(row) or _has_hash(row)]
        first = next((row for row in body if not _has_hash(row)), self.example)
        for column in self.numeric:
            cell = first.cell(column)
            if first is not self.example and cell and not self.is_value(cell):
                raise CommandError(
                    f"{self.place(first)}, column {column + 1}: {cell[:40]!r} is not a number, "
                    "but others beside it are. If that is the header, choose the columns by name"
                )
        return None, body + self.rows[len(above) :]

    def could_be_header(self, row: Row) -> bool:
        # Any sentence has spaces, so those and comments must fit the table exactly.
        if (self.separator == " " or _has_hash(row)) and len(row.cells) != len(self.example.cells):
            return False
        return not self.value_count(row) and len(set(row.cells) - {""}) > 1

    def merit(self, row: Row) -> tuple[bool, bool, bool, int]:
        names = [row.cell(column) for column in self.numeric]
        return not _has_hash(row), all(names[1:]), len(set(names)) == len(names), row.line

    def holds_units(self, row: Row) -> bool:
        cells = [cell for cell in row.cells if cell]
        return not self.value_count(row) and 2 * sum(map(is_unit, cells)) > len(cells)

    def without_comments(self, rows: list[Row], names: list[str]) -> list[Row]:
        """A row that starts with "# " is an example only if that can be a name, such as "# 1"."""
        firsts = {row.cells[0] for row in rows}
        is_asked = "1" in self.asked or bool(names) and fold(names[0]) in self.asked
        kept, struck = [], []
        for row in rows:
            if _has_hash(row):
                rest = row.cells[0][1:].strip()
                fits = self.separator != " " and len(row.cells) == len(self.example.cells) > 1
                if not (self.value_count(row) or fits and is_number(rest)):
                    continue
                if 0 in self.numeric or rest in firsts or not (is_number(rest) or is_asked):
                    struck.append(row)
                    continue
                if not is_number(rest):
                    raise CommandError(
                        f"{self.place(row)}: is {row.cells[0][:40]!r} a label, or is the row "
                        f"commented out? Write {'#' + rest[:40]!r} for a label, or delete the row"
                    )
            kept.append(row)
        if struck:
            self.notes.append(
                f"{self.path}: leaving out {counted(len(struck), 'row')} commented out with '#', "
                f"from {self.row_word} {struck[0].line}"
            )
        return kept

    def is_numbered(self, rows: list[Row]) -> bool:
        """Whether the first row is a header such as 0,1,2, which pandas writes for no names."""
        if len(rows) < 2:
            return False
        first, sample = rows[0], rows[1:SAMPLE_ROWS]
        indexed = first.cells[0] == ""
        cells = first.cells[indexed:]
        if len(cells) < 2 or cells[0] not in ("0", "1"):
            return False
        if cells != [str(int(cells[0]) + index) for index in range(len(cells))]:
            return False
        whole = [
            sum(row.cell(column).lstrip("-").isdecimal() for row in sample) / len(sample)
            for column in range(indexed, len(first.cells))
        ]
        shown = ",".join(cells[:4]) + ",..." * (len(cells) > 4)
        # Two numbers in a row are common enough in data, so they need the stronger evidence.
        if (indexed and _are_row_numbers(rows[1:])) or not any(whole):
            is_header = True
        elif len(cells) == 2:
            is_header = False
        elif min(whole) < 0.5:
            is_header = True
        elif cells[0] == "1" or self.separator == " ":  # not as pandas would write it
            is_header = False
        else:
            raise CommandError(
                f"{self.place(first)}: is {shown} a header, or an example? Delete it if it is a "
                "header, or put a row of names above it"
            )
        role = "a header" if is_header else "an example"
        self.notes.append(f"{self.place(first)}: taking {shown} as {role}")
        return is_header


def _has_hash(row: Row) -> bool:
    first = row.cells[0]
    return first.startswith("# ") or first.startswith("#") and len(row.cells) == 1


def _names(header: Row) -> list[str]:
    # numpy writes "# " before a header, and an apostrophe marks a spreadsheet's cell as text.
    first, *rest = header.cells
    return [cell.removeprefix("'") for cell in (first.removeprefix("# "), *rest)]


def _columns_in_use(names: list[str], rows: list[Row]) -> dict[int, str]:
    names = names or [""] * Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    return {c: name for c, name in enumerate(names) if name or any(row.cell(c) for row in rows)}


def _are_row_numbers(rows: list[Row]) -> bool:
    """Whether the first column is the index that pandas and R write by default."""
    cells = {row.cells[0] for row in rows}
    return len(cells) == len(rows) and all(cell.isdecimal() for cell in cells)


def _check_width(table: Table) -> None:
    width = max(table.names, default=-1) + 1
    for row in table.rows:
        if len(row.cells) > width:
            others = "the header has" if table.has_header else "the others have"
            problem = f"this {table.row_word} has {counted(len(row.cells), 'cell')}, but {others}"
            commas = table.separator == "," and table.row_word == "line"
            advice = ". Decimal commas need semicolons between cells" * commas
            raise table.error(row, width, f"{problem} {width}{advice}")


def _check_for_summary(table: Table) -> None:
    last = table.rows[-1]
    for column, cell in enumerate(last.cells):
        if fold(cell).rstrip(":") in _SUMMARIES and table.cells(column).count(cell) == 1:
            raise table.error(last, column, f"{cell!r} looks like a summary row: delete it")
