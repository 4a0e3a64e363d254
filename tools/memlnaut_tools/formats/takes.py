"""Takes of gestures: from tables with a column that names the take, or from a file for each."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from statistics import median

import numpy as np

from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats import bookkeeping
from memlnaut_tools.formats.columns import Choice, named, spell_left_out, take, unusable
from memlnaut_tools.formats.examples import numbered, read_sources
from memlnaut_tools.formats.labels import file_classes, read_labels
from memlnaut_tools.formats.matching import Signature, class_of
from memlnaut_tools.formats.table import Row, Table, fold, listed
from memlnaut_tools.wording import counted

_CLASS_COLUMNS = ("label", "class", "gesture")
_FRAMES_TO_TRUST_A_CLOCK = 8


@dataclass(frozen=True, eq=False)
class Takes:
    """Each is float32 frames by channels, in the file's own units."""

    frames: list[np.ndarray]
    labels: tuple[str, ...]  # or none
    places: tuple[str, ...]  # where each starts, for a message
    input_names: tuple[str, ...]
    label_name: str
    take_name: str
    positions: tuple[int, ...]  # The first table's width, its inputs, its label and its take.
    notes: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.frames)

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(sorted(set(self.labels)))


@dataclass
class _Part:
    """One table, and what its columns are for."""

    table: Table
    take: int | None
    label: int | None
    inputs: list[int]

    def name(self, column: int | None) -> str:
        return "" if column is None else self.table.names[column]


def read_takes(
    paths: Sequence[Path],
    choice: Choice,
    take_column: str | None,
    model: Signature | None = None,
    with_labels: bool = True,
) -> Takes:
    """To train on or, given a `model`, in its columns."""
    asked = [*choice.asked, *([take_column] if take_column else [])]
    if model and model.is_named and not asked:
        asked = list(model.inputs)
    notes: list[str] = []
    parts = []
    for table in read_sources(paths, asked, choice.sheet, of_takes=True):
        if not isinstance(table, Table):
            raise CommandError(f"{table.path} is a FluCoMa DataSet, which has no takes")
        parts.append(_assign(table, choice, take_column, model))
        notes += table.notes
    labels = _labels(parts, paths, choice, model) if with_labels else []
    groups = [_group(part, notes) for part in parts]
    _choose_inputs(parts, groups, choice, model, notes)

    frames, names, places = [], [], []
    for index, part in enumerate(parts):
        values = part.table.numbers(part.inputs)
        for rows in groups[index]:
            place = f"{part.table.path}, {part.table.row_word} {part.table.rows[rows[0]].line}"
            if len(rows) < 2:
                raise CommandError(
                    f"{place}: the take has one frame, and needs at least two. "
                    "A take ends where its name or its class changes"
                )
            frames.append(values[rows])
            places.append(place)
            names += [labels[index][rows[0]]] if labels else []
    first = next((part for part in parts if part.table.has_header), parts[0])
    defaults = numbered("x", len(first.inputs))
    used = [*first.inputs, *(-1 if c is None else c for c in (first.label, first.take))]
    return Takes(
        frames,
        tuple(names),
        tuple(places),
        tuple(first.name(c) or name for c, name in zip(first.inputs, defaults, strict=True)),
        first.name(first.label),
        first.name(first.take),
        (max(first.table.names) + 1, *used),
        tuple(notes),
    )


def _assign(table: Table, choice: Choice, asked: str | None, model: Signature | None) -> _Part:
    """By the options, then by the format, then as the model was trained."""
    part = _Part(table, table.take, choice.label_column(table), [])
    if table.take is None:
        part.take = None if asked is None else table.find(asked.strip())
        part.inputs = [table.find(name) for name in named(choice.inputs)]
    else:
        part.inputs = [_channel(table, name) for name in named(choice.inputs)]
    if choice.label is None and table.targets:
        part.label = table.targets[0]
    if model and table.take is None:
        width, *trained = model.positions or (0,)
        if table.has_header or width != len(table.names) or len(trained) != len(model.inputs) + 2:
            found = [table.called(n) if n else [] for n in (model.label_name, model.take_name)]
            trained = [each[0] if each else -1 for each in found]
        *inputs, label, take = trained
        if choice.inputs is None and set(inputs) <= table.names.keys():
            part.inputs = inputs
        if choice.label is None and label in table.names:
            part.label = label
        if asked is None and take in table.names:
            part.take = take
    if choice.label is None and part.label is None:
        called = [column for name in _CLASS_COLUMNS for column in table.called(name)]
        part.label = next((c for c in called if c != part.take and c not in part.inputs), None)
    for column in part.inputs:
        if [*part.inputs, part.take, part.label].count(column) > 1:
            raise CommandError(f"{table.path}: {table.describe(column)} is chosen twice")
    part.table = _filled_down(table, [c for c in (part.take, part.label) if c is not None])
    return part


def _channel(table: Table, name: str) -> int:
    channels = {str(column - 1): column for column in table.names if column >= table.uncounted}
    if name not in channels:
        raise CommandError(f"{table.path} has no channel {name!r}: they are 1 to {len(channels)}")
    return channels[name]


def _filled_down(table: Table, columns: list[int]) -> Table:
    """A spreadsheet often names a take only on its first row."""
    gappy = [column for column in columns if not all(table.cells(column))]
    if not gappy:
        return table
    rows: list[Row] = []
    above = dict.fromkeys(gappy, "")
    for row in table.rows:
        cells = row.cells + [""] * (max(gappy) + 1 - len(row.cells))
        for column in gappy:
            # A new take does not inherit the class of the one before.
            starts = column != columns[0] and row.cell(columns[0]) not in (
                "",
                *_last(rows, columns[0]),
            )
            above[column] = cells[column] = cells[column] or ("" if starts else above[column])
            if not cells[column]:
                raise table.error(row, column, "the cell is empty")
        rows.append(Row(row.line, cells))
    return replace(table, rows=rows)


def _last(rows: list[Row], column: int) -> list[str]:
    return [row.cell(column) for row in rows[-1:]]


def _labels(
    parts: list[_Part], paths: Sequence[Path], choice: Choice, model: Signature | None
) -> list[Sequence[str]]:
    """Each row's, for each table."""
    columns = [(part.table, part.label) for part in parts if part.label is not None]
    if len(columns) == len(parts):
        labels = iter(read_labels(columns, model.outputs if model else ()))
        return [[next(labels) for _ in part.table.rows] for part in parts]
    if columns:
        bare = next(part.table.path for part in parts if part.label is None)
        raise CommandError(f"{columns[0][0].path} has a column of classes, and {bare} has none")
    if not model and len(paths) == 1 and choice.label is None:
        names = parts[0].table.names.values()
        which = f" ({listed(names)})" if any(names) else ""
        raise CommandError(f"say which column of {paths[0]}{which} has the classes, with --label")
    classes = [class_of(path, model) for path in paths] if model else file_classes(paths)
    return [[name] * len(part.table.rows) for name, part in zip(classes, parts, strict=True)]


def _group(part: _Part, notes: list[str]) -> list[list[int]]:
    """The rows of each take. Takes may be numbered afresh for each class."""
    table = part.table
    classes = [""] * len(table.rows) if part.label is None else table.cells(part.label)
    if part.take is not None:
        names: Sequence[str] = table.cells(part.take)
    elif found := bookkeeping.recordings(
        [table], ([c] for c in table.names if c != part.label and c not in part.inputs)
    ):
        notes.append(f"{table.path}: the takes go by {found[0]}")
        names = found[1]
    elif len(set(classes)) > 1:
        raise CommandError(
            f"{table.path} has several classes, so say which column names the take, with --take"
        )
    else:
        return [list(range(len(table.rows)))]
    keys = [(_plain(name), _plain(label)) for name, label in zip(names, classes, strict=True)]
    runs = [list(rows) for _, rows in groupby(range(len(keys)), keys.__getitem__)]
    if median(map(len, runs)) > 1:
        return runs
    woven: dict[tuple[str, str], list[int]] = {}  # as when the rows have been sorted by frame
    for row, key in enumerate(keys):
        woven.setdefault(key, []).append(row)
    return list(woven.values())


def _plain(cell: str) -> str:
    return unicodedata.normalize("NFC", cell).removesuffix(".0")


def _choose_inputs(
    parts: list[_Part],
    groups: list[list[list[int]]],
    choice: Choice,
    model: Signature | None,
    notes: list[str],
) -> None:
    longest = max(parts, key=lambda part: len(part.table.rows))
    names = model.inputs if model and model.is_named and choice.inputs is None else ()
    if not (longest.inputs or names and longest.table.has_header):
        table, apart = longest.table, (longest.take, longest.label)
        others = [c for c in table.names if c not in apart and any(table.cells(c))]
        left_out = {} if table.take is not None else unusable(table, others)
        free = [column for column in others if column not in left_out]
        clocks = [c for c in free if table.take is None and _is_a_clock(parts, groups, c)]
        if len(clocks) < len(free) and not (model and len(free) == len(model.inputs)):
            left_out |= dict.fromkeys(clocks, "it climbs steadily, like a counter or a clock")
            free = [column for column in free if column not in clocks]
        longest.inputs = take(table, free, "inputs", choice.inputs, left_out)
        if left_out:
            notes.append(f"{table.path}: leaving out {spell_left_out(table, left_out)}")
    names = names or tuple(longest.name(column) for column in longest.inputs)
    for part in parts:
        table = part.table
        if part.inputs:
            pass
        elif table.has_header and all(names):
            part.inputs = [table.find(name) for name in names]
        elif table.names.keys() == longest.table.names.keys():
            part.inputs = longest.inputs
        else:
            raise CommandError(f"{table.path} has not the same columns as {longest.table.path}")
        if model and len(part.inputs) != len(model.inputs):
            raise CommandError(
                f"the model takes {model.describe_inputs()}, and {table.path} has "
                f"{counted(len(part.inputs), 'channel')}: choose among them with --inputs"
            )


def _is_a_clock(parts: list[_Part], groups: list[list[list[int]]], column: int) -> bool:
    """One gesture may climb steadily, but not every take of them all."""
    for part, takes in zip(parts, groups, strict=True):
        if fold(part.table.names.get(column, "x")) in ("x", "y", "z"):
            return False
        values = part.table.doubles([column])[:, 0]
        is_named = bookkeeping.is_named_as_a_clock(part.table, column)
        for steps in (np.diff(values[rows]) for rows in takes if rows[1:]):
            if is_named and steps.min() >= 0 and steps.max() > 0:
                continue
            if len(steps) < _FRAMES_TO_TRUST_A_CLOCK or steps.min() <= 0:
                return False
            if np.mean(abs(steps - np.median(steps)) < np.median(steps) / 2) < 0.75:
                return False
    return True
