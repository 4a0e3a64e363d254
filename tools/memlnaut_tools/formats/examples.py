"""Training examples, from a table or from a pair of FluCoMa files."""

import csv
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import click
import numpy as np

from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats import flucoma
from memlnaut_tools.formats.files import as_text, read_file
from memlnaut_tools.formats.numbers import is_number
from memlnaut_tools.formats.table import Table, fold, parse_table
from memlnaut_tools.paths import LIB
from memlnaut_tools.wording import counted

EXAMPLES = LIB.parent / "examples"

_COUNT = re.compile(r"\s*[-+]?[0-9]{1,9}\s*")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")


@dataclass(frozen=True, eq=False)
class Examples:
    """Finite float32 rows in the file's own units. With labels there are no outputs."""

    inputs: np.ndarray
    outputs: np.ndarray
    input_names: tuple[str, ...]
    output_names: tuple[str, ...]
    labels: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.inputs)

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(sorted(set(self.labels)))


def read_examples(
    path: Path,
    targets: Path | None = None,
    *,
    inputs: str | None = None,
    outputs: str | None = None,
    label: str | None = None,
) -> Examples:
    """`inputs` and `outputs` are each a count, or column names with commas between."""
    text = as_text(path, read_file(path))
    if re.match(r'\s*\{\s*["}]', text):
        if label is not None:
            raise CommandError(f"{path} has no label column: give a FluCoMa LabelSet after it")
        return _from_flucoma(path, text, targets, inputs, outputs)
    if targets is not None:
        raise CommandError(
            f"{path} is not a FluCoMa DataSet, so it takes no second file: "
            "a table holds its inputs and outputs side by side"
        )
    if label is not None and outputs is not None:
        raise CommandError("--label trains a classifier, which has no --outputs: give only one")
    asked = [*_listed(inputs), *_listed(outputs), *([label.strip()] if label else [])]
    table = parse_table(path, text, [name for name in asked if not is_number(name)])
    return _from_table(table, inputs, outputs, label)


def numbered(prefix: str, count: int) -> tuple[str, ...]:
    return tuple(f"{prefix}{number}" for number in range(1, count + 1))


def take_columns(
    table: Table, inputs: Sequence[int], outputs: Sequence[int], labels: tuple[str, ...] = ()
) -> Examples:
    def names(columns: Sequence[int], prefix: str) -> tuple[str, ...]:
        defaults = numbered(prefix, len(columns))
        return tuple(table.names[c] or name for c, name in zip(columns, defaults, strict=True))

    left, right = np.hsplit(table.numbers([*inputs, *outputs]), [len(inputs)])
    return Examples(left.copy(), right.copy(), names(inputs, "x"), names(outputs, "y"), labels)


def _listed(option: str | None) -> list[str]:
    if not option or _COUNT.fullmatch(option):
        return []
    rows = csv.reader(option.splitlines(keepends=True), skipinitialspace=True)
    return [name.strip() for row in rows for name in row if name.strip()]


def _from_table(
    table: Table, inputs: str | None, outputs: str | None, label: str | None
) -> Examples:
    if inputs is None and label is None:
        raise CommandError(
            f"say which of the {len(table.names)} columns of {table.path} are inputs: "
            "a count such as --inputs 2, or names such as --inputs x,y"
        )
    by_name = [[table.find(name) for name in _listed(option)] for option in (inputs, outputs)]
    label_columns = [] if label is None else [table.find(label.strip())]
    taken = [*by_name[0], *by_name[1], *label_columns]
    for column in taken:
        if taken.count(column) > 1:
            raise CommandError(f"{table.path}: {table.describe(column)} is chosen twice")

    unnamed = [column for column in table.names if column not in taken]
    notes = [column for column in unnamed if table.holds_words(column)]
    free = [column for column in unnamed if column not in notes]
    if notes and not (by_name[0] and (by_name[1] or label_columns)):
        listed = ", ".join(table.describe(column) for column in notes)
        click.echo(f"{table.path}: leaving out {listed}: words, not numbers", err=True)
    input_columns = by_name[0] or _take(table, free, "inputs", inputs)
    if label_columns:
        return take_columns(table, input_columns, [], _labels(table, label_columns[0]))
    return take_columns(table, input_columns, by_name[1] or _take(table, free, "outputs", outputs))


def _take(table: Table, free: list[int], role: str, option: str | None) -> list[int]:
    """Remove from `free` as many columns as `option` counts, or all of them."""
    if option is not None and not (_COUNT.fullmatch(option) and int(option) > 0):
        raise CommandError(f"--{role} takes a count from 1 or column names, not {option!r}")
    count = len(free) if option is None else int(option)
    if not 0 < count <= len(free):
        wanted = counted(count, role[:-1]) if count else f"the {role}"
        raise CommandError(
            f"{table.path} has {counted(len(table.names), 'column')}, and {len(free)} of numbers "
            f"left for {wanted}. Choose them with --inputs and --outputs, or classes with --label"
        )
    return [free.pop(0) for _ in range(count)]


def _labels(table: Table, column: int) -> tuple[str, ...]:
    labels = tuple(unicodedata.normalize("NFC", row.cell(column)) for row in table.rows)
    spellings: dict[str, str] = {}
    for label, row in dict(zip(reversed(labels), reversed(table.rows), strict=True)).items():
        if not label:
            raise table.error(row, column, "the label is empty")
        if _CONTROL.search(label):
            raise table.error(row, column, f"the label {label!r} holds a control character")
        # Case matters in chord names, such as AM and Am or CM7 and Cm7, but not in words.
        word = fold(label).rstrip(".")
        if re.search(r"[^\W\d]{3}", word) and spellings.setdefault(word, label) != label:
            problem = f"are {label!r} and {spellings[word]!r} one class? Spell them alike or apart"
            raise table.error(row, column, problem)
    return labels


def _from_flucoma(
    path: Path, text: str, targets: Path | None, inputs: str | None, outputs: str | None
) -> Examples:
    points = flucoma.parse_points(path, text)
    if targets is None:
        raise CommandError(
            f"{path} is a FluCoMa DataSet, which holds only the inputs: "
            "give the file of outputs after it"
        )
    answers = flucoma.parse_points(targets, as_text(targets, read_file(targets)))
    ids = flucoma.shared_ids(points, answers)
    left = points.numbers(ids)
    labels = answers.labels(ids)
    right = np.empty((len(ids), 0), np.float32) if labels else answers.numbers(ids)
    for role, option, file, values in (
        ("inputs", inputs, path, left),
        ("outputs", outputs, targets, right),
    ):
        if option is not None and option.strip() != str(values.shape[1]):
            raise CommandError(
                f"{file} has {counted(values.shape[1], role[:-1])}, not {option}: "
                f"leave out --{role}"
            )
    return Examples(
        left, right, numbered("x", left.shape[1]), numbered("y", right.shape[1]), labels
    )
