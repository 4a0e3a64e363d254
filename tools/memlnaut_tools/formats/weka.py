"""Weka's ARFF, which Wekinator also saves."""

import re
from collections.abc import Iterator
from pathlib import Path

import arff

from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.delimited import lines_of
from memlnaut_tools.formats.table import Row, Table, fold, gather, spell

_START = re.compile(r"^[ \t]*@relation\b", re.IGNORECASE | re.MULTILINE)
_ATTRIBUTE = re.compile(r"""@attribute\s+('(?:\\.|[^'\\])*'|"[^"]*"|[^\s{]+)\s*(.*)""", re.I)
_SCALAR = re.compile(r"(numeric|real|integer|date|string)\b", re.IGNORECASE)
_MISSING = "?"
# Wekinator's own columns come first. The inputs follow, and then the outputs.
_WEKINATOR = ["id", "time", "training round"]


def recognises(text: str) -> bool:
    return "@" in text and bool(_START.search(text, 0, 200_000))


class _Lines:
    """Counts lines for the library, and has it leave each value as text. It knows no dates."""

    def __init__(self, path: Path, text: str) -> None:
        self.path, self.text, self.number = path, text, 0

    def __iter__(self) -> Iterator[str]:
        for self.number, line in enumerate(lines_of(self.text), 1):  # noqa: B020
            line = line.strip()
            if found := _ATTRIBUTE.match(line):
                name, kind = found.groups()
                if kind.lower().startswith("relational"):
                    raise self.error("Weka's relational attributes are not read")
                kind = "string" if _SCALAR.match(kind) else kind[: kind.rfind("}") + 1] or kind
                line = f"@attribute {name} {kind}"
            elif _START.match(line):
                line = "@relation examples"
            yield line

    def error(self, problem: str) -> CommandError:
        return CommandError(f"{self.path}, line {self.number}: {problem}")


def parse(path: Path, text: str) -> Table:
    lines = _Lines(path, text)
    try:
        document = arff.load(iter(lines), return_type=arff.DENSE_GEN)
        rows = gather(path, (Row(lines.number, _cells(values)) for values in document["data"]))
    except arff.BadDataFormat:
        raise lines.error("this row does not have one value for each attribute") from None
    except arff.BadNominalValue:
        raise lines.error("this row has a value that its attribute does not list") from None
    except arff.BadAttributeName:
        raise lines.error("two attributes have this name") from None
    except (arff.ArffException, ValueError, IndexError):
        raise lines.error("this is not valid ARFF, or the file is cut short") from None
    if not rows:
        raise CommandError(f"{path} has a header but no examples")
    names = [name.replace("\\'", "'") for name, _ in document["attributes"]]
    categories = tuple(
        c for c, (_, kind) in enumerate(document["attributes"]) if isinstance(kind, list)
    )
    is_wekinators = [fold(name) for name in names[:3]] == _WEKINATOR
    last = len(names) - 1  # Weka's class
    targets = _wekinator_outputs(names) if is_wekinators else (last,) * (last in categories)
    return Table(
        path,
        dict(enumerate(names)),
        rows,
        targets=targets,
        categories=categories,
        hides_outputs=is_wekinators and not targets,
        missing=_MISSING,
    )


def _cells(values: list[object]) -> list[str]:
    return [_MISSING if value is None else spell(value) for value in values]


def _wekinator_outputs(names: list[str]) -> tuple[int, ...]:
    """The file does not mark them, but either side may still have its default names."""
    columns = range(len(_WEKINATOR), len(names))
    inputs, outputs = (
        [c for c in columns if re.fullmatch(rf"{side}puts?[-_ ]?\d*", fold(names[c]))]
        for side in ("in", "out")
    )
    if inputs and outputs:
        return tuple(range(outputs[0], len(names))) if inputs[-1] + 1 == outputs[0] else ()
    if outputs and outputs == list(columns[-len(outputs) :]):
        return tuple(outputs)
    return (
        tuple(columns[len(inputs) :]) if inputs and inputs == list(columns[: len(inputs)]) else ()
    )
