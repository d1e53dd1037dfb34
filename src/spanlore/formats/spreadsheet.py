"""Entities or triples as CSV that is safe to open in a spreadsheet."""

import csv
from collections.abc import Iterable
from itertools import chain, islice
from typing import Any, TextIO

from spanlore.core.document import Document
from spanlore.core.errors import Notices
from spanlore.formats.graph import merged_graph, name_of

_ENTITY_COLUMNS = (
    "document",
    "text",
    "label",
    "start",
    "end",
    "score",
    "page",
    "evidence",
    "link_id",
    "link_name",
)
_TRIPLE_COLUMNS = (
    "head",
    "relation",
    "tail",
    "head_label",
    "tail_label",
    "score",
    "document",
    "sentence",
    "head_id",
    "tail_id",
)


def write(documents: Iterable[Document], out: TextIO, notices: Notices) -> None:
    """Triples if the documents have a relation layer, and otherwise entities."""
    rest = iter(documents)
    first = list(islice(rest, 1))
    writer = write_triples if first and first[0].relations is not None else write_entities
    writer(chain(first, rest), out, notices)


def write_entities(documents: Iterable[Document], out: TextIO, notices: Notices) -> None:
    table = csv.writer(out)
    table.writerow(_ENTITY_COLUMNS)
    for number, document in enumerate(documents, start=1):
        if document.relations or document.clusters:
            notices.add(
                "layers-lost", "Documents written without their relations and clusters", document.place
            )
        for record in document.to_records():
            row = record | {"document": name_of(document, number)}
            table.writerow(_inert(row.get(column)) for column in _ENTITY_COLUMNS)


def write_triples(documents: Iterable[Document], out: TextIO, notices: Notices) -> None:
    table = csv.writer(out)
    table.writerow(_TRIPLE_COLUMNS)
    for number, document in enumerate(documents, start=1):
        if document.relations is None:
            notices.add(
                "no-relations",
                "Documents that give no triples, as they have no relation layer",
                document.place,
            )
        for head, tail, label, score, sentence in merged_graph(document)[1]:
            row = (
                head.name,
                label,
                tail.name,
                head.label,
                tail.label,
                score,
                name_of(document, number),
                sentence,
                head.link_id,
                tail.link_id,
            )
            table.writerow(map(_inert, row))


def _inert(cell: Any) -> Any:
    """A spreadsheet would run a cell that begins as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
