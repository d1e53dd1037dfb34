"""Rows as CSV or a workbook, safe to open in a spreadsheet."""

import csv
import io
import json
import re
import shutil
import tempfile
import weakref
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, count, islice
from pathlib import Path
from typing import IO, Any, Protocol, TextIO

from spanlore.core.errors import Notices, needs

NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ROWS_A_SHEET, _LONGEST_CELL, _EXACT_DIGITS = 1_048_575, 32_767, 15  # Excel's limits
_WIDE = ("evidence", "sentence")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+([.,][0-9]+)*")
_ENCODER = json.JSONEncoder(default=str)


class Tabular(Protocol):
    """The names of its columns, and each row's cells."""

    @property
    def columns(self) -> Collection[str]: ...

    def __iter__(self) -> Iterator[Sequence[Any]]: ...


class Spool:
    """A list of JSON values in a temporary file."""

    def __init__(self) -> None:
        self._length = 0
        self._file = tempfile.TemporaryFile("w+", encoding="ascii")  # noqa: SIM115
        weakref.finalize(self, _discard, self._file)

    def append(self, item: Any) -> None:
        self._file.write(_ENCODER.encode(item) + "\n")
        self._length += 1

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Any]:
        self._file.seek(0)
        return map(json.loads, self._file)


class Sheet:
    """Rows wait on disk, since the last one may bring a new column."""

    def __init__(self, columns: Sequence[str], rows: Iterable[Mapping[str, Any]] = ()) -> None:
        self.columns, self._rows = dict.fromkeys(columns), Spool()
        self.extend(rows)

    def extend(self, rows: Iterable[Mapping[str, Any]]) -> None:
        for row in rows:
            self.columns |= dict.fromkeys(row)
            self._rows.append(row)

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[list[Any]]:
        return ([as_cell(row.get(column)) for column in self.columns] for row in self._rows)


def as_cell(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value


def write_csv(table: Tabular, out: TextIO) -> None:
    write_rows(chain([list(table.columns)], table), out)


def write_rows(rows: Iterable[Sequence[Any]], out: TextIO, separator: str = ",") -> None:
    """Excel reads UTF-8 only after a byte-order mark. Other programs may trip on one, so plain ASCII gets none."""
    with tempfile.TemporaryFile() as file:
        # A text file that can also be read is several times as slow to write.
        with open(file.fileno(), "w", encoding="utf-8", errors="replace", newline="", closefd=False) as spool:
            csv.writer(spool, delimiter=separator).writerows(
                [_inert(cell) if isinstance(cell, str) and not cell[:1].isalnum() else cell for cell in row]
                for row in rows
            )
        file.seek(0)
        out.write("" if all(map(bytes.isascii, iter(partial(file.read, 1 << 20), b""))) else "\ufeff")
        file.seek(0)
        shutil.copyfileobj(io.TextIOWrapper(file, "utf-8", newline=""), out)


def write_workbook(tables: Mapping[str, Tabular], path: Path, notices: Notices) -> None:
    """A table that outgrows its sheet goes on in another."""
    with needs("files"):
        from openpyxl import Workbook
        from openpyxl.utils import get_column_letter
    book = Workbook(write_only=True)
    for name, table in tables.items():
        rows = iter(table)
        for number in count(1):
            first = list(islice(rows, 1))
            if number > 1 and not first:
                break
            sheet = book.create_sheet(name if number == 1 else f"{name} {number}")
            sheet.freeze_panes, sheet.auto_filter.ref = "A2", f"A:{get_column_letter(len(table.columns))}"
            for at, column in enumerate(table.columns, start=1):
                sheet.column_dimensions[get_column_letter(at)].width = 80 if column in _WIDE else 18
            for row in chain([table.columns], first, islice(rows, _ROWS_A_SHEET - 1)):
                sheet.append([workbook_cell(sheet, value, notices) for value in row])
    book.save(path)


def workbook_cell(sheet: Any, value: Any, notices: Notices) -> Any:
    from openpyxl.cell import WriteOnlyCell

    if isinstance(value, int) and len(str(value)) > _EXACT_DIGITS:
        value = str(value)
    if not isinstance(value, str):
        return value
    if len(value) > _LONGEST_CELL:
        notices.add("long-cell", f"Cells cut at Excel's limit of {_LONGEST_CELL:,} characters", sheet.title)
        value = value[: _LONGEST_CELL - 1] + "…"
    text = WriteOnlyCell(sheet, NOT_XML.sub("\ufffd", value))
    text.data_type = "s"  # and no formula, whatever it begins with
    return text


def _discard(file: IO[str]) -> None:
    with suppress(OSError):  # closing writes what is left, which fails again on a full disk
        file.close()


def _inert(cell: Any) -> Any:
    """A spreadsheet would run a cell that begins as a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula and not _NEGATIVE_NUMBER.fullmatch(cell) else cell


def unescaped(cell: str) -> str:
    """A cell as it was before it was made safe for a spreadsheet."""
    return cell[1:] if _inert(cell[1:]) == cell else cell
