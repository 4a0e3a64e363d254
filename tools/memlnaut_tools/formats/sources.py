"""A file of examples in any known format, going by its content and never by its name."""

import gc
import re
from collections.abc import Sequence
from pathlib import Path

from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats import (
    cpp,
    delimited,
    flucoma,
    flucoma_mlp,
    foreign,
    grt,
    records,
    series,
    weka,
    workbook,
)
from memlnaut_tools.formats.files import as_text, read_file
from memlnaut_tools.formats.models import NISPS_MAGIC
from memlnaut_tools.formats.table import MOST_CELLS, MOST_ROWS, Table, too_big

_JSON = re.compile(r'\s*(//.*\s*)?(\{\s*["}]|\[\s*[\[\]{])')
_MOST_LINES = 1 << 20  # A spreadsheet may save so many, even if nearly all are empty.
_CODE_FENCE = re.compile(r"^```\w*[ \t]*$", re.MULTILINE)  # as copied from a web page


def read_source(
    path: Path, asked: Sequence[str] = (), sheet: str | None = None
) -> Table | flucoma.Points:
    """`asked` are the columns that the user named, which help to find a header or a sheet."""
    gc.disable()  # It would search the growing rows over and over, and they have no cycles.
    try:
        return _parse(path, read_file(path), asked, sheet)
    finally:
        gc.enable()


def _parse(
    path: Path, data: bytes, asked: Sequence[str], sheet: str | None
) -> Table | flucoma.Points:
    if data.startswith((NISPS_MAGIC, cpp.MAGIC)) and b"\0" in data[:16]:
        raise _is_a_model(path)
    foreign.refuse_known_bytes(path, data)
    if workbook.recognises(data):
        return workbook.parse(path, data, asked, sheet)
    text = as_text(path, data).replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\0", 0, 1000) > 3:
        raise CommandError(f"{path} is not text or a workbook. Save the examples as CSV")
    if "```" in text:
        text = _CODE_FENCE.sub("", text)
    if _JSON.match(text):
        return _from_json(path, text)
    if text.count("\n") > _MOST_LINES:
        raise too_big(path)
    if series.recognises(text):
        return series.parse(path, text)
    if grt.recognises(text):
        return grt.parse(path, text)
    if weka.recognises(text):
        return weka.parse(path, text)
    return delimited.parse(path, text, asked)


def _from_json(path: Path, text: str) -> Table | flucoma.Points:
    # Counted first, as JSON cannot be parsed in part. An ml5 record has three objects.
    if text.count(",") > MOST_CELLS or text.count("]") + text.count("}") / 3 > MOST_ROWS:
        raise too_big(path)
    document = flucoma.parse_json(path, text)
    foreign.refuse_known_json(path, document)
    if flucoma_mlp.recognises(document):
        raise _is_a_model(path)
    return records.parse(path, document) or flucoma.parse_points(path, document)


def _is_a_model(path: Path) -> CommandError:
    return CommandError(f"{path} is a model, where a file of examples is wanted")
