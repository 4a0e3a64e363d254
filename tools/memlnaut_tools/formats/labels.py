"""The class of each example, from a column or from its file's name."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.table import Table, fold

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")
_DECIMAL = re.compile(r"[-+]?[0-9]{1,15}([.,][0-9]{1,15})?([eE][-+]?[0-9]{1,2})?")
_LEADING_ZERO = re.compile(r"[-+]?0[0-9]")
_TAKE_NUMBER = re.compile(r"(?<=[^\W\d_])[-_ ]*\(?\d+\)?$")


def read_labels(
    columns: Iterable[tuple[Table, int]], known: Sequence[str] = ()
) -> tuple[str, ...]:
    """One spelling for each class: that of `known`, a model's classes, where it has one."""
    labels: list[str] = []
    spellings: dict[object, list[str]] = {}
    for name in known:
        spellings.setdefault(_meaning(name), []).append(name)
    for table, column in columns:
        cells = [unicodedata.normalize("NFC", cell) for cell in table.cells(column)]
        labels += cells
        for label, row in dict(zip(reversed(cells), reversed(table.rows), strict=True)).items():
            if label in known:
                continue
            if not label:
                raise table.error(row, column, "the label is empty")
            if _CONTROL.search(label):
                raise table.error(row, column, f"the label {label!r} holds a control character")
            alike = spellings.setdefault(_meaning(label), [])
            if alike and alike[0] != label and not (_is_whole(label) and _is_whole(alike[0])):
                problem = f"are {label!r} and {alike[0]!r} one class? Spell them alike or apart"
                raise table.error(row, column, problem)
            alike.append(label)
    chosen = {
        label: label if label in known else min(alike, key=lambda s: (s not in known, len(s), s))
        for alike in spellings.values()
        for label in alike
    }
    return tuple(chosen[label] for label in labels)


def file_classes(paths: Sequence[Path]) -> list[str]:
    """A class for each file: wave.csv, wave.3f9c.csv, wave/1.csv, or wave1.csv with wave2.csv."""
    stems, unnumbered, folders = zip(*map(names_in, paths), strict=True)
    takes = Counter(unnumbered)
    if len(set(folders)) > 1 and (len(set(unnumbered)) < 2 or all(map(str.isdecimal, stems))):
        classes = folders
    else:
        classes = unnumbered if len(takes) > 1 and min(takes.values()) > 1 else stems
    spellings: dict[object, str] = {}
    for name in classes:
        if (other := spellings.setdefault(_meaning(name), name)) != name:
            raise CommandError(
                f"are the files called {name!r} and {other!r} one class? Name them alike or apart"
            )
    return list(classes)


def names_in(path: Path) -> tuple[str, str, str]:
    """What a path may call its class: its stem, that without a final number, and its folder."""
    # A name that is not valid Unicode could not be saved in a model.
    name, folder = (
        unicodedata.normalize("NFC", text.encode(errors="replace").decode())
        for text in (path.name, path.absolute().parent.name)
    )
    stem = name.partition(".")[0] or name
    return stem, _TAKE_NUMBER.sub("", stem), folder


def _meaning(label: str) -> object:
    """The same for labels that may be one class."""
    if _DECIMAL.fullmatch(label):
        return float(label.replace(",", "."))
    # Case matters in chord names, such as AM and Am or CM7 and Cm7, but not in words.
    word = fold(label).rstrip(".")
    return word if re.search(r"[^\W\d]{3}", word) else unicodedata.normalize("NFKC", label)


def _is_whole(label: str) -> bool:
    """1 and 1.0 are surely one class. 007 and 7, or 1.1 and 1.10, may be two."""
    value = _meaning(label)
    return isinstance(value, float) and value.is_integer() and not _LEADING_ZERO.match(label)
