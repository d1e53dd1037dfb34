"""The native format: one JSON object a document."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any, Self, TextIO

from pydantic import BaseModel, ConfigDict, model_validator

from spanlore.core.document import Document, Entity, Evidence, Field, Link, Record, Relation, Span
from spanlore.core.errors import Notices, SpanloreError
from spanlore.core.validation import validated
from spanlore.formats.json_objects import Label, Text, json_line, parsed, present, read_records
from spanlore.formats.request import Request


class _Record(BaseModel):
    model_config = ConfigDict(extra="allow", allow_inf_nan=False)


class _Span(_Record):
    start: int
    end: int
    text: Any = None

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)


class _Evidence(_Record):
    source: str
    text: str


class _Link(_Record, coerce_numbers_to_str=True):
    id: str
    name: str | None = None
    score: float | None = None
    source: str | None = None


class EntityRecord(_Span):
    label: Label
    score: float | None = None
    evidence: list[_Evidence] | None = None
    page: Any = None
    links: list[_Link] | None = None
    candidates: list[_Link] | None = None
    sources: tuple[str, ...] | None = None
    attributes: dict[str, Any] | None = None


class RelationRecord(_Record):
    head: _Span
    tail: _Span
    label: Label
    score: float | None = None
    attributes: dict[str, Any] | None = None


class FieldRecord(_Span):
    role: Label
    score: float | None = None
    value: dict[str, Any] | None = None
    links: list[_Link] | None = None


class EventRecord(_Record):
    """One of a document's `records`."""

    label: Label
    anchor: _Span | None = None
    fields: list[FieldRecord] | None = None
    score: float | None = None
    attributes: dict[str, Any] | None = None
    annotated_roles: tuple[Label, ...] | None = None

    @model_validator(mode="after")
    def _has_a_place(self) -> Self:
        if not (self.anchor or self.fields):
            raise ValueError('a record needs an "anchor" or "fields"')
        return self

    @property
    def spans(self) -> list[_Span]:
        """The first is its anchor."""
        return [*([self.anchor] if self.anchor else ()), *(self.fields or ())]


class DocumentRecord(_Record):
    text: Text
    id: Any = None
    annotated_labels: list[Label] | None = None
    drafted_by: tuple[str, ...] | None = None
    entities: list[EntityRecord] | None = None
    relations: list[RelationRecord] | None = None
    clusters: list[list[_Span]] | None = None
    records: list[EventRecord] | None = None
    partial_records: bool | None = None
    annotated_record_labels: list[Label] | None = None
    word_offsets: list[Span] | None = None
    sentence_offsets: list[Span] | None = None
    page_offsets: list[int] | None = None


KEYS = frozenset(DocumentRecord.model_fields)


def read(path: Path, request: Request) -> Iterator[Document]:
    return read_records(path, request, lambda record, where: from_record(record, where, request.notices))


def from_bytes(content: bytes, path: Path) -> list[Document]:
    """Of a file that `write` made."""
    lines = enumerate(content.decode("utf-8-sig", errors="replace").split("\n"), start=1)
    return [
        from_record(parsed(line, path, n), f"{path}, line {n}", Notices())
        for n, line in lines
        if line.strip()
    ]


def write(documents: Iterable[Document], out: TextIO, notices: Notices) -> None:
    for document in documents:
        out.write(json_line(to_record(document)))


def from_record(record: Any, where: str, notices: Notices) -> Document:
    if isinstance(record, dict) and isinstance(record.get("records"), str | int | float):
        notices.add("source-records", 'Documents whose "records" is no list, kept as "source_records"', where)
        record = {"source_records" if key == "records" else key: value for key, value in record.items()}
    row = validated(DocumentRecord, record, where)
    document = Document(
        text=row.text,
        id=row.id,
        entities=None if row.entities is None else [_entity(entity, row.text) for entity in row.entities],
        relations=None if row.relations is None else [_relation(relation) for relation in row.relations],
        clusters=None if row.clusters is None else [[m.span for m in cluster] for cluster in row.clusters],
        records=None if row.records is None else list(map(record_of, row.records)),
        partial_records=bool(row.partial_records),
        annotated_record_labels=row.annotated_record_labels,
        words=row.word_offsets,
        sentences=row.sentence_offsets,
        pages=row.page_offsets,
        extra=row.model_extra or {},
        origin=where,
        annotated_labels=row.annotated_labels,
        drafted_by=row.drafted_by,
    )
    ends = [end for relation in row.relations or () for end in (relation.head, relation.tail)]
    in_records = [span for event in row.records or () for span in event.spans]
    for span in chain(row.entities or (), ends, *row.clusters or (), in_records):
        if span.text is not None and span.text != row.text[span.start : span.end]:
            _check_text(span, document)
    for annotation in chain(row.entities or (), row.relations or (), row.records or (), in_records):
        if annotation.model_extra:
            notices.add("unknown-keys", "Annotations whose extra keys were not kept", where)
    for key in document.extra:
        if key.lower() in KEYS:
            raise SpanloreError(f'found the key "{key}". Write it in lower case, or rename it.', where)
    return document


def passed_through(values: Mapping[str, Any]) -> dict[str, Any]:
    """Another format's further keys, renamed where they would be taken for ours."""
    return {f"source_{key}" if key.lower() in KEYS else key: value for key, value in values.items()}


def to_record(document: Document) -> dict[str, Any]:
    record = present(
        id=document.id,
        text=document.text,
        annotated_labels=document.annotated_labels,
        drafted_by=document.drafted_by,
        entities=document.entities and [_entity_record(entity) for entity in document.entities],
        relations=document.relations and [_relation_record(relation) for relation in document.relations],
        clusters=document.clusters and [[m._asdict() for m in cluster] for cluster in document.clusters],
        records=document.records and list(map(_event_record, document.records)),
        partial_records=document.partial_records or None,
        annotated_record_labels=document.annotated_record_labels,
        word_offsets=document.words,
        sentence_offsets=document.sentences,
        page_offsets=document.pages,
    )
    return record | {key: value for key, value in document.extra.items() if key not in KEYS}


def record_of(row: EventRecord) -> Record:
    fields = tuple(
        Field(f.role, f.start, f.end, score=f.score, value=f.value, links=_links(f.links))
        for f in row.fields or ()
    )
    attributes = present(**row.attributes or {})
    return Record(row.label, row.spans[0].span, fields, row.score, attributes, row.annotated_roles)


def _entity(row: EntityRecord, text: str) -> Entity:
    return Entity(
        row.start,
        row.end,
        row.label,
        text[row.start : row.end],  # which spares the document a second entity
        score=row.score,
        evidence=tuple(Evidence(p.source, p.text) for p in row.evidence) if row.evidence else (),
        links=_links(row.links),
        candidates=_links(row.candidates) or (),
        sources=row.sources or (),
        attributes=present(**row.attributes) if row.attributes else {},
    )


def _links(rows: list[_Link] | None) -> tuple[Link, ...] | None:
    return None if rows is None else tuple(Link(row.id, row.name, row.score, row.source) for row in rows)


def _relation(row: RelationRecord) -> Relation:
    return Relation(row.head.span, row.tail.span, row.label, row.score, present(**row.attributes or {}))


def _check_text(span: _Span, document: Document) -> None:
    covered = document.text[span.start : span.end]
    if isinstance(span.text, str) and span.text.split() != covered.split():
        raise SpanloreError(
            f"the span {span.start}-{span.end} covers {covered[:60]!r}, not {span.text[:60]!r}. "
            "Offsets count code points from 0, end exclusive.",
            document.place,
        )


def _entity_record(entity: Entity) -> dict[str, Any]:
    evidence = [present(source=p.source, text=p.text, page=p.page) for p in entity.evidence]
    return present(
        **entity.span._asdict(),
        label=entity.label,
        text=entity.text,
        score=entity.score,
        page=entity.page,
        links=None if entity.links is None else list(map(_link_record, entity.links)),
        candidates=list(map(_link_record, entity.candidates)) or None,
        attributes=dict(entity.attributes) or None,
        sources=entity.sources or None,
        evidence=evidence or None,
    )


def _event_record(record: Record) -> dict[str, Any]:
    return present(
        label=record.label,
        anchor=record.anchor._asdict(),
        score=record.score,
        attributes=dict(record.attributes) or None,
        annotated_roles=record.annotated_roles,
        fields=list(map(_field_record, record.fields)),
    )


def _field_record(field: Field) -> dict[str, Any]:
    return present(
        role=field.role,
        **field.span._asdict(),
        text=field.text,
        score=field.score,
        value=None if field.value is None else dict(field.value),
        links=None if field.links is None else list(map(_link_record, field.links)),
    )


def _link_record(link: Link) -> dict[str, Any]:
    return present(id=link.id, name=link.name, score=link.score, source=link.source)


def _relation_record(relation: Relation) -> dict[str, Any]:
    return present(
        head=relation.head._asdict(),
        tail=relation.tail._asdict(),
        label=relation.label,
        score=relation.score,
        attributes=dict(relation.attributes) or None,
    )
