"""A table of any shape as rows of text: CSV, TSV, xlsx, JSONL, Parquet, a frame, or dictionaries."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date, datetime, time
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from spanlore.core.errors import SpanloreError
from spanlore.core.files import suffix_of
from spanlore.formats.json_objects import read_records
from spanlore.formats.request import Request
from spanlore.formats.tables import sheets
from spanlore.formats.tables.frames import is_missing, records_of
from spanlore.formats.tables.table_writing import unescaped

RECORDS_SHEET = "records"


class Line(NamedTuple):
    where: str
    cells: list[str]


def tables_in(source: Any, is_data: sheets.IsHeader, request: Request) -> list[list[Line]]:
    """The rows that are not empty, of each sheet. A row that `is_data` shows how a CSV is separated."""
    if not isinstance(source, str | Path):
        return [_of_objects((row, f"row {at}") for at, row in enumerate(records_of(source), start=1))]
    path = Path(source)
    if not path.is_file():
        raise SpanloreError("no such file. Give the table, as .csv, .xlsx or .jsonl.", str(path))
    suffix = suffix_of(path)
    if suffix in (".jsonl", ".json"):
        return [_of_objects(read_records(path, request, lambda row, where: (row, where)))]
    if suffix == ".parquet":
        with sheets.parquet_rows(path) as (_, rows):
            return [_of_objects((row, f"{path}, row {at}") for at, row in enumerate(rows, start=1))]
    if suffix in (".xlsx", ".xlsm"):
        return _of_workbook(path, request)
    if suffix in (".xls", ".ods", ".numbers"):
        raise SpanloreError(f"a {suffix} file cannot be read. Save it as .xlsx or .csv.", str(path))
    return [_lines(sheets.csv_rows(path, is_data, request)[1], f"{path}, line")]


def _of_workbook(path: Path, request: Request) -> list[list[Line]]:
    """One that `facts` wrote has other tables beside its records."""
    found = {
        sheet.place: _lines(chain([sheet.header], sheet.rows), sheet.place)
        for sheet in sheets.xlsx_sheets(path, any, request.notices)
    }
    records = found.get(f"{path}, {RECORDS_SHEET} row")
    return [records] if records else list(found.values())


def _of_objects(rows: Iterable[tuple[Any, str]]) -> list[Line]:
    listed = list(rows)
    for row, where in listed:
        if not isinstance(row, Mapping):
            raise SpanloreError('expected an object such as {"document": "a.txt", "drug": "aspirin"}.', where)
    keys = list({key: None for row, _ in listed for key in row})
    lines = [Line(where, [_text(row.get(key)) for key in keys]) for row, where in listed]
    return (
        [Line(lines[0].where, list(map(str, keys))), *(line for line in lines if any(line.cells))]
        if keys
        else []
    )


def _lines(rows: Iterator[sheets.Row], place: str) -> list[Line]:
    lines = (Line(f"{place} {number}", list(map(_text, row))) for number, row in rows)
    return [line for line in lines if any(line.cells)]


def _text(cell: Any) -> str:
    if isinstance(cell, list | tuple):
        return "; ".join(map(_text, cell))
    if is_missing(cell):
        return ""
    if isinstance(cell, float):  # a spreadsheet keeps 7 as 7.0
        return f"{cell:.15g}"
    if isinstance(cell, datetime) and cell.time() == time():
        cell = cell.date()
    return cell.isoformat() if isinstance(cell, date) else unescaped(str(cell).strip())
