"""Examples for a model that exists: finds its columns in files that it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats import flucoma
from memlnaut_tools.formats.columns import Choice, Columns, named, take, unusable
from memlnaut_tools.formats.examples import Examples, from_flucoma, join, numbered, read_sources
from memlnaut_tools.formats.labels import names_in
from memlnaut_tools.formats.table import Table, fold, listed
from memlnaut_tools.wording import counted


@dataclass(frozen=True)
class Signature:
    """What a model takes and gives."""

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]  # or the classes
    has_classes: bool = False
    label_name: str = ""
    positions: tuple[int, ...] = ()  # as in the Examples that it was trained on
    take_name: str = ""
    takes_fewer: bool = False  # A C++ model pads the inputs that are not given.
    is_bounded: bool = False  # A mapper's values run from 0 to 1.

    @classmethod
    def of(
        cls, metadata: dict[str, Any], inputs: int, outputs: int, classes: Sequence[str] = ()
    ) -> "Signature":
        """Anyone may have written the metadata, so what does not fit is passed over."""

        def names(side: str, letter: str, count: int) -> tuple[str, ...]:
            given = metadata.get(side)
            fits = isinstance(given, list) and len(given) == count
            return tuple(map(str, metadata[side])) if fits else numbered(letter, count)

        record = metadata.get("training")
        record = record if isinstance(record, dict) else {}
        positions = record.get("positions")
        is_whole = isinstance(positions, list) and all(type(c) is int for c in positions)
        return cls(
            names("inputs", "x", inputs),
            tuple(classes) or names("outputs", "y", outputs),
            bool(classes),
            str(record.get("label", "")),
            tuple(record["positions"]) if is_whole else (),
            str(record.get("take", "")),
        )

    @property
    def is_named(self) -> bool:
        return self.inputs != numbered("x", len(self.inputs))

    def describe_inputs(self) -> str:
        names = f" ({listed(self.inputs)})" if self.is_named else ""
        return counted(len(self.inputs), "input") + names

    def takes(self, count: int) -> bool:
        return count == len(self.inputs) or self.takes_fewer and 0 < count < len(self.inputs)


def read_inputs(path: Path, model: Signature, choice: Choice) -> Examples:
    """A row for each of the file's, with no outputs."""
    (source,) = read_sources([path], choice.asked or _expected(model), choice.sheet)
    if isinstance(source, flucoma.Points):
        values = source.numbers(flucoma.shared_ids(source, source))
        examples = Examples(values, values[:, :0], numbered("x", source.width), ())
    else:
        columns = Columns(_match(source, model, choice, False).inputs)
        examples = _join([source], [columns], model)
    return _checked(path, examples, model, False)


def read_answers(paths: Sequence[Path], model: Signature, choice: Choice) -> Examples:
    """Inputs with the outputs or labels that the model should give for them."""
    if choice.outputs is not None if model.has_classes else choice.label is not None:
        wrong, right = ("outputs", "label") if model.has_classes else ("label", "outputs")
        raise CommandError(f"this model takes --{right}, not --{wrong}")
    sources = read_sources(paths, choice.asked or _expected(model), choice.sheet)
    if isinstance(sources[0], flucoma.Points):
        return _checked(paths[0], from_flucoma(sources, choice), model, True)
    tables = [source for source in sources if isinstance(source, Table)]
    chosen = [_match(table, model, choice, True) for table in tables]
    tables = [table.complete_in(each.used) for table, each in zip(tables, chosen, strict=True)]
    by_file = model.has_classes and any(columns.label is None for columns in chosen)
    labels = [class_of(path, model) for path in paths] if by_file else []
    return _checked(paths[0], _join(tables, chosen, model, labels), model, True)


def _expected(model: Signature) -> tuple[str, ...]:
    return model.inputs if model.is_named else ()


def _join(
    tables: list[Table], chosen: list[Columns], model: Signature, labels: Sequence[str] = ()
) -> Examples:
    for table, columns in zip(tables, chosen, strict=True):
        if len(columns.inputs) != len(chosen[0].inputs):
            raise CommandError(f"{table.path} has not as many inputs as {tables[0].path}")
        if model.is_bounded:
            values = table.numbers(columns.used)
            problem = "is outside a mapper's range, 0 to 1"
            table.require((values >= 0) & (values <= 1), columns.used, problem)
    return join(tables, chosen, labels, model.outputs if model.has_classes else ())


def _checked(path: Path, examples: Examples, model: Signature, with_answers: bool) -> Examples:
    inputs, outputs = examples.inputs.shape[1], examples.outputs.shape[1]
    if not model.takes(inputs):
        raise CommandError(f"the model takes {model.describe_inputs()}, and {path} has {inputs}")
    if with_answers and outputs != (0 if model.has_classes else len(model.outputs)):
        wanted = "a label" if model.has_classes else counted(len(model.outputs), "output")
        found = counted(outputs, "output") if outputs else "labels"
        raise CommandError(f"the model gives {wanted}, and {path} has {found}")
    if model.is_bounded and np.any((examples.inputs < 0) | (examples.inputs > 1)):
        raise CommandError(f"{path} has inputs outside a mapper's range, 0 to 1")
    return replace(examples, output_names=model.outputs[:outputs])


def _match(table: Table, model: Signature, choice: Choice, with_answers: bool) -> Columns:
    """By the options, then as in training, then by name, and last by order."""
    inputs, outputs = ([table.find(n) for n in named(o)] for o in (choice.inputs, choice.outputs))
    label, trained = choice.label_column(table), _as_in_training(table, model)
    if choice.inputs is None:
        inputs = trained[: len(model.inputs)] or _by_name(table, model.inputs)
    if not model.has_classes:
        if choice.outputs is None:
            outputs = trained[len(model.inputs) :] or _by_name(table, model.outputs)
    elif choice.label is None:
        label = _label_column(table, model, inputs, trained[len(model.inputs) :])

    rest = [c for c in table.names if c not in (*inputs, *outputs, label)]
    left_out = {} if inputs and (outputs or model.has_classes) else unusable(table, rest)
    free = [column for column in rest if column not in left_out]
    answers = 0 if outputs or model.has_classes else len(model.outputs)
    if not inputs and choice.inputs is not None:
        inputs = take(table, free, "inputs", choice.inputs, left_out)
    elif not inputs:
        if model.is_named and table.has_header:
            absent = next(name for name in model.inputs if len(table.called(name)) != 1)
            raise _lacks(table, absent, "input")
        inputs = [column for column in free if column not in table.targets]
        if not table.targets and answers and (with_answers or not model.takes(len(inputs))):
            inputs = inputs[:-answers]
        if not model.takes(len(inputs)):
            wanted = f" and gives {counted(answers, 'output')}" * bool(answers and with_answers)
            raise CommandError(
                f"the model takes {model.describe_inputs()}{wanted}, and {table.path} has "
                f"{counted(len(free), 'column')} of numbers: choose among them with --inputs"
            )
        free = [column for column in free if column not in inputs]
    if answers and with_answers:
        is_named = model.outputs != numbered("y", answers)
        if is_named and table.has_header and choice.outputs is None:
            absent = next(name for name in model.outputs if len(table.called(name)) != 1)
            raise _lacks(table, absent, "output")
        outputs = take(table, free, "outputs", choice.outputs, left_out)
    return Columns(inputs, outputs, label)


def _lacks(table: Table, name: str, role: str) -> CommandError:
    found = "two columns called" if table.called(name) else "no column"
    return CommandError(
        f"{table.path} has {found} {name!r}, which is an {role} of the model. It has "
        f"{listed(table.names.values())}: rename one, or choose with --{role}s"
    )


def _as_in_training(table: Table, model: Signature) -> list[int]:
    """The columns that the model was trained on, if nothing in the table's header is at odds."""
    width, *columns = model.positions or (0,)
    names = model.inputs + ((model.label_name,) if model.has_classes else model.outputs)
    if max(table.names) + 1 != width or not table.names.keys() >= set(columns):
        return []
    pairs = zip(columns, names, strict=False)
    return columns if all(fold(table.names[c]) in ("", fold(name)) for c, name in pairs) else []


def _by_name(table: Table, names: Sequence[str]) -> list[int]:
    found = [table.called(name) for name in names]
    return [each[0] for each in found] if all(len(each) == 1 for each in found) else []


def _label_column(
    table: Table, model: Signature, inputs: list[int], trained: list[int]
) -> int | None:
    """The one of that name or place, or else the last that has mostly the model's classes."""
    known = trained or model.label_name and table.called(model.label_name) or table.targets
    if known:
        return known[0]
    classes = set(model.outputs)
    for column in reversed([column for column in table.names if column not in inputs]):
        if 2 * sum(cell in classes for cell in table.cells(column)) > len(table.rows):
            # Numbered classes can look like an input, so one must be spare.
            if inputs or len(table.names) > len(model.inputs):
                return column
    return None


def class_of(path: Path, model: Signature) -> str:
    for name in names_in(path):
        if name in model.outputs:
            return name
    raise CommandError(
        f"{path} has no column of the model's classes ({listed(model.outputs)}), and is not "
        "named after one: choose the column with --label"
    )
