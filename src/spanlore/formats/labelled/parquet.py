"""Parquet: a table of texts, token classification, or the JSONL's keys as columns."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from spanlore.core.batching import batched
from spanlore.core.document import MARKS, Document
from spanlore.core.errors import Notices, needs
from spanlore.formats import jsonl
from spanlore.formats.json_objects import json_line
from spanlore.formats.labelled import argilla, huggingface
from spanlore.formats.request import Request
from spanlore.formats.tables import text_rows
from spanlore.formats.tables.sheets import ROWS_AT_ONCE, parquet_rows

_NATIVE = b"spanlore"


def read(path: Path, request: Request) -> Iterator[Document]:
    with parquet_rows(path) as (schema, rows):
        if argilla.is_record(schema.names):
            placed = ((text_rows.plain(row), f"{path}, row {n}") for n, row in enumerate(rows, start=1))
            yield from argilla.from_records(placed, request)
            return
        tagged = huggingface.has_tags(schema.names) and not request.text_columns
        native = _NATIVE in (schema.metadata or {}) or (
            "text" in schema.names and _has_layers(schema) and not request.text_columns
        )
        names = huggingface.tag_names(schema.names, schema.metadata) if tagged else ()
        columns = [] if tagged or native else text_rows.text_columns(schema.names, request, str(path))
        for number, row in enumerate(rows, start=1):
            where = f"{path}, row {number}"
            with request.guarded(row):
                if tagged:
                    yield huggingface.from_row(row, names, where, request.notices)
                elif native:
                    rest = json.loads(row.pop("other_keys", None) or "{}")
                    record = text_rows.plain(row)
                    _convert_values(record, _parsed)
                    yield jsonl.from_record(record | rest, where, request.notices)
                else:
                    yield text_rows.from_row(row, columns, where)


def write(documents: Iterable[Document], path: Path, notices: Notices) -> None:
    """`id` is a string column. `other_keys` holds, as JSON, whatever has no column or would be altered in one.

    A field's `value` is JSON too, since its keys vary.
    """
    with needs("files"):
        import pyarrow as pa
        from pyarrow import parquet
    text, number = pa.string(), pa.int64()
    span = {"start": number, "end": number}
    scored = {"label": text, "score": pa.float64(), "attributes": pa.struct(dict.fromkeys(MARKS, pa.bool_()))}
    evidence = pa.list_(pa.struct({"source": text, "text": text, "page": number}))
    links = pa.list_(pa.struct({"id": text, "name": text, "score": pa.float64(), "source": text}))
    found = {"text": text, "page": number, "sources": pa.list_(text), "evidence": evidence}
    field = span | {"role": text, "text": text, "score": pa.float64(), "value": text, "links": links}
    filled = {
        "anchor": pa.struct(span),
        "fields": pa.list_(pa.struct(field)),
        "annotated_roles": pa.list_(text),
    }
    columns = {
        "id": text,
        "text": text,
        "entities": pa.list_(pa.struct(span | scored | found | {"links": links, "candidates": links})),
        "relations": pa.list_(pa.struct({"head": pa.struct(span), "tail": pa.struct(span)} | scored)),
        "clusters": pa.list_(pa.list_(pa.struct(span))),
        "records": pa.list_(pa.struct(scored | filled)),
        "other_keys": text,
    }

    def row(document: Document) -> dict[str, Any]:
        exact = jsonl.to_record(document)
        record = json.loads(json.dumps(exact, ensure_ascii=False).encode(errors="replace"))
        record["id"] = None if document.id is None else str(record["id"])
        rest = {
            key: exact[key]
            for key in exact
            if key not in columns or (key in ("id", "text") and exact[key] != record[key])
        }
        _convert_values(record, json.dumps)
        for layer in ("entities", "relations", "records"):
            for item in record.get(layer, ()):
                attributes = item.get("attributes", {})
                marks = {name: attributes[name] for name in MARKS if isinstance(attributes.get(name), bool)}
                if "text" in rest or marks != attributes:
                    rest[layer] = exact[layer]
                item["attributes"] = marks or None
        return dict(record, other_keys=json_line(rest).strip() if rest else None)

    schema, rows = pa.schema(columns, metadata={_NATIVE: b"1"}), map(row, documents)
    with parquet.ParquetWriter(path, schema) as writer:
        for batch in batched(rows, ROWS_AT_ONCE):
            writer.write_table(pa.Table.from_pylist(batch, schema))


def _has_layers(schema: Any) -> bool:
    return any(
        column.name == "entities" or (column.name == "records" and column.type.num_fields)
        for column in schema
    )


def _convert_values(row: dict[str, Any], convert: Callable[[Any], Any]) -> None:
    """In place. Whatever is not shaped as records are is left for the reader to name."""

    def objects(value: Any) -> Iterator[dict[str, Any]]:
        return (item for item in value if isinstance(item, dict)) if isinstance(value, list) else iter(())

    for record in objects(row.get("records")):
        for field in objects(record.get("fields")):
            if field.get("value") is not None:
                field["value"] = convert(field["value"])


def _parsed(value: Any) -> Any:
    with suppress(TypeError, ValueError):
        return json.loads(value)
    return value
