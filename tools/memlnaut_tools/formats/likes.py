"""A mapper's likes as CSV: a row for each, inputs first."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.columns import Columns, unusable
from memlnaut_tools.formats.examples import Examples, join, numbered
from memlnaut_tools.formats.sources import read_source
from memlnaut_tools.formats.table import Table, fold
from memlnaut_tools.shim import firmware
from memlnaut_tools.wording import counted

_INPUT = re.compile(r"(x|in|inputs?)[-_ ]?\d+")
_OUTPUT = re.compile(r"(y|out|outputs?)[-_ ]?\d+")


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


def read_likes(
    path: Path,
    inputs: int,
    outputs: int,
    names: Sequence[str] = (),
    sheet: str | None = None,
    rig: dict[str, Any] | None = None,
) -> Examples:
    """Columns are taken in order, unless their header has all of `names`, or of x1... y1....

    A column with no name of its own keeps the one in `names`. Whole numbers past 1 are MIDI's, as
    the routes of `rig` send them.
    """
    table = read_source(path, sheet=sheet)
    if not isinstance(table, Table):
        raise CommandError(f"{path} is a FluCoMa DataSet: give it to `memlnaut train`")
    columns = [column for column in table.names if not table.text_in(column)]
    if len(columns) > inputs + outputs:
        left_out = unusable(table, columns)
        columns = [column for column in columns if column not in left_out]
    by_name = {fold(table.names[column]): column for column in columns}
    defaults = numbered("x", inputs) + numbered("y", outputs)
    for known in (names, defaults):
        if len(known) == len(columns) and sorted(map(fold, known)) == sorted(by_name):
            columns = [by_name[fold(name)] for name in known]
            titles = list(names or known)
            break
    else:
        _check_shape(table, columns, inputs, outputs, names)
        titles = [table.names[c] or n for c, n in zip(columns, names or defaults, strict=True)]
    likes = join([table], [Columns(columns[:inputs], columns[inputs:])])
    likes = _from_midi(likes, table, columns, rig or firmware("settings").Settings().rig)
    values = np.hstack([likes.inputs, likes.outputs])
    problem = "is outside a like's range: 0 to 1, or whole numbers from 0 to 127"
    table.require((values >= 0) & (values <= 1), columns, problem)
    return replace(likes, input_names=tuple(titles[:inputs]), output_names=tuple(titles[inputs:]))


def _midi_columns(values: np.ndarray) -> list[int]:
    """Among fractions, a column of only 0 and 1 is one too. Among MIDI's numbers, it is theirs."""
    whole, past_one = (values % 1 == 0).all(axis=0), values.max(axis=0) > 1
    return np.flatnonzero(whole & (past_one | (whole.all() and past_one.any()))).tolist()


def _from_midi(likes: Examples, table: Table, columns: list[int], rig: dict[str, Any]) -> Examples:
    inputs, outputs, rigs = likes.inputs.copy(), likes.outputs.copy(), firmware("rigs")
    of_inputs, of_outputs = _midi_columns(inputs), _midi_columns(outputs)
    inputs[:, of_inputs] /= 127
    routes = firmware("rig_building").routes_of(rig, outputs.shape[1])
    for index in of_outputs:
        route, given = rigs.route_of(rig, index), outputs[:, [index]]
        low, high = sorted((route["low"], route["high"]))
        problem = f"is outside output {index + 1}'s route, {low} to {high}"
        if "fixed" not in route:
            table.require(
                (given >= low) & (given <= high), [columns[inputs.shape[1] + index]], problem
            )
        shift = 7 * (rigs.highest_value(route) == 127)
        outputs[:, index] = [routes.level_for(index, int(v) << shift) / 65535 for v in given[:, 0]]
    notes = list(likes.notes)
    if of_inputs:
        notes.append(f"{table.path}: taking inputs of whole numbers as 0 to 127")
    if of_outputs:
        notes.append(f"{table.path}: taking outputs of whole numbers as the values to be sent")
    return replace(likes, inputs=inputs, outputs=outputs, notes=tuple(notes))


def _check_shape(
    table: Table, columns: list[int], inputs: int, outputs: int, known: Sequence[str]
) -> None:
    """The right number of columns may still be split in another place, as their names can show."""
    names = [fold(table.names[column]) for column in columns]
    here = f"{counted(inputs, 'input')}, then {counted(outputs, 'output')}"
    own = _own_inputs(table, columns, names, inputs)
    if own and (own, len(names) - own) != (inputs, outputs):
        raise CommandError(
            f"by its header, {table.path} has {counted(own, 'input')} and "
            f"{counted(len(names) - own, 'output')}, but a like here has {here}. Type "
            f"new({own}, {len(names) - own}) in `memlnaut repl` first, or rename the columns"
        )
    if len(columns) != inputs + outputs:
        raise CommandError(
            f"{table.path} has {counted(len(columns), 'column')}, but a like here has "
            f"{inputs + outputs}: {here}. new(inputs, outputs) in `memlnaut repl` changes that"
        )
    if names[:3] == ["x", "y", "z"] and inputs < 3 < len(names):
        raise CommandError(
            f"is {table.describe(columns[2])} of {table.path} an input? A like here has {here}. "
            f"Type new(3, {len(names) - 3}) in `memlnaut repl` first, or rename the column"
        )
    places = [fold(name) for name in known]
    for place, name in enumerate(names):
        if name in places and places[place] != name:
            raise CommandError(
                f"{table.path}: this mapping has {table.describe(columns[place])} in place "
                f"{places.index(name) + 1} of {here}. Move that column, or rename it"
            )


def _own_inputs(table: Table, columns: list[int], names: list[str], expected: int) -> int:
    """How many inputs the file says it has, or 0 if it does not say."""
    if table.targets:
        return len([column for column in columns if column not in table.targets])
    inputs = [name for name in names if _INPUT.fullmatch(name)]
    outputs = [name for name in names if _OUTPUT.fullmatch(name)]
    if inputs and outputs and len(inputs) + len(outputs) == len(names):
        return len(inputs)
    if outputs and outputs == names[-len(outputs) :] and re.search(r"\D[01]$", outputs[0]):
        return 0 if inputs and outputs[0] == "y1" else len(names) - len(outputs)
    if expected < len(inputs) < len(names) and inputs == names[: len(inputs)]:
        return len(inputs)
    return 0
