"""Training examples, from tables or from a pair of FluCoMa files."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats import bookkeeping, flucoma
from memlnaut_tools.formats.columns import Choice, Columns, choose, spell_left_out
from memlnaut_tools.formats.labels import file_classes, read_labels
from memlnaut_tools.formats.sources import read_source
from memlnaut_tools.formats.table import MOST_CELLS, MOST_ROWS, Row, Table, fold, listed, too_big
from memlnaut_tools.paths import LIB
from memlnaut_tools.wording import counted

EXAMPLES = LIB.parent / "examples"

_FILES_THAT_ARE_RECORDINGS = 3
_LARGEST_RAM = 520 * 1024  # an RP2350's


@dataclass(frozen=True, eq=False)
class Examples:
    """Finite float32 rows in the file's own units. With labels there are no outputs."""

    inputs: np.ndarray
    outputs: np.ndarray
    input_names: tuple[str, ...]
    output_names: tuple[str, ...]
    labels: tuple[str, ...] = ()
    label_name: str = ""
    recordings: tuple[str, ...] = ()  # Each row's, where something groups them,
    recorded_by: str = ""  # and what that is.
    positions: tuple[int, ...] = ()  # The table's width, then the columns in use.
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.inputs)

    @cached_property
    def classes(self) -> tuple[str, ...]:
        return tuple(sorted(set(self.labels)))


def read_examples(*paths: Path, **options: Any) -> Examples:
    """The options are those of a Choice."""
    choice = Choice(**options)
    sources = read_sources(paths, choice.asked, choice.sheet)
    if isinstance(sources[0], flucoma.Points):
        _check_size(len(sources[0].by_id), sources[0].width + 1, "columns")
        return _within_reach(from_flucoma(sources, choice))
    tables = [source for source in sources if isinstance(source, Table)]
    # Columns are judged by their values, of which the longest table has most.
    model = max(tables, key=lambda table: len(table.rows))
    columns = choose(model, choice, len(tables) > 1)
    places = [_same_columns(model, columns, table) for table in tables]
    chosen = [_moved(columns, place) for place in places]
    tables = [table.complete_in(each.used) for table, each in zip(tables, chosen, strict=True)]
    classes = [] if columns.targets else file_classes(paths)
    # The numbers take longest to read, so this comes first. A classifier has two outputs or more.
    count = sum(len(table.rows) for table in tables)
    _check_size(count, len(columns.inputs) + (len(columns.outputs) or 2), "columns")
    examples = _within_reach(join(tables, chosen, classes))

    notes = []
    if columns.left_out:
        notes.append(f"{model.path}: leaving out {spell_left_out(model, columns.left_out)}")
    if classes:
        notes.append(f"The files' names give the classes: {listed(examples.classes)}")
    elif columns.label is not None and choice.label is None:
        notes.append(f"{model.path}: the classes are in {model.describe(columns.label)}")
    spare = [c for c in model.names if c not in columns.used and all(c in p for p in places)]
    found = bookkeeping.recordings(tables, ([place[c] for place in places] for c in spare))
    if not found and len(tables) >= _FILES_THAT_ARE_RECORDINGS:
        found = "file", tuple(str(n) for n, table in enumerate(tables) for _ in table.rows)
    recorded_by, recordings = found or ("", ())
    return replace(
        examples,
        recordings=recordings,
        recorded_by=recorded_by,
        positions=(max(model.names) + 1, *columns.used),
        notes=(*examples.notes, *notes),
    )


def _within_reach(examples: Examples) -> Examples:
    inputs, classes = len(examples.input_names), len(examples.classes)
    width = inputs + len(examples.output_names) + classes
    _check_size(len(examples), width, "classes" if classes > inputs else "columns")
    return examples


def _check_size(count: int, width: int, widest: str) -> None:
    """Refuses at once what no board could nearly hold. The board itself judges the rest."""
    if 4 * count * width > 2 * _LARGEST_RAM:
        raise CommandError(
            f"{count} examples are too many for the board: fewer than "
            f"{_LARGEST_RAM // (4 * width)} would fit on any. Use fewer rows or {widest}."
        )


def read_sources(
    paths: Sequence[Path], asked: Sequence[str], sheet: str | None, of_takes: bool = False
) -> list[Table | flucoma.Points]:
    """All tables, or all FluCoMa's."""
    sources: list[Table | flucoma.Points] = []
    seen, rows, cells = set(), 0, 0
    for path in paths:
        if os.path.realpath(path) in seen:
            raise CommandError(f"{path} is given twice")
        seen.add(os.path.realpath(path))
        sources.append(source := read_source(path, asked, sheet))
        if type(source) is not type(sources[0]):
            raise CommandError(
                f"only one of {paths[0]} and {path} is FluCoMa's, so they cannot be joined"
            )
        if isinstance(source, Table):
            if source.take is not None and not of_takes:
                raise CommandError(f"{path} holds takes, which only a conv or gru model is for")
            rows, cells = rows + len(source.rows), cells + len(source.rows) * len(source.names)
            if rows > MOST_ROWS or cells > MOST_CELLS:
                raise too_big(f"{path}, with the files before it," if sources[1:] else path)
    return sources


def numbered(prefix: str, count: int) -> tuple[str, ...]:
    return tuple(f"{prefix}{number}" for number in range(1, count + 1))


def join(
    tables: list[Table],
    chosen: list[Columns],
    file_labels: Sequence[str] = (),
    known_classes: Sequence[str] = (),
) -> Examples:
    """The chosen columns of each table, under the names of the first that has any."""
    pairs = list(zip(tables, chosen, strict=True))
    table, columns = next((pair for pair in pairs if pair[0].has_header), pairs[0])

    def names(columns: Sequence[int], prefix: str) -> tuple[str, ...]:
        defaults = numbered(prefix, len(columns))
        return tuple(table.names[c] or name for c, name in zip(columns, defaults, strict=True))

    values = np.vstack([table.numbers(each.inputs + each.outputs) for table, each in pairs])
    left, right = np.hsplit(values, [len(columns.inputs)])
    if file_labels:
        labels = tuple(name for name, t in zip(file_labels, tables, strict=True) for _ in t.rows)
    else:
        labelled = ((table, each.label) for table, each in pairs if each.label is not None)
        labels = read_labels(labelled, known_classes)
    return Examples(
        left.copy(),
        right.copy(),
        names(columns.inputs, "x"),
        names(columns.outputs, "y"),
        labels,
        "" if columns.label is None else table.names[columns.label],
        notes=tuple(note for table in tables for note in table.notes),
    )


def _same_columns(model: Table, columns: Columns, table: Table) -> dict[int, int]:
    """Where `table` has each column of `model`: under the same name, or else in the same place."""
    ours, theirs = ([fold(name) for name in each.names.values()] for each in (model, table))
    if ours == theirs or len(ours) == len(theirs) and not (any(ours) and any(theirs)):
        return dict(zip(model.names, table.names, strict=True))
    places = {
        column: found[0]
        for column, name in model.names.items()
        if name and len(found := table.called(name)) == 1
    }
    extra = [c for c in table.names if c not in places.values() and not table.text_in(c)]
    if extra or not places.keys() >= set(columns.used):
        first, second = (
            listed(each.names.values()) if each.has_header else counted(len(each.names), "column")
            for each in (model, table)
        )
        raise CommandError(
            f"files that are joined need the same columns, but {model.path} has {first}, "
            f"and {table.path} has {second}"
        )
    return places


def _moved(columns: Columns, places: dict[int, int]) -> Columns:
    inputs, outputs = ([places[c] for c in side] for side in (columns.inputs, columns.outputs))
    return Columns(inputs, outputs, None if columns.label is None else places[columns.label])


def from_flucoma(sources: list[Table | flucoma.Points], choice: Choice) -> Examples:
    points, *others = (source for source in sources if isinstance(source, flucoma.Points))
    if choice.label is not None:
        raise CommandError(f"{points.path} has no label column: give a FluCoMa LabelSet after it")
    if len(others) != 1:
        raise CommandError(
            f"{points.path} is a FluCoMa DataSet, which holds only the inputs: "
            "give the file of outputs after it, and no other"
        )
    (answers,) = others
    ids = flucoma.shared_ids(points, answers)
    left = points.numbers(ids)
    cells = [Row(number, [label.strip()]) for number, label in enumerate(answers.labels(ids), 1)]
    labels = read_labels([(Table(answers.path, {0: ""}, cells, row_word="point"), 0)])
    right = np.empty((len(ids), 0), np.float32) if labels else answers.numbers(ids)
    for role, option, file, values in (
        ("inputs", choice.inputs, points.path, left),
        ("outputs", choice.outputs, answers.path, right),
    ):
        if option is not None and option.strip() != str(values.shape[1]):
            raise CommandError(
                f"{file} has {counted(values.shape[1], role[:-1])}, not {option}: "
                f"leave out --{role}"
            )
    return Examples(
        left, right, numbered("x", left.shape[1]), numbered("y", right.shape[1]), labels
    )
