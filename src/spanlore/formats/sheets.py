"""The rows of CSV, TSV and xlsx files, under a header that the caller can recognise."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from spanlore.core.errors import Notices, SpanloreError, needs
from spanlore.core.files import check_unpacked_size, open_text, opened_by_library

_SEPARATORS = ",;\t|"
_ROWS_TO_HEADER = 30
_LONGEST_CELL = 2**31 - 1
Row = tuple[int, Sequence[Any]]
IsHeader = Callable[[Sequence[Any]], bool]


class Sheet(NamedTuple):
    """`place` and a row's number say where that row is. `header` is the likeliest one, recognised or not."""

    place: str
    header: Row
    rows: Iterator[Row]


def cell_text(cell: Any) -> str:
    return "" if cell is None else str(cell).strip()


def csv_sheets(path: Path, is_header: IsHeader, notices: Notices) -> Iterator[Sheet]:
    return _headed(_csv_rows(path, is_header), f"{path}, line", is_header, notices)


def xlsx_sheets(path: Path, is_header: IsHeader, notices: Notices) -> Iterator[Sheet]:
    """Every sheet that has the header, or else the first."""
    with needs("files"):
        from openpyxl import load_workbook

    def rows(sheet: Any) -> Iterator[Row]:
        with opened_by_library(path, "an Excel workbook"):
            yield from enumerate((list(map(_value, row)) for row in sheet.rows), start=1)

    with opened_by_library(path, "an Excel workbook"), path.open("rb") as file:
        check_unpacked_size(path)
        with closing(load_workbook(file, read_only=True, data_only=True)) as book:
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some programs store a wrong size
            headed = [
                own for own in book.worksheets if any(map(is_header, islice(own.values, _ROWS_TO_HEADER)))
            ]
            for sheet in book.worksheets:
                if sheet in (headed or book.worksheets[:1]):
                    yield from _headed(rows(sheet), f"{path}, {sheet.title} row", is_header, notices)
                else:
                    notices.add("sheet", "Sheets without the needed column skipped", f"{path}, {sheet.title}")


def check_width(row: Sequence[Any], headings: int, where: str) -> None:
    if any(map(cell_text, row[headings:])):
        raise SpanloreError(
            f"found {len(row)} cells under {headings} headings. Put quotation marks around the text.", where
        )


def _value(cell: Any) -> Any:
    """A whole number that is shown with leading zeros, as ids are, keeps them."""
    padded = type(cell.value) is int and len(cell.number_format) > 1 and set(cell.number_format) == {"0"}
    return f"{cell.value:0{len(cell.number_format)}}" if padded else cell.value


def _csv_rows(path: Path, is_header: IsHeader) -> Iterator[Row]:
    csv.field_size_limit(_LONGEST_CELL)
    with open_text(path, newline="") as text:
        sample = list(islice(text, _ROWS_TO_HEADER))

        def fit(separator: str) -> tuple[bool, int]:
            rows = [row for line in sample for row in csv.reader([line], delimiter=separator)]
            header = next(filter(is_header, rows), None)
            return header is not None, len(header or next(filter(None, rows), ()))

        separator = max(_SEPARATORS, key=fit)
        alone = fit(separator)[1] == 1
        # Only a header typed as "id, text" shows that a cell's first spaces are not its own.
        header = next((line for line in sample if is_header(line.split(separator))), "")
        reader = csv.reader(
            chain(sample, text),
            delimiter="\0" if alone else separator,
            skipinitialspace=f"{separator} " in header,
            strict=not alone,
        )
        try:
            yield from ((reader.line_num, row) for row in reader)
        except csv.Error as error:
            raise SpanloreError(
                f"a quotation mark is not closed, or text follows one ({error}). Double the marks inside a cell.",
                f"{path}, line {reader.line_num}",
            ) from None


def _headed(rows: Iterable[Row], place: str, is_header: IsHeader, notices: Notices) -> Iterator[Sheet]:
    filled = ((number, row) for number, row in rows if any(map(cell_text, row)))
    top = list(islice(filled, _ROWS_TO_HEADER))
    if not top:
        return
    # Of rows that could be it, the first that is as wide as the table: a title may be called "Text" too.
    widths = [min(2, sum(map(bool, map(cell_text, row)))) for _, row in top]
    at = max(range(len(top)), key=lambda at: (is_header(top[at][1]), widths[at], -at))
    for number, _ in top[:at]:
        notices.add("title", "Rows above the header skipped", f"{place} {number}")
    yield Sheet(place, top[at], chain(top[at + 1 :], filled))
