"""A synthesiser's chart: a row for each parameter, in our columns or the MIDI database's."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats import delimited, midi_database, workbook
from memlnaut_tools.formats.files import as_text, read_file
from memlnaut_tools.formats.table import Row, fold, gather, listed
from memlnaut_tools.formats.whole_numbers import whole_number
from memlnaut_tools.shim import firmware
from memlnaut_tools.wording import counted

MOST_PARAMETERS = 2000
COLUMNS = "name play channel cc lsb nrpn bits bend low high curve steps fixed".split()
_SYNONYMS = {
    "parameter": "name", "parameter name": "name", "controller": "cc", "cc number": "cc",
    "midi cc": "cc", "cc#": "cc", "ch": "channel", "midi channel": "channel", "min": "low",
    "minimum": "low", "max": "high", "maximum": "high", "pitch bend": "bend",
}  # fmt: skip
_ADDRESSES = {"cc", "nrpn", "bend", "cc msb", "nrpn msb"}
_FLAGS = dict.fromkeys(("yes", "y", "true", "1", "x", "on"), True) | dict.fromkeys(
    ("no", "n", "false", "0", "off", ""), False
)
_TITLE_ROWS = 30

Route = dict[str, Any]


@dataclass
class Parameter:
    name: str
    plays: bool
    route: Route


@dataclass
class Chart:
    path: Path
    parameters: list[Parameter] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def played(self) -> list[Parameter]:
        return [parameter for parameter in self.parameters if parameter.plays]

    def play_only(self, names: Sequence[str]) -> None:
        """In that order."""
        by_name = {fold(parameter.name): parameter for parameter in self.parameters}
        for name in names:
            if fold(name) not in by_name:
                known = listed((parameter.name for parameter in self.parameters), 40)
                raise CommandError(f"{self.path} has no parameter {name!r}. It has {known}")
        chosen = [by_name.pop(name) for name in dict.fromkeys(map(fold, names))]
        self.parameters = [Parameter(p.name, True, p.route) for p in chosen]
        self.parameters += [Parameter(p.name, False, p.route) for p in by_name.values()]

    def for_the_board(self) -> bytes:
        text = io.StringIO()
        writer = csv.DictWriter(text, COLUMNS, lineterminator="\n")
        writer.writeheader()
        for parameter in self.parameters:
            row = {
                key: "yes" if value is True else value for key, value in parameter.route.items()
            }
            writer.writerow(
                row | {"name": parameter.name, "play": "yes" if parameter.plays else "no"}
            )
        return text.getvalue().encode()


def read_chart(path: Path, sheet: str | None = None) -> Chart | None:
    """None if it has no chart's header."""
    for rows in _readings(path, sheet):
        top = list(islice(rows, _TITLE_ROWS))
        for place, header in enumerate(top):
            columns = [_column(cell) for cell in header.cells]
            if "name" in columns and _ADDRESSES & set(columns):
                return _chart(path, columns, top[place + 1 :] + gather(path, rows))
    return None


def _readings(path: Path, sheet: str | None) -> Iterator[Iterator[Row]]:
    data = read_file(path)
    if workbook.recognises(data):
        yield from map(iter, workbook.sheets(path, data, sheet).values())
    elif b"\0\0\0" not in data[:1000]:
        text = as_text(path, data).replace("\r\n", "\n").replace("\r", "\n")
        yield from (delimited.rows_of(text, separator) for separator in ",;\t")


def _column(cell: str) -> str:
    name = fold(cell.removeprefix("'").replace("_", " "))
    return _SYNONYMS.get(name, name)


def _chart(path: Path, columns: list[str], rows: list[Row]) -> Chart:
    chart, is_database = Chart(path), "cc msb" in columns or "nrpn msb" in columns
    for column in COLUMNS:
        if columns.count(column) > 1:
            raise CommandError(f"{path} has two columns for {column}: delete one")
    if len(rows) > MOST_PARAMETERS:
        raise CommandError(f"{path} is over the limit of {MOST_PARAMETERS:,} parameters")
    records = {
        row.line: dict(zip(columns, row.cells, strict=False))
        for row in rows
        if not row.cells[0].startswith(("# ", "```")) and list(map(_column, row.cells)) != columns
    }
    if is_database:
        try:
            found, chart.notes = midi_database.parameters(path, list(records.values()))
        except ValueError as error:
            raise CommandError(f"{path}: {error}") from None
        chart.parameters = [Parameter(*each) for each in found]
    else:
        if unknown := [column for column in columns if column and column not in COLUMNS]:
            chart.notes.append(f"{path}: a chart has no use for {listed(unknown)}")
        for row in rows:
            if row.line in records:
                try:
                    if len(row.cells) > len(columns):
                        raise ValueError("it has too many cells. Is a comma in a name?")
                    chart.parameters.append(_parameter(records[row.line], "play" in columns))
                    _check_newest(chart.parameters)
                except ValueError as error:
                    raise CommandError(f"{path}, line {row.line}: {error}") from None
    if not chart.parameters:
        raise CommandError(f"{path} has a chart's header, but no parameters")
    return chart


def check_size(chart: Chart) -> None:
    most, count = firmware("settings").MAX_OUTPUTS, len(chart.played())
    if not 0 < count <= most:
        raise CommandError(
            f"{chart.path} would play {counted(count, 'parameter')}, not 1 to {most}. "
            'Choose some, as in --only "cutoff,resonance"'
        )


def _parameter(record: dict[str, str], has_play: bool) -> Parameter:
    route: Route = {}
    for column in COLUMNS[2:]:
        cell = fold(record.get(column, ""))
        if column == "bend":
            route |= {"bend": True} if _flag(column, cell) else {}
        elif column == "curve":
            route |= {"curve": cell} if cell not in ("", "linear") else {}
        elif column == "nrpn" and (pair := re.fullmatch(r"(\d{1,3}) ?[:/] ?(\d{1,3})", cell)):
            if max(int(pair[1]), int(pair[2])) > 127:
                raise ValueError(f"each half of the nrpn {cell} must be from 0 to 127")
            route["nrpn"] = int(pair[1]) << 7 | int(pair[2])
        elif cell:
            most = 16383 if column in ("nrpn", "low", "high", "fixed") else 128
            route[column] = whole_number(re.sub(r"^cc ?#?", "", cell), most)
            if route[column] is None:
                raise ValueError(f"{column} must be a whole number, not {cell[:40]!r}")
    rigs = firmware("rigs")
    if not any(kind in route for kind in rigs.KINDS):
        raise ValueError("it has no cc, nrpn or bend")
    address = {key: route.pop(key) for key in rigs.ADDRESS_KEYS if key in route}
    route |= rigs.address_of(address)
    firmware("rig_checks").check_route(rigs.route_of({"channel": 1, "routes": {"1": route}}, 0))
    name = " ".join(record.get("name", "").removeprefix("'").split())
    if not name:
        raise ValueError("it has no name")
    return Parameter(name, not has_play or _flag("play", fold(record.get("play", ""))), route)


def _flag(column: str, cell: str) -> bool:
    if cell not in _FLAGS:
        raise ValueError(f"{column} must be yes or no, not {cell[:40]!r}")
    return _FLAGS[cell]


def _check_newest(parameters: list[Parameter]) -> None:
    newest = parameters[-1]
    firmware("names").check([newest.name], 0)
    for other in parameters[:-1]:
        if fold(other.name) == fold(newest.name):
            raise ValueError(f"another parameter is called {other.name!r} already")
        if other.plays and newest.plays and _address(other.route) == _address(newest.route):
            raise ValueError(f"{newest.name!r} and {other.name!r} would fight over one controller")


def _address(route: Route) -> tuple[Any, ...]:
    return route.get("channel", 1), route.get("cc"), route.get("nrpn")
