"""FluCoMa's JSON, and its DataSet and LabelSet files."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.numbers import FLOAT32_MAX


def parse_json(path: Path, text: str) -> Any:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        entries = dict(pairs)
        if len(entries) < len(pairs):
            ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
            raise CommandError(f"{path}: {key!r} appears twice")
        return entries

    try:
        return json.loads(text, object_pairs_hook=unique, parse_int=float)
    except json.JSONDecodeError as error:
        raise CommandError(
            f"{path}, line {error.lineno}, column {error.colno}: not valid JSON: {error.msg}"
        ) from error
    except RecursionError as error:
        raise CommandError(f"{path}: its JSON is nested too deeply") from error


def check_numbers(place: str, values: Any, count: int) -> list[float]:
    """`values`, if it is a list of `count` numbers that the board can hold."""
    if not isinstance(values, list) or len(values) != count:
        found = len(values) if isinstance(values, list) else "no list"
        raise CommandError(f"{place}: expected a list of {count} numbers, found {found}")
    for column, value in enumerate(values, 1):
        if not isinstance(value, float) or not abs(value) <= FLOAT32_MAX:
            shown = json.dumps(value)[:40]
            raise CommandError(f"{place}, column {column}: {shown} is not a finite 32-bit number")
    return values


def check_size(place: str, entries: dict[str, Any], key: str) -> int:
    size = entries.get(key)
    if not isinstance(size, float) or not size.is_integer() or size < 1:
        raise CommandError(f'{place}: "{key}" must be a whole number from 1')
    return int(size)


@dataclass(frozen=True)
class Points:
    path: Path
    width: int
    by_id: dict[str, Any]

    def numbers(self, ids: list[str]) -> np.ndarray:
        rows = [check_numbers(f"{self.path}, point {i!r}", self.by_id[i], self.width) for i in ids]
        return np.array(rows, np.float32)

    def labels(self, ids: list[str]) -> tuple[str, ...]:
        """The labels of a LabelSet, or nothing for a DataSet."""
        rows = [self.by_id[id_] for id_ in ids]
        if all(isinstance(row, list) and [type(cell) for cell in row] == [str] for row in rows):
            return tuple(label for (label,) in rows)
        return ()


def parse_points(path: Path, document: Any) -> Points:
    if not isinstance(document, dict) or not isinstance(document.get("data"), dict):
        raise CommandError(
            f'{path} is not a FluCoMa DataSet, which has "cols" and "data", nor a list of '
            "records such as ml5's"
        )
    if not document["data"]:
        raise CommandError(f"{path} has no points")
    return Points(path, check_size(str(path), document, "cols"), document["data"])


def shared_ids(inputs: Points, outputs: Points) -> list[str]:
    """The ids of both files, in an order that does not depend on either's."""
    for has, lacks in ((inputs, outputs), (outputs, inputs)):
        for id_ in has.by_id:
            if id_ not in lacks.by_id:
                raise CommandError(f"point {id_!r} is in {has.path} but not in {lacks.path}")
    return sorted(inputs.by_id, key=lambda i: (re.sub(r"\d+", lambda n: n[0].zfill(20), i), i))
