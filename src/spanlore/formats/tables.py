"""CSV, TSV and xlsx: a document a row."""

import csv
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import Any

from spanlore.core.document import Document
from spanlore.core.errors import SpanloreError, needs
from spanlore.core.files import check_unpacked_size, open_text, opened_by_library
from spanlore.formats.jsonl import passed_through
from spanlore.formats.request import Request

_SEPARATORS = ",;\t|"
_ROWS_TO_HEADER = 30
_LONGEST_CELL = 2**31 - 1
Row = tuple[int, Sequence[Any]]


def read_csv(path: Path, request: Request) -> Iterator[Document]:
    csv.field_size_limit(_LONGEST_CELL)
    with open_text(path, newline="") as text:
        sample = list(islice(text, _ROWS_TO_HEADER))

        def fit(separator: str) -> tuple[bool, int]:
            rows = [row for line in sample for row in csv.reader([line], delimiter=separator)]
            header = next((row for row in rows if _is_header(row, request)), None)
            return header is not None, len(header or next(filter(None, rows), ()))

        separator = max(_SEPARATORS, key=fit)
        alone = fit(separator)[1] == 1
        # Only a header typed as "id, text" shows that a cell's first spaces are not its own.
        header = next((line for line in sample if _is_header(line.split(separator), request)), "")
        reader = csv.reader(
            chain(sample, text),
            delimiter="\0" if alone else separator,
            skipinitialspace=f"{separator} " in header,
            strict=not alone,
        )
        try:
            yield from _documents(((reader.line_num, row) for row in reader), f"{path}, line", request)
        except csv.Error as error:
            raise SpanloreError(
                f"a quotation mark is not closed, or text follows one ({error}). Double the marks inside a cell.",
                f"{path}, line {reader.line_num}",
            ) from None


def read_xlsx(path: Path, request: Request) -> Iterator[Document]:
    """Every sheet that has the text column."""
    with needs("files"):
        from openpyxl import load_workbook
    with opened_by_library(path, "an Excel workbook"), path.open("rb") as file:
        check_unpacked_size(path)
        with closing(load_workbook(file, read_only=True, data_only=True)) as book:
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some programs store a wrong size
            sheets = [
                sheet
                for sheet in book.worksheets
                if any(_is_header(row, request) for row in islice(sheet.values, _ROWS_TO_HEADER))
            ] or book.worksheets[:1]
            for sheet in book.worksheets:
                if sheet in sheets:
                    yield from _documents(
                        enumerate(sheet.values, start=1), f"{path}, {sheet.title} row", request
                    )
                else:
                    request.notices.add(
                        "sheet", "Sheets without the text column skipped", f"{path}, {sheet.title}"
                    )


def text_column(names: Sequence[str], request: Request, where: str) -> str:
    matching = [name for name in names if _is_header([name], request)]
    if len(matching) > 1:
        raise SpanloreError(f"several columns are called {matching[0]!r}. Rename all but one.", where)
    if not matching:
        raise SpanloreError(
            f"found no column {request.text_column or 'text'!r} among {[name[:30] for name in names[:20]]}. "
            "Name the one to read with --text-column.",
            where,
        )
    return matching[0]


def from_row(row: Mapping[str, Any], column: str, where: str) -> Document:
    rest = plain({name: value for name, value in row.items() if name != column})
    key = next((name for name in rest if name.casefold() == "id"), "")
    text = "" if row.get(column) is None else str(row[column])
    return Document(text, id=rest.pop(key, None), extra=passed_through(rest), origin=where)


def plain(values: Mapping[str, Any]) -> dict[str, Any]:
    """As JSON can hold them: a date becomes text, and NaN nothing."""
    return dict(json.loads(json.dumps(values, default=str), parse_constant=lambda _: None))


def _is_header(row: Sequence[Any], request: Request) -> bool:
    return (request.text_column or "text").strip().casefold() in (_name(cell).casefold() for cell in row)


def _name(cell: Any) -> str:
    return "" if cell is None else str(cell).strip()


def _documents(rows: Iterable[Row], place: str, request: Request) -> Iterator[Document]:
    filled = ((number, row) for number, row in rows if any(map(_name, row)))
    top = list(islice(filled, _ROWS_TO_HEADER))
    if not top:
        return
    # Of rows that name the column, the first that is as wide as the table: a title may be called "Text" too.
    at = max(
        range(len(top)),
        key=lambda at: (_is_header(top[at][1], request), min(2, sum(map(bool, map(_name, top[at][1])))), -at),
    )
    number, header = top[at]
    names = [_name(cell) or f"column {index}" for index, cell in enumerate(header, start=1)]
    column = text_column(names, request, f"{place} {number}")
    for number, _ in top[:at]:
        request.notices.add("title", "Rows above the header skipped", f"{place} {number}")
    for number, row in chain(top[at + 1 :], filled):
        with request.guarded(list(row)):
            if any(map(_name, row[len(names) :])):
                raise SpanloreError(
                    f"found {len(row)} cells under {len(names)} headings. Put quotation marks around the text.",
                    f"{place} {number}",
                )
            cells = {
                name: cell
                for name, head, cell in zip(names, header, row, strict=False)
                if _name(head) or _name(cell)
            }
            yield from_row(cells, column, f"{place} {number}")
