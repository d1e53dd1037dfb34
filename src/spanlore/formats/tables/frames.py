"""pandas' frames and series, and dictionaries, as documents; and results as frames."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from spanlore.core.document import MARKS, Document
from spanlore.core.errors import Notices, SpanloreError, needs
from spanlore.formats import jsonl
from spanlore.formats.request import Request
from spanlore.formats.tables import text_rows
from spanlore.formats.tables.record_rows import RecordTable
from spanlore.formats.tables.result_rows import ENTITY_COLUMNS, TRIPLE_COLUMNS, entity_rows, triple_rows


class _Pair(NamedTuple):
    entities: Any
    relations: Any


class Frames(_Pair):
    """It unpacks as the entities and the relations, and has the `records` by name."""

    records: Any


def frames(documents: Iterable[Document]) -> Frames:
    """pandas frames, with a row an entity, a relation and a record. All have the documents' ids and other columns."""
    with needs("files"):
        from pandas import DataFrame
    numbered = list(enumerate(documents, start=1))

    def frame(rows_of: Any, columns: Sequence[str]) -> Any:
        rows = [row for number, document in numbered for row in rows_of(document, number)]
        names = dict.fromkeys([*columns, *(key for row in rows for key in row)])
        return DataFrame(rows, columns=list(names)).astype(dict.fromkeys(MARKS, bool))

    table = RecordTable()
    for number, document in numbered:
        table.add(document, number)
    result = Frames(frame(entity_rows, ENTITY_COLUMNS), frame(triple_rows, TRIPLE_COLUMNS))
    result.records = DataFrame(table.rows(), columns=table.columns).astype(dict.fromkeys(MARKS, bool))
    return result


def records_of(source: Any) -> Iterable[Any]:
    """A frame's rows, or anything else as it is."""
    return (
        (row for _, row in _rows(source))
        if hasattr(source, "columns") and hasattr(source, "index")
        else source
    )


def texts_of(source: Any, text_column: str | Sequence[str] | None = None) -> Iterator[Document]:
    """Of texts, documents or records; of a frame; or of a series or dictionary, whose keys become the ids."""
    request = Request(text_columns=[text_column] if isinstance(text_column, str) else text_column or ())
    if hasattr(source, "columns"):
        for key, row in _rows(source):
            yield _document(row, request, key, f"row {key!r}")
    elif hasattr(source, "items"):
        yield from (_document(item, request, key, f"row {key!r}") for key, item in source.items())
    else:
        yield from (_document(item, request, None, f"item {at}") for at, item in enumerate(source, start=1))


def _rows(frame: Any) -> Iterator[tuple[Any, dict[str, Any]]]:
    names = list(map(str, frame.columns))
    for key, *cells in frame.itertuples(name=None):
        yield key, dict(zip(names, cells, strict=True))


def _document(item: Any, request: Request, key: Any, where: str) -> Document:
    if isinstance(item, Mapping) and "entities" in item and not request.text_columns:
        item = jsonl.from_record(text_rows.plain(item), where, Notices())
    elif isinstance(item, Mapping):
        columns = text_rows.text_columns(list(map(str, item)), request, where)
        filled = [name for name in columns if not is_missing(item[name])]
        if not filled:
            raise SpanloreError('the text is empty. Drop the row, or fill it with "".', where)
        item = text_rows.from_row(
            {name: item[name] for name in item if name in filled or name not in columns}, filled, where
        )
    elif is_missing(item):
        raise SpanloreError('the text is empty. Drop the row, or fill it with "".', where)
    elif not isinstance(item, Document):
        item = Document(item, origin="" if isinstance(item, str) and key is None else where)
    document: Document = item
    return (
        replace(document, id=text_rows.plain({"id": key})["id"])
        if document.id is None and key is not None
        else document
    )


def is_missing(cell: Any) -> bool:
    """pandas has four ways to say so, and its NA cannot be compared."""
    return not isinstance(cell, str | Document) and str(cell) in ("None", "nan", "<NA>", "NaT")
