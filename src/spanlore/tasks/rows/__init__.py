"""A filled-in table's rows as records: each value is found in the document that its row names."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from spanlore import formats
from spanlore.core.document import Document
from spanlore.core.errors import Notices, SpanloreError
from spanlore.core.output import PathLike
from spanlore.formats.request import Request
from spanlore.tasks.rows.anchors import anchor_roles
from spanlore.tasks.rows.columns import Columns, columns_of
from spanlore.tasks.rows.document_names import DocumentNames
from spanlore.tasks.rows.found import found_rows
from spanlore.tasks.rows.nearness import Placed, placed_rows
from spanlore.tasks.rows.records import records_of
from spanlore.tasks.rows.table import read_rows


def place_rows(
    documents: formats.Source,
    table: PathLike | Iterable[Mapping[str, Any]],
    *,
    complete: bool = False,
    document_column: str | None = None,
    label_column: str | None = None,
    anchor_column: str | None = None,
    roles: Sequence[str] | None = None,
    encoding: str | None = None,
) -> formats.Corpus:
    """The documents, with a record for each row of a table that was filled in by hand. It may be a pandas frame.

    An empty cell, and a document's other text, are not annotated, unless the table is `complete`. The columns are
    told from the data, unless they are named. The result's `notices` count what was not found.
    """
    notices = Notices()
    corpus = formats.Corpus(formats.documents_of(documents, notices))
    corpus.notices, request = notices, Request(encoding=encoding, notices=notices)
    rows, all_named = read_rows(table, DocumentNames(corpus), document_column, request)
    found = found_rows(rows, corpus)
    columns = columns_of(found, corpus, label_column, anchor_column, roles, notices)
    by_document = defaultdict(list)
    for row in found:
        by_document[row.document].append(row)
    placed = {at: placed_rows(rows, corpus[at], columns) for at, rows in by_document.items()}
    if not any(row.places for rows in placed.values() for row in rows):
        raise SpanloreError("none of its values is in the documents that it names.", formats.name_of(table))
    ranked = anchor_roles(list(placed.values()), corpus, columns, notices)
    for at, document in enumerate(corpus):
        # A row whose document is misspelt may be the row of any that has none.
        is_complete = complete and (all_named or at in placed)
        corpus[at] = _with_rows(document, placed.get(at, []), columns, ranked, is_complete, notices)
    return corpus


def _with_rows(
    document: Document,
    rows: list[Placed],
    columns: Columns,
    ranked: dict[str, list[str]],
    complete: bool,
    notices: Notices,
) -> Document:
    if document.records:
        notices.add("records-replaced", "Documents whose own records gave way to the table", document.place)
    records, has_all = records_of(rows, columns, ranked, complete, notices)
    is_partial = not (complete and has_all)
    if not rows:
        meaning = "taken to hold no record" if complete else "left as not annotated"
        notices.add("no-row", f"Documents without a row, {meaning}", document.place)
    elif not complete:
        message = (
            "Documents whose other text is not annotated (--complete says that it holds no more records)"
        )
        notices.add("partial", message, document.place)
    if is_partial and not records:
        return replace(document, records=None, partial_records=False)
    return replace(document, records=records, partial_records=is_partial)
