"""A document's entities and relations as rows of a table, with its id and its other columns."""

from collections.abc import Iterator, Mapping
from typing import Any

from spanlore.core.document import MARKS, Document, Entity, Relation, Span, link_columns
from spanlore.core.links import best_candidate
from spanlore.formats.tables.graph import merged_graph
from spanlore.report.privacy import without_folders

ENTITY_COLUMNS = (
    *("document", "text", "label", "start", "end", "score", "page", "evidence"),
    *("link_id", "link_name", "link_source", "candidate_id", "candidate_name", *MARKS),
)
TRIPLE_COLUMNS = (
    *("head", "relation", "tail", "head_label", "tail_label", "score", "document", "sentence"),
    *("head_id", "tail_id", "head_start", "head_end", "tail_start", "tail_end", *MARKS),
)
Row = dict[str, Any]


def entity_rows(document: Document, number: int) -> Iterator[Row]:
    for entity, record in zip(document.entities or (), document.to_records(), strict=True):
        row = (
            record | {"document": id_of(document, number)} | link_columns(entity) | candidate_columns(entity)
        )
        row |= {source: without_folders(row[source]) for source in ("evidence", "link_source") if row[source]}
        yield _with_attributes(row, entity, document)


def triple_rows(document: Document, number: int) -> Iterator[Row]:
    for head, tail, relation, sentence in merged_graph(document)[1] if document.relations else ():
        row: Row = {"head": head.name, "relation": relation.label, "tail": tail.name}
        row |= {"head_label": head.label, "tail_label": tail.label, "score": relation.score}
        row |= {"document": id_of(document, number), "sentence": sentence}
        row |= {"head_id": head.link_id, "tail_id": tail.link_id}
        row |= offset_columns(head.entity_for(relation.head), tail.entity_for(relation.tail))
        yield _with_attributes(row, relation, document)


def candidate_columns(entity: Entity) -> Row:
    guess = best_candidate(entity)
    return {"candidate_id": guess and guess.id, "candidate_name": guess and guess.name}


def offset_columns(head: Span, tail: Span) -> Row:
    return {"head_start": head.start, "head_end": head.end, "tail_start": tail.start, "tail_end": tail.end}


def id_of(document: Document, number: int) -> str | int:
    return number if document.id is None else document.id


def widened(row: Row, *others: Mapping[str, Any]) -> Row:
    """A further column is renamed where it would take the place of one that is there."""
    for name, value in (item for columns in others for item in columns.items()):
        while name in row:
            name = f"source_{name}"
        row[name] = value
    return row


def mark_columns(attributes: Mapping[str, Any]) -> tuple[Row, Row]:
    """The marks, which are always true or false, and the other attributes.

    A mark that says more, as "probable" does, is among both.
    """
    others = {
        key: value for key, value in attributes.items() if key not in MARKS or not isinstance(value, bool)
    }
    return {mark: bool(attributes.get(mark)) for mark in MARKS}, others


def _with_attributes(row: Row, annotation: Entity | Relation, document: Document) -> Row:
    marks, others = mark_columns(annotation.attributes)
    return widened(row | marks, others, document.extra)
