"""Which of a table's columns are inputs, outputs and labels."""

import csv
import re
from dataclasses import dataclass, field

from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.bookkeeping import Kind, is_ramp, is_sweep, kind_of
from memlnaut_tools.formats.table import Table, fold, listed
from memlnaut_tools.wording import counted

FILE_LABEL = "file"  # For --label: the class of each file is its name.

_COUNT = re.compile(r"\s*[-+]?[0-9]{1,9}\s*")
_LIKELY = Kind.LIKELY_TIME.value, Kind.LIKELY_COUNTER.value
_ROWS_TO_DOUBT_AN_OUTPUT = 10


@dataclass(frozen=True)
class Choice:
    """The command's options. `inputs` and `outputs` are each a count, or a list of columns."""

    inputs: str | None = None
    outputs: str | None = None
    label: str | None = None
    sheet: str | None = None
    keep_bookkeeping: bool = False

    def __post_init__(self) -> None:
        if self.label is not None and self.outputs is not None:
            raise CommandError(
                "--label is for a classifier, which has no --outputs: give only one"
            )

    @property
    def asked(self) -> list[str]:
        label = [self.label.strip()] if self.label and self.label != FILE_LABEL else []
        return [*named(self.inputs), *named(self.outputs), *label]

    def label_column(self, table: Table) -> int | None:
        if self.label is None or self.label == FILE_LABEL and not table.called(FILE_LABEL):
            return None
        return table.find(self.label.strip())


@dataclass(frozen=True)
class Columns:
    """With neither outputs nor a label, the file's name is the class."""

    inputs: list[int]
    outputs: list[int] = field(default_factory=list)
    label: int | None = None
    left_out: dict[int, str] = field(default_factory=dict)  # with the reason

    @property
    def targets(self) -> list[int]:
        return self.outputs if self.label is None else [self.label]

    @property
    def used(self) -> list[int]:
        return self.inputs + self.targets


def named(option: str | None) -> list[str]:
    """The columns that an option lists. A count lists none."""
    if not option or _COUNT.fullmatch(option):
        return []
    rows = csv.reader(option.splitlines(keepends=True), skipinitialspace=True)
    return [name.strip() for row in rows for name in row if name.strip()]


def unusable(table: Table, columns: list[int], keep_bookkeeping: bool = False) -> dict[int, str]:
    """Those of `columns` that are no measurement, each with the reason."""
    reasons = {}
    for column in columns:
        if text := table.text_in(column):
            reasons[column] = f"{text}, not numbers"
        elif not keep_bookkeeping and (kind := kind_of(table, column)):
            reasons[column] = kind.value
    return reasons


def spell_left_out(table: Table, reasons: dict[int, str]) -> str:
    return "; ".join(f"{table.describe(c)}: {reasons[c]}" for c in sorted(reasons))


def choose(table: Table, choice: Choice, is_one_of_several: bool) -> Columns:
    inputs, outputs = ([table.find(n) for n in named(o)] for o in (choice.inputs, choice.outputs))
    label = choice.label_column(table)
    taken = [*inputs, *outputs, *([] if label is None else [label])]
    for column in taken:
        if taken.count(column) > 1:
            raise CommandError(f"{table.path}: {table.describe(column)} is chosen twice")
    targets = [column for column in table.targets if column not in taken]
    others = [c for c in table.names if c not in taken and c not in table.targets]
    left_out = unusable(table, others, choice.keep_bookkeeping)
    free = [column for column in others if column not in left_out]

    def drop_empty() -> None:
        for column in [column for column in free if not any(table.cells(column))]:
            left_out[column] = "it is empty"
            free.remove(column)

    open_ended = choice.label is None and choice.outputs is None
    by_file = open_ended and is_one_of_several and not table.targets
    if choice.inputs is None:
        if table.hides_outputs or not (choice.label is not None or table.targets or by_file):
            names = f" ({listed(table.names[c] for c in free)})" if table.has_header else ""
            raise CommandError(
                f"say which of the {len(free)} columns of {table.path}{names} are inputs: "
                "a count such as --inputs 2, or names such as --inputs x,y"
            )
        drop_empty()  # Under a count, that would move an output into an input's place.
        has_classes = by_file or choice.label is not None or {*targets} & {*table.categories}
        if has_classes and not choice.keep_bookkeeping:
            ramps = [column for column in free if is_ramp(table, column)]
            if len(ramps) < len(free):
                left_out |= dict.fromkeys(ramps, "it climbs steadily, like a counter or a clock")
                free = [column for column in free if column not in ramps]
    elif open_ended and not by_file and not targets and _COUNT.fullmatch(choice.inputs):
        if len(free) <= int(choice.inputs):  # As in "t,level": the count can mean nothing else.
            free = sorted(free + [c for c, reason in left_out.items() if reason in _LIKELY])
            left_out = {c: reason for c, reason in left_out.items() if c not in free}
    was_named = bool(inputs) and (bool(outputs) or choice.label is not None)
    inputs = inputs or take(table, free, "inputs", choice.inputs, left_out)
    if choice.label is not None or outputs:
        return Columns(inputs, outputs, label, {} if was_named else left_out)
    drop_empty()
    if by_file and not free:
        _check_for_a_label(table)
        return Columns(inputs, left_out=left_out)

    free = targets or sorted(free + _take_back(table, inputs, left_out))
    classes = [column for column in free if column in table.categories]
    if open_ended and len(free) == len(classes) == 1:
        return Columns(inputs, [], classes[0], left_out)
    if classes and len(classes) == len(free):
        raise CommandError(
            f"{table.path} has classes in {listed(table.names[c] for c in classes)}: "
            "choose one with --label"
        )
    left_out |= dict.fromkeys(classes, "classes, which --label would learn")
    free = [column for column in free if column not in classes]
    return Columns(inputs, take(table, free, "outputs", choice.outputs, left_out), None, left_out)


def take(
    table: Table, free: list[int], role: str, option: str | None, left_out: dict[int, str]
) -> list[int]:
    """Remove from `free` as many columns as `option` counts, or all of them."""
    if option is not None and not (_COUNT.fullmatch(option) and int(option) > 0):
        raise CommandError(f"--{role} takes a count from 1 or column names, not {option!r}")
    count = len(free) if option is None else int(option)
    if not 0 < count <= len(free):
        wanted = counted(count, role[:-1]) if count else f"the {role}"
        why = f" Left out unless named: {spell_left_out(table, left_out)}." if left_out else ""
        raise CommandError(
            f"{table.path} has {counted(len(table.names), 'column')}, and {len(free)} of numbers "
            f"left for {wanted}.{why} Choose them with --inputs and --outputs, or classes with "
            "--label"
        )
    return [free.pop(0) for _ in range(count)]


def _take_back(table: Table, inputs: list[int], left_out: dict[int, str]) -> list[int]:
    """After the inputs, a "time" that rises over a few rows or along a sweep is a parameter."""
    doubtful = [c for c, reason in left_out.items() if reason in _LIKELY and c > max(inputs)]
    if doubtful and len(table.rows) >= _ROWS_TO_DOUBT_AN_OUTPUT:
        if not any(is_sweep(table, column) for column in inputs):
            return []
    for column in doubtful:
        del left_out[column]
    return doubtful


def _check_for_a_label(table: Table) -> None:
    for column, name in table.names.items():
        repeats = 1 < len(set(table.cells(column))) <= len(table.rows) / 2
        if fold(name) in ("label", "class") or repeats and table.text_in(column) == "words":
            raise CommandError(
                f"are the classes in {table.describe(column)} of {table.path}, or in the "
                f"files' names? Give --label {column + 1} or --label {FILE_LABEL}"
            )
