"""SpERT JSON: an array of tokenised texts. A relation names its arguments by their place in `entities`."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TextIO

from pydantic import BaseModel, ConfigDict

from spanlore.document import Document, Entity, Relation
from spanlore.errors import Notices, SpanloreError
from spanlore.formats.records import Label, Token, json_line, json_records, present, validated
from spanlore.formats.tokens import Tokens, TokenText, note_lost_scores


class _Entity(BaseModel):
    type: Label
    start: int
    end: int


class _Relation(BaseModel):
    type: Label
    head: int
    tail: int


class _Document(BaseModel):
    model_config = ConfigDict(extra="allow")

    orig_id: Any = None
    tokens: list[Token]
    entities: list[_Entity] | None = None
    relations: list[_Relation] | None = None


def read(path: Path, notices: Notices) -> Iterator[Document]:
    for record, where in json_records(path):
        row = validated(_Document, record, where)
        text = TokenText([row.tokens], where)
        entities = [
            Entity(*text.span(entity.start, entity.end), entity.type) for entity in row.entities or ()
        ]
        relations = [_relation(relation, entities, where) for relation in row.relations or ()]
        yield text.document(
            id=row.orig_id,
            entities=None if row.entities is None else entities,
            relations=None if row.relations is None else relations,
            extra=row.model_extra or {},
        )


def write(documents: Iterable[Document], out: TextIO, notices: Notices) -> None:
    out.write("[\n")
    for number, document in enumerate(documents):
        out.write(("," if number else "") + json_line(_record(document, notices)))
    out.write("]\n")


def _relation(row: _Relation, entities: list[Entity], where: str) -> Relation:
    for index in (row.head, row.tail):
        if not 0 <= index < len(entities):
            raise SpanloreError(
                f"a {row.type!r} relation points at entity {index}, but there are {len(entities)}. Count from 0.",
                where,
            )
    return Relation(entities[row.head].span, entities[row.tail].span, row.type)


def _record(document: Document, notices: Notices) -> dict[str, Any]:
    note_lost_scores(document, notices)
    if document.clusters:
        notices.add("clusters-lost", "Documents written without their clusters", document.place)
    entities = document.entities or ()
    tokens = Tokens.of(document, [entity.span for entity in entities])
    places = {entity.span: place for place, entity in enumerate(entities)}
    relations = []
    for relation in document.relations or ():
        if relation.head in places and relation.tail in places:
            relations.append(
                {"type": relation.label, "head": places[relation.head], "tail": places[relation.tail]}
            )
        else:
            notices.add(
                "relation-lost", "Relations left out because an argument is no entity", document.place
            )
    record = present(
        tokens=tokens.texts,
        entities=document.entities
        and [{"type": e.label, **tokens.range_of(e.span)._asdict()} for e in entities],
        relations=None if document.relations is None else relations,
        orig_id=document.id,
    )
    return record | {key: value for key, value in document.extra.items() if key not in _Document.model_fields}
