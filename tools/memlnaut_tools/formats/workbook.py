"""Spreadsheets: .xlsx, .xls and .ods."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.layout import NoTable, find_table
from memlnaut_tools.formats.table import (
    MOST_CELLS,
    MOST_ROWS,
    Row,
    Table,
    fold,
    gather,
    listed,
    spell,
    too_big,
)

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_MOST_UNPACKED = 64 * 1024 * 1024


def recognises(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLE))


def parse(path: Path, data: bytes, asked: Sequence[str], sheet: str | None) -> Table:
    return _only_table(path, sheets(path, data, sheet), asked)


def sheets(path: Path, data: bytes, wanted: str | None) -> dict[str, list[Row]]:
    """The rows of that sheet, or of each that is not hidden."""
    try:
        if data.startswith(_ZIP):
            parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
            if sum(part.file_size for part in parts) > _MOST_UNPACKED:
                raise CommandError(
                    f"{path} unpacks to over the limit of 64 MB, far more than a board can hold"
                )
        return _read(path, CalamineWorkbook.from_filelike(io.BytesIO(data)), wanted)
    except PasswordError:
        raise CommandError(f"{path} has a password: save a copy without one") from None
    except (CalamineError, zipfile.BadZipFile) as error:
        reason = " ".join(str(error).split())
        raise CommandError(f"{path} cannot be read as a workbook: {reason}") from None


def _read(path: Path, book: CalamineWorkbook, wanted: str | None) -> dict[str, list[Row]]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    if wanted is not None:
        names = [sheet.name for sheet in sheets if fold(sheet.name) == fold(wanted)]
        if not names:
            known = listed(sheet.name for sheet in sheets)
            raise CommandError(f"{path} has no sheet {wanted!r}. It has {known}")
    return {
        name: gather(path, _rows(path, book.get_sheet_by_name(name, load_merged_cells=False)))
        for name in names
    }


def _only_table(path: Path, rows_by_sheet: dict[str, list[Row]], asked: Sequence[str]) -> Table:
    found: dict[str, Table | CommandError] = {}
    for name, rows in rows_by_sheet.items():
        try:
            found[name] = find_table(path, rows, asked, row_word="row")
        except NoTable:
            pass
        except CommandError as error:
            found[name] = error
    if not found:
        raise CommandError(f"{path} has no sheet with rows of numbers, so no examples")
    fitting = [
        table
        for table in found.values()
        if len(found) == 1 or isinstance(table, Table) and asked and all(map(table.called, asked))
    ]
    if len(fitting) != 1:
        raise CommandError(
            f"{path} has numbers on sheets {listed(found)}: choose one with --sheet"
        )
    if isinstance(fitting[0], CommandError):
        raise fitting[0]
    return fitting[0]


def _rows(path: Path, sheet: CalamineSheet) -> Iterator[Row]:
    if sheet.height > MOST_ROWS or sheet.height * sheet.width > MOST_CELLS:
        raise too_big(path)
    top, left = sheet.start or (0, 0)
    grid: list[list[Any]] = sheet.to_python(preserve_errors=True)
    for number, values in enumerate(grid, top + 1):
        cells = [""] * left + [spell(v.value if isinstance(v, CellError) else v) for v in values]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield Row(number, cells)
