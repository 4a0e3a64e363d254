"""A mapper's likes as CSV: a row for each, inputs first."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.examples import Examples, numbered, take_columns
from memlnaut_tools.formats.files import as_text, read_file
from memlnaut_tools.formats.table import fold, parse_table
from memlnaut_tools.wording import counted


def likes_csv(
    inputs: Iterable[Sequence[float]],
    outputs: Iterable[Sequence[float]],
    input_names: Sequence[str] = (),
    output_names: Sequence[str] = (),
) -> bytes:
    likes = list(zip(inputs, outputs, strict=True))
    if likes:
        input_names = input_names or numbered("x", len(likes[0][0]))
        output_names = output_names or numbered("y", len(likes[0][1]))
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerow(map(_as_text, [*input_names, *output_names]))
    csv.writer(text).writerows([str(np.float32(value)) for value in (*x, *y)] for x, y in likes)
    # Excel reads anything but ASCII wrongly unless a byte-order mark says it is UTF-8.
    return text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig")


def _as_text(name: str) -> str:
    """An apostrophe stops a spreadsheet from taking a name for a formula, number or date."""
    return name if name[:1].isalpha() else "'" + name


def read_likes(path: Path, inputs: int, outputs: int, names: Sequence[str] = ()) -> Examples:
    """Columns are taken in order, unless their header has all of `names`, or of x1... y1...."""
    table = parse_table(path, as_text(path, read_file(path)))
    columns = [column for column in table.names if not table.holds_words(column)]
    by_name = {fold(table.names[column]): column for column in columns}
    for known in (names, numbered("x", inputs) + numbered("y", outputs)):
        if len(known) == len(columns) and sorted(map(fold, known)) == sorted(by_name):
            columns = [by_name[fold(name)] for name in known]
            break
    if len(columns) != inputs + outputs:
        raise CommandError(
            f"{path} has {counted(len(columns), 'column')}, but a like here has "
            f"{inputs + outputs}: {counted(inputs, 'input')}, then {counted(outputs, 'output')}"
        )
    likes = take_columns(table, columns[:inputs], columns[inputs:])
    values = np.hstack([likes.inputs, likes.outputs])
    table.require((values >= 0) & (values <= 1), columns, "is outside a like's range, 0 to 1")
    return likes
