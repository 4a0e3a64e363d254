"""The examples that ml-lib saves, in the Gesture Recognition Toolkit's two formats."""

import re
from itertools import islice
from pathlib import Path

from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.delimited import lines_of
from memlnaut_tools.formats.table import MOST_COLUMNS, Row, Table, gather
from memlnaut_tools.wording import counted

_START = re.compile(r"\s*GRT_LABELLED_(CLASSIFICATION|REGRESSION)_DATA_FILE_V1\.0")
_DATA = re.compile(r"^[ \t]*(Labelled)?(Training|Regression)?Data:[ \t]*$", re.MULTILINE)
_CLASS = re.compile(r"^[ \t]*(\d+)[ \t]+\d+[ \t]+(\S+)[ \t]*$", re.MULTILINE)


def recognises(text: str) -> bool:
    return bool(_START.match(text))


def parse(path: Path, text: str) -> Table:
    marker = _DATA.search(text)
    if not marker:
        raise CommandError(f"{path} has no line 'Data:' or 'RegressionData:'. Is it cut short?")
    header = text[: marker.start()]

    def size(key: str, spelling: str = "") -> int:
        found = re.search(rf"^[ \t]*{spelling or key}:\s*(\d{{1,9}})\b", header, re.MULTILINE)
        if not found:
            raise CommandError(f"{path} does not give its {key}")
        return int(found[1])

    has_classes = "_CLASSIFICATION_" in header.split()[0]
    inputs = size("NumDimensions" if has_classes else "NumInputDimensions")
    width = inputs + (1 if has_classes else size("NumTargetDimensions"))
    lines = islice(enumerate(lines_of(text), 1), header.count("\n") + 1, None)
    split = ((number, line.split(None, MOST_COLUMNS)) for number, line in lines)
    rows = gather(path, (Row(number, cells) for number, cells in split if cells))
    for row in rows:
        if len(row.cells) != width:
            found = counted(len(row.cells), "value")
            raise CommandError(f"{path}, line {row.line}: {found}, where the header gives {width}")
    promised = size("TotalNumExamples", "TotalNum(?:Training)?Examples")
    if len(rows) != promised or not rows:
        raise CommandError(
            f"{path} has {counted(len(rows), 'example')}, and its header gives {promised}"
        )
    names = dict.fromkeys(range(width), "")
    if not has_classes:
        return Table(path, names, rows, targets=tuple(range(inputs, width)))
    classes = dict(_CLASS.findall(header))
    if "NOT_SET" not in classes.values() and len(set(classes.values())) == len(classes):
        for row in rows:
            row.cells[0] = classes.get(row.cells[0], row.cells[0])
    return Table(path, names, rows, targets=(0,), categories=(0,))
