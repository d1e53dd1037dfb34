"""A filled-in table's header, and the document that each row names."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from spanlore import formats
from spanlore.core.errors import Notices, SpanloreError
from spanlore.formats.request import Request
from spanlore.formats.tables.cells import Line, tables_in
from spanlore.formats.tables.sheets import cell_text, check_width
from spanlore.tasks.rows.document_names import DocumentNames

_DOCUMENT = re.compile(
    r"(source )?(document|doc|file|filename|report|source|case|paper)( (id|name|no|number))?"
)
_NOTHING = re.compile(r"[-–—?./]*|[nN]/[aA]|NA|n\.a\.|#N/A|NULL")


class Row(NamedTuple):
    """`cells` are by heading, and `document` is a place among the documents."""

    where: str
    document: int
    cells: dict[str, str]


def heading_key(heading: str) -> str:
    return " ".join(re.sub(r"[\W_]+", " ", heading).split()).casefold()


def read_rows(
    table: Any, names: DocumentNames, column: str | None, request: Request
) -> tuple[list[Row], bool]:
    """Those that name a document, and whether all did."""

    def is_data(cells: Sequence[Any]) -> bool:
        return len(cells) > 1 and any(names.named(cell_text(cell)) for cell in cells)

    rows: list[Row | None] = []
    for lines in tables_in(table, is_data, request):
        if any(is_data(line.cells) for line in lines[1:]):
            rows += _rows(_from_header(lines, is_data, request.notices), names, column, request.notices)
        elif lines:
            request.notices.add("sheet", "Sheets that name no document skipped", lines[0].where)
    if not any(rows):
        raise SpanloreError(
            f"no row names one of the documents. Give the table a header, and a column of their ids or file names, "
            f"such as {names.example!r}. If another key of the documents names them, pass --id-column.",
            formats.name_of(table),
        )
    return list(filter(None, rows)), all(rows)


def _from_header(lines: list[Line], is_data: Any, notices: Notices) -> list[Line]:
    """The header is the first of the fullest rows above the first that names a document."""
    first = next(at for at, line in enumerate(lines) if at and is_data(line.cells))
    at = max(
        range(first), key=lambda at: sum(map(bool, lines[at].cells)) * all(map(_is_heading, lines[at].cells))
    )
    if is_data(lines[at].cells) and not any(
        _DOCUMENT.fullmatch(heading_key(cell)) for cell in lines[at].cells
    ):
        raise SpanloreError(
            "found a row where the header belongs. Put the columns' names above it.", lines[at].where
        )
    for title in lines[:at]:
        notices.add("title", "Rows above the header skipped", title.where)
    return lines[at:]


def _is_heading(cell: str) -> bool:
    return not cell[:1].isdecimal() or any(map(str.isalpha, cell))


def _rows(
    lines: list[Line], names: DocumentNames, column: str | None, notices: Notices
) -> Iterator[Row | None]:
    header, *body = lines
    headings = [" ".join(cell.split()) for cell in header.cells]
    body = [line for line in body if line.cells != header.cells]  # as on each printed page
    naming = _document_column(headings, body, names, column, header.where)
    name = ""
    for where, cells in body:
        check_width(cells, len(headings), where)
        cells = cells + [""] * len(headings)
        if not cells[naming] and name:
            notices.add("carried", "Rows that name no document, taken to be of the one above", where)
        name = cells[naming] or name
        documents = names.named(name)
        if len(documents) > 1:
            raise SpanloreError(
                f"{name!r} names {len(documents)} documents. Give its whole id or path.", where
            )
        if not documents:
            notices.add(
                "no-document", "Rows left out because their document is not there", f"{where}: {name!r}"
            )
        yield (
            Row(where, documents[0], _by_heading(headings, cells, naming, where, notices))
            if documents
            else None
        )


def _by_heading(
    headings: list[str], cells: list[str], naming: int, where: str, notices: Notices
) -> dict[str, str]:
    """Columns with one heading hold one role's values."""
    values: dict[str, list[str]] = {
        heading: [] for at, heading in enumerate(headings) if heading and at != naming
    }
    for at, (heading, cell) in enumerate(zip(headings, cells, strict=False)):
        if at != naming and not _NOTHING.fullmatch(cell):
            if heading:
                values[heading].append(cell)
            else:
                notices.add("no-heading", "Cells left out because their column has no heading", where)
    return {heading: "; ".join(parts) for heading, parts in values.items()}


def _document_column(
    headings: list[str], body: list[Line], names: DocumentNames, column: str | None, where: str
) -> int:
    keys = list(map(heading_key, headings))
    if column is not None:
        if heading_key(column) not in keys:
            raise SpanloreError(f"found no column {column!r} among {headings[:20]}. Check the flag.", where)
        return keys.index(heading_key(column))
    hits = Counter(at for _, cells in body for at, cell in enumerate(cells[: len(keys)]) if names.named(cell))
    if not hits:
        check_width(*next((cells, len(keys), place) for place, cells in body if any(cells[len(keys) :])))
    # Where ids are numbers, a count or a row's number may name documents too, so the heading comes first.
    likely = [at for at in hits if 2 * hits[at] >= max(hits.values())]
    for fits in (
        lambda at: keys[at] == "document",
        lambda at: _DOCUMENT.fullmatch(keys[at]),
        lambda at: keys[at] == "id",
    ):
        likely = list(filter(fits, likely)) or likely
    meant = {tuple(tuple(names.named("".join(cells[at : at + 1]))) for _, cells in body) for at in likely}
    if len(meant) > 1:
        among = [headings[at] for at in likely]
        raise SpanloreError(
            f"cannot tell which of {among} names the document. Pass --document-column.", where
        )
    return likely[0]
