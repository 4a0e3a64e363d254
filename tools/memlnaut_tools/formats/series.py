"""The formats that hold whole takes: ml-lib's time series, and the .ts files of sktime and aeon.

Each becomes a table with a row for each frame: its take, its class, and then its channels.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.delimited import lines_of
from memlnaut_tools.formats.table import MOST_CELLS, MOST_COLUMNS, Row, Table, gather, too_big
from memlnaut_tools.wording import counted

TAKE, LABEL = 0, 1

_GRT = re.compile(r"\s*GRT_LABELLED_TIME_SERIES_CLASSIFICATION_DATA_FILE_V1\.0")
_TS = re.compile(r"^[ \t]*@(problemname|univariate|timestamps|classlabel)\b", re.I | re.MULTILINE)
_GRT_KEY = re.compile(r"\s*([A-Za-z]+):\s*(.*?)\s*")
_STAMPED = re.compile(r"\([^()]*,([^(),]*)\)")
_HEAD = 100_000  # characters, as a .ts file may open with a long description


def recognises(text: str) -> bool:
    return bool(_GRT.match(text) or _TS.search(text, 0, _HEAD))


def parse(path: Path, text: str) -> Table:
    if text.count(",") > 2 * MOST_CELLS:
        raise too_big(path)
    rows = gather(path, (_grt_rows if _GRT.match(text) else _ts_rows)(path, text))
    if not rows:
        raise CommandError(f"{path} has no takes")
    for row in rows:
        if len(row.cells) != len(rows[0].cells):
            found, first = counted(len(row.cells) - 2, "channel"), len(rows[0].cells) - 2
            raise CommandError(
                f"{path}, line {row.line}: {found}, where the first take has {first}"
            )
    names = dict.fromkeys(range(len(rows[0].cells)), "")
    targets = (LABEL,) if rows[0].cells[LABEL] else ()
    if not targets:
        del names[LABEL]
    return Table(path, names, rows, targets=targets, categories=targets, take=TAKE, uncounted=2)


def _grt_rows(path: Path, text: str) -> Iterator[Row]:
    keys: dict[str, str] = {}
    take = frames = began = 0

    def end_take() -> None:
        if take and not frames:
            raise CommandError(f"{path}, line {began}: take {take} is empty")
        if take and keys.get("TimeSeriesLength") != str(frames):
            raise CommandError(
                f"{path}, line {began}: take {take} has {counted(frames, 'frame')}, and its "
                f"TimeSeriesLength is {keys.get('TimeSeriesLength', 'missing')}. Is it cut short?"
            )

    for number, line in enumerate(lines_of(text), 1):
        if "*TIME_SERIES*" in line:
            end_take()
            take, frames, began = take + 1, 0, number
            keys.pop("ClassID", None)
        elif found := _GRT_KEY.fullmatch(line):
            keys[found[1]] = found[2]
        elif take and (cells := line.split(None, MOST_COLUMNS)):
            if not keys.get("ClassID"):
                raise CommandError(f"{path}, line {began}: take {take} has no ClassID")
            frames += 1
            yield Row(number, [str(take), keys["ClassID"], *cells])
    end_take()
    if (promised := keys.get("TotalNumTrainingExamples", str(take))) != str(take):
        raise CommandError(f"{path} has {counted(take, 'take')}, and its header gives {promised}")


def _ts_rows(path: Path, text: str) -> Iterator[Row]:
    tags: dict[str, list[str]] = {}
    for number, line in enumerate(lines_of(text), 1):
        line = line.strip()
        if not line or line[0] in "#%":
            continue
        if "@data" not in tags:
            name, *values = line.lower().split()
            if not name.startswith("@"):
                raise CommandError(f"{path}, line {number}: the takes must follow a line '@data'")
            tags[name] = values
            continue
        if tags.get("@targetlabel", [])[:1] == ["true"]:
            raise CommandError(f"{path} has a number to predict for each take, and not a class")
        if tags.get("@timestamps") == ["true"]:
            line = _STAMPED.sub(r"\1", line)
        parts = line.split(":")
        label = ""
        if (known := tags.get("@classlabel", []))[:1] == ["true"]:
            label = parts.pop().strip()
            if not parts or known[1:] and label.lower() not in known[1:]:
                raise CommandError(
                    f"{path}, line {number}: it does not end with a class that @classLabel lists. "
                    "Is it cut short?"
                )
        channels = [_without_padding(part.split(",")) for part in parts]
        if len(set(map(len, channels))) > 1:
            raise CommandError(f"{path}, line {number}: its channels differ in length")
        if not channels[0]:
            raise CommandError(f"{path}, line {number}: the take is empty")
        for frame in zip(*channels, strict=True):
            yield Row(number, [str(number), label, *frame])


def _without_padding(cells: list[str]) -> list[str]:
    """Takes of several lengths are often filled out with missing values."""
    cells = [cell.strip() for cell in cells]
    while cells and cells[-1].lower() in ("", "?", "nan"):
        cells.pop()
    return cells
