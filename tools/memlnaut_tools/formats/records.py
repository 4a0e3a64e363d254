"""Examples as JSON: ml5's data, Edge Impulse's samples, and any list of flat records."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.numbers import is_number
from memlnaut_tools.formats.table import Row, Table, gather, spell

_SIDES = {"xs": "x", "ys": "y"}  # ml5's inputs and outputs


def parse(path: Path, document: Any) -> Table | None:
    """None if the document is none of these."""
    if isinstance(document, dict):
        payload = document.get("payload")
        if isinstance(payload, dict) and "sensors" in payload:
            return _edge_impulse(path, payload)
        lists = [value for value in document.values() if isinstance(value, list)]
        document = document.get("data", lists[0] if len(lists) == 1 else None)
    if document == []:
        raise CommandError(f"{path} has no examples")
    if not isinstance(document, list) or not isinstance(document[0], dict):
        return None
    first = _fields(path, 1, document[0])
    fields = list(first)

    def rows() -> Iterator[Row]:
        for number, record in enumerate(document, 1):
            values = _fields(path, number, record)
            if values.keys() != first.keys():
                _, name = min(values.keys() ^ first.keys())
                raise CommandError(f"{path}: only one of records 1 and {number} has {name!r}")
            yield Row(number, [spell(values[field]) for field in fields])

    table_rows = gather(path, rows())
    targets = tuple(c for c, (side, _) in enumerate(fields) if side == "ys")
    # ml5 wants a class's name as a string, even where that is a number.
    values = list(first.values())
    categories = tuple(
        c
        for c in targets
        if isinstance(values[c], str) and (len(targets) == 1 or not is_number(values[c]))
    )
    names = {column: name for column, (_, name) in enumerate(fields)}
    return Table(
        path, names, table_rows, row_word="record", targets=targets, categories=categories
    )


def _fields(path: Path, number: int, record: Any) -> dict[tuple[str, str], Any]:
    """Each value, by its side, if it has one, and its name."""
    if not isinstance(record, dict):
        raise CommandError(f"{path}, record {number}: expected an object")
    if "xs" not in record and "ys" not in record:
        return {("", name): value for name, value in record.items()}
    fields = {}
    for side, letter in _SIDES.items():
        values = record.get(side)
        if isinstance(values, list):
            values = {str(index): value for index, value in enumerate(values)}
        if not isinstance(values, dict) or not values:
            raise CommandError(f'{path}, record {number}: it has no values under "{side}"')
        # ml5 numbers from 0 what the sketch did not name.
        if "0" in values and all(name.isdecimal() and len(name) < 9 for name in values):
            values = {f"{letter}{int(name) + 1}": values[name] for name in sorted(values, key=int)}
        for name, value in values.items():
            fields[side, name] = value
    return fields


def _edge_impulse(path: Path, payload: dict[str, Any]) -> Table:
    try:
        names = {column: spell(sensor["name"]) for column, sensor in enumerate(payload["sensors"])}
        samples = (row if isinstance(row, list) else [row] for row in payload["values"])
        rows = gather(path, (Row(n, list(map(spell, row))) for n, row in enumerate(samples, 1)))
    except (KeyError, TypeError):
        raise CommandError(f'{path}: Edge Impulse\'s "sensors" or "values" are damaged') from None
    if not rows:
        raise CommandError(f"{path} has no examples")
    for row in rows:
        if len(row.cells) != len(names):
            raise CommandError(f"{path}, record {row.line}: expected a value for each sensor")
    return Table(path, names, rows, row_word="record")
