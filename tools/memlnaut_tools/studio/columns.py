"""Shows the page a file's columns, and takes back the part that each is to play."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats import tunes
from memlnaut_tools.formats.columns import FILE_LABEL, Choice, choose, unusable
from memlnaut_tools.formats.files import read_file
from memlnaut_tools.formats.sources import read_source
from memlnaut_tools.formats.table import Table, fold

Role = Literal["input", "output", "label", "take", "ignore"]

_MOST_SHOWN = 300
_SAMPLES = 3


def describe(paths: Sequence[Path], sheet: str | None) -> dict[str, Any]:
    """Its "columns" are empty where the format leaves nothing to choose."""
    table = _table(paths, sheet)
    found: dict[str, Any] = {"names": [path.name for path in paths], "columns": []}
    if table is None:
        return found
    if len(table.names) > _MOST_SHOWN:
        raise CommandError(
            f"{table.path} has {len(table.names)} columns, and the studio shows {_MOST_SHOWN}. "
            "`memlnaut train` takes more."
        )
    roles = _likely_roles(table, len(paths) > 1)
    columns = [
        {
            "name": name or f"column {column + 1}",
            "samples": [row.cell(column)[:20] for row in table.rows[:_SAMPLES]],
            "role": roles.get(column, "ignore"),
        }
        for column, name in table.names.items()
    ]
    return found | {"rows": len(table.rows), "columns": columns}


def choice_of(
    paths: Sequence[Path], sheet: str | None, roles: Sequence[Role]
) -> tuple[Choice, str | None]:
    """As the command's options would give it, and the column of takes."""
    table = _table(paths, sheet) if roles else None
    if table is None:
        return Choice(sheet=sheet), None
    if len(roles) != len(table.names):
        raise CommandError("The columns have changed: drop the file again.")
    inputs, outputs, labels, takes = (
        [_handle(table, c) for c, given in zip(table.names, roles, strict=True) if given == role]
        for role in ("input", "output", "label", "take")
    )
    if not inputs:
        raise CommandError("Choose at least one input.")
    if len(labels) > 1 or len(takes) > 1:
        raise CommandError("Only one column can be the label, and one the take.")
    if labels and outputs:
        raise CommandError("A model learns outputs or a label: choose one or the other.")
    if not (labels or outputs):
        if len(paths) == 1:
            raise CommandError("Choose the outputs, or a label.")
        labels = [FILE_LABEL]
    choice = Choice(_listed(inputs), _listed(outputs), labels[0] if labels else None, sheet)
    return choice, takes[0] if takes else None


def _table(paths: Sequence[Path], sheet: str | None) -> Table | None:
    if tunes.is_midi(read_file(paths[0])):
        return None
    source = read_source(paths[0], (), sheet)
    return source if isinstance(source, Table) and source.take is None else None


def _likely_roles(table: Table, is_one_of_several: bool) -> dict[int, Role]:
    """What the file says of itself. Failing that, a guess that the page shows to be changed."""
    roles: dict[int, Role] = {c: "take" for c in table.called("take")[:1]}
    named = [c for c, name in table.names.items() if fold(name) in ("label", "class")]
    words = [c for c in table.names if c not in roles and table.text_in(c) == "words"]
    repeating = [c for c in words if 1 < len(set(table.cells(c))) <= len(table.rows) / 2]
    label = next((_handle(table, c) for c in named or repeating[-1:]), None)
    numbers = len(table.names) - len(unusable(table, list(table.names)))
    for choice in Choice(), Choice(label=label), Choice(inputs=str(min(2, numbers - 1))):
        try:
            found = choose(table, choice, is_one_of_several)
        except CommandError:
            continue
        chosen: dict[int, Role] = dict.fromkeys(found.inputs, "input")
        chosen |= dict.fromkeys(found.targets, "output" if found.label is None else "label")
        return chosen if found.outputs else chosen | roles
    return roles


def _handle(table: Table, column: int) -> str:
    """Its name, if that finds it, or else its number."""
    name = table.names[column]
    return name if name and table.called(name) == [column] else str(column + 1)


def _listed(handles: list[str]) -> str | None:
    """The comma at the end keeps a lone number from being taken for a count."""
    csv.writer(text := io.StringIO(), lineterminator="").writerow([*handles, ""])
    return text.getvalue() if handles else None
