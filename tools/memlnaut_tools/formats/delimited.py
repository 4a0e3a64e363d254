"""Text with a separator between its cells: CSV and its kin, Max's coll and Pd's text."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.layout import SAMPLE_ROWS, find_table
from memlnaut_tools.formats.numbers import is_number, is_quantity
from memlnaut_tools.formats.table import MOST_COLUMNS, Row, Table, gather

# Commas come after tabs and semicolons because they may be decimal marks.
_SEPARATORS = "\t;,| "
_SAMPLE_CHARACTERS = 200_000
_END = "end of the file"
_SERIAL_MONITOR = re.compile(r"^\d\d:\d\d:\d\d\.\d{3} -> ", re.MULTILINE)  # Arduino's
_COLL_INDEX = re.compile(r'\s*("[^"\n]*"|[^\s,]+)[ \t]*,\s+(?=[^,]*$)')
_ATOM = re.compile(r'"([^"]*)"|((?:\\.|\S)+)')


def parse(path: Path, text: str, asked: Sequence[str]) -> Table:
    """`text` has only line feeds for line ends."""
    if " -> " in text:
        text = _SERIAL_MONITOR.sub("", text)
    if _is_messages(text):
        first = text[: text.index(";")].rpartition("\n")[2]
        if "," not in first or _COLL_INDEX.match(first):
            return find_table(path, _without_index(gather(path, _messages(text))), asked, " ")
        text = text.replace(";", "")
    separator = _separator(text[:_SAMPLE_CHARACTERS])
    # An unclosed quote swallows the rest of the file in silence, and this last line with it.
    *rows, last = gather(path, rows_of(text, separator, f'"{_END}"'))
    if last.cells != [_END]:
        raise CommandError(f"{path}, line {last.line}: a cell never ends. Is a quote left open?")
    return find_table(path, rows, asked, separator)


def lines_of(text: str) -> Iterator[str]:
    """One at a time, so that a file past the limits is not split whole."""
    return (line[0] for line in re.finditer(r".*\n|.+", text))


def rows_of(text: str, separator: str, *more: str) -> Iterator[Row]:
    reader = csv.reader(chain(lines_of(text), more), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for record in reader:
            if len(record) > MOST_COLUMNS:
                record = record[:MOST_COLUMNS] + [next(filter(None, record[MOST_COLUMNS:]), "")]
            cells = list(map(str.strip, record))
            while cells and not cells[-1]:
                cells.pop()
            if separator == " " and cells[:1] == ["#"]:
                cells[:2] = [" ".join(cells[:2])]
            if cells:
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error:
        yield Row(line, [""])  # A cell past csv's size limit: what follows it is lost.


def _separator(text: str) -> str:
    def rows_of_numbers(separator: str) -> int:
        sample = islice(rows_of(text, separator), SAMPLE_ROWS)
        return sum(len(cells) > 1 and any(map(is_quantity, cells)) for _, cells in sample)

    counts = {separator: rows_of_numbers(separator) for separator in _SEPARATORS}
    best = max(counts.values())
    return next((separator for separator, count in counts.items() if count > best / 2), ",")


def _is_messages(text: str) -> bool:
    """Whether semicolons end the rows, and never stand between cells."""
    if ";" not in text or re.search(r"(?<!\\);[ \t]*[^\s]", text):
        return False
    return text.rstrip().endswith(";") or 2 * text.count(";") >= text.strip().count("\n") + 1


def _messages(text: str) -> Iterator[Row]:
    """Pd wraps a long one over several lines. Each starts with coll's index, or with ""."""
    pending: list[str] = []
    for number, line in enumerate(chain(lines_of(text), [";"]), 1):
        line = "" if line.startswith("# ") and ";" not in line else line.strip()
        pending.append(line)
        ends = line.endswith(";")
        if ends or not _is_wrapped(line) or len(pending) > MOST_COLUMNS:
            message = " ".join(pending).removesuffix(";")
            index = _COLL_INDEX.match(message) if ends else None
            if cells := _atoms(message[index.end() :] if index else message):
                yield Row(
                    number + 1 - len(pending), [index[1].strip('"') if index else "", *cells]
                )
            pending.clear()


def _atoms(message: str) -> list[str]:
    if '"' not in message and "\\" not in message:
        return message.split(None, MOST_COLUMNS)
    atoms = islice(_ATOM.finditer(message), MOST_COLUMNS)
    return [(atom[1] or atom[2] or "").replace("\\", "") for atom in atoms]


def _is_wrapped(line: str) -> bool:
    """A title has no semicolon either, but it does not end in a run of numbers."""
    atoms = line.rsplit(None, 2)[-2:]
    return bool(atoms) and all(map(is_number, atoms))


def _without_index(rows: list[Row]) -> list[Row]:
    """An index of names stays, as it may be the label."""
    if all(is_number(row.cells[0]) or not row.cells[0] for row in rows):
        return [Row(line, cells[1:]) for line, cells in rows]
    return rows
