"""Entities, triples and records as CSV or xlsx."""

from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from spanlore.core.document import Document
from spanlore.core.errors import Notices
from spanlore.formats.tables.record_rows import RecordTable
from spanlore.formats.tables.result_rows import ENTITY_COLUMNS, TRIPLE_COLUMNS, entity_rows, triple_rows
from spanlore.formats.tables.table_writing import Sheet, write_csv, write_workbook

_SUFFIXES = {"relations": ".triples.csv", "entities": ".entities.csv"}


def write(documents: Iterable[Document], out: TextIO, notices: Notices) -> None:
    """The richest table that has rows: records, triples or entities."""
    sheets = _sheets(documents)
    filled = [name for name in ("records", *_SUFFIXES) if sheets.get(name)] or list(sheets)[:1]
    for name in filled[1:]:
        notices.add(
            f"{name}-left-out",
            f"The table of {name} is left out (rows: {len(sheets[name]):,}). "
            f"End the name in {_SUFFIXES[name]} for it, or in .xlsx for every table.",
        )
    write_csv(sheets[filled[0]], out)


def write_entities(documents: Iterable[Document], out: TextIO, notices: Notices) -> None:
    sheet = Sheet(ENTITY_COLUMNS)
    for number, document in enumerate(documents, start=1):
        if document.relations or document.clusters:
            notices.add(
                "layers-lost", "Documents written without their relations and clusters", document.place
            )
        sheet.extend(entity_rows(document, number))
    write_csv(sheet, out)


def write_triples(documents: Iterable[Document], out: TextIO, notices: Notices) -> None:
    sheet = Sheet(TRIPLE_COLUMNS)
    for number, document in enumerate(documents, start=1):
        if document.relations is None:
            notices.add(
                "no-relations",
                "Documents that give no triples, as they have no relation layer",
                document.place,
            )
        sheet.extend(triple_rows(document, number))
    write_csv(sheet, out)


def write_xlsx(documents: Iterable[Document], path: Path, notices: Notices) -> None:
    write_workbook(_sheets(documents), path, notices)


def _sheets(documents: Iterable[Document]) -> dict[str, Sheet | RecordTable]:
    """One for each layer that a document has. Beside records, there is no empty one of entities."""
    entities, triples, records = Sheet(ENTITY_COLUMNS), Sheet(TRIPLE_COLUMNS), RecordTable()
    layers = {"entities"}
    for number, document in enumerate(documents, start=1):
        entities.extend(entity_rows(document, number))
        triples.extend(triple_rows(document, number))
        records.add(document, number)
        layers.update(document.layers())
    if "records" in layers and not entities:
        layers.remove("entities")
    sheets: dict[str, Sheet | RecordTable] = {"records": records, "entities": entities, "relations": triples}
    return {name: sheet for name, sheet in sheets.items() if name in layers}
