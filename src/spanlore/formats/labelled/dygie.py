"""DyGIE JSONL: sentences of tokens. Indices count tokens over the whole document, end inclusive."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import Annotated, Any, TextIO

import pydantic

from spanlore.core.document import Document, Entity, Field, Record, Relation, Span
from spanlore.core.errors import Notices
from spanlore.core.validation import validated
from spanlore.formats.json_objects import Label, Schema, Token, json_line, present, read_records
from spanlore.formats.jsonl import passed_through
from spanlore.formats.labelled.tokens import Tokens, TokenText
from spanlore.formats.request import Request

# DyGIE++ refuses any other key, unless it begins with an underscore and has a value for each sentence.
_ACCEPTED = re.compile(r"dataset|weight|events|predicted_(ner|relations|clusters|events)|event_clusters")
# Its trigger and then its arguments. A trigger is one token, though some data sets give its last as well.
_Event = Annotated[list[tuple[int, int, Label] | tuple[int, Label]], pydantic.Field(min_length=1)]


class _Document(Schema):
    doc_key: Any = None
    sentences: list[list[Token]]
    ner: list[list[tuple[int, int, Label]]] | None = None
    relations: list[list[tuple[int, int, int, int, Label]]] | None = None
    clusters: list[list[tuple[int, int]]] | None = None
    events: list[list[_Event]] | None = None


def read(path: Path, request: Request) -> Iterator[Document]:
    return read_records(path, request, _document)


def write(documents: Iterable[Document], out: TextIO, notices: Notices) -> None:
    for number, document in enumerate(documents, start=1):
        out.write(json_line(_record(document, number, notices)))


def _document(record: Any, where: str) -> Document:
    row = validated(_Document, record, where)
    text = TokenText(row.sentences, where)

    def span(first: int, last: int) -> Span:
        return text.span(first, last + 1)

    def event(parts: _Event) -> Record:
        (anchor, label), *arguments = ((span(part[0], int(part[-2])), str(part[-1])) for part in parts)
        return Record(label, anchor, tuple(Field(role, *where) for where, role in arguments))

    entities = [Entity(*span(first, last), label) for first, last, label in chain(*row.ner or ())]
    relations = [Relation(span(a, b), span(c, d), label) for a, b, c, d, label in chain(*row.relations or ())]
    others = {
        key.removeprefix("_"): value[0] if key[:1] == "_" and _repeats(value, len(row.sentences)) else value
        for key, value in row.other_keys.items()
    }
    return text.document(
        id=row.doc_key,
        entities=None if row.ner is None else entities,
        relations=None if row.relations is None else relations,
        clusters=row.clusters and [[span(*mention) for mention in cluster] for cluster in row.clusters],
        records=None if row.events is None else list(map(event, chain(*row.events))),
        extra=passed_through(others),
    )


def _record(document: Document, number: int, notices: Notices) -> dict[str, Any]:
    spans = list(document.spans())
    # A relation or an event must lie within one sentence.
    reaches = [Span(min(*r.head, *r.tail), max(*r.head, *r.tail)) for r in document.relations or ()]
    reaches += (record.extent for record in document.records or ())
    tokens = Tokens.of(document, spans + reaches)
    if reaches and tokens.sentences != Tokens.of(document, spans).sentences:
        notices.add(
            "joined",
            "Documents with sentences joined, as a relation or a record crosses them",
            document.place,
        )

    def ends(span: Span) -> tuple[int, int]:
        first, end = tokens.range_of(span)
        return first, end - 1

    def by_sentence(items: Iterable[Any], first: Callable[[Any], int] = itemgetter(0)) -> list[list[Any]]:
        sentences: list[list[Any]] = [[] for _ in tokens.sentences[1:]]
        for item in items:
            sentences[bisect_right(tokens.sentences, first(item)) - 1].append(item)
        return sentences

    def event(record: Record) -> list[tuple[Any, ...]]:
        first, last = ends(record.anchor)
        if first < last:
            notices.add("trigger-cut", "Anchors cut to their first token, as DyGIE requires", document.place)
        return [(first, record.label), *((*ends(field.span), field.role) for field in record.fields)]

    events = by_sentence(map(event, document.records or ()), lambda parts: parts[0][0])
    entities = by_sentence((*ends(e.span), e.label) for e in document.entities or ())
    relations = by_sentence((*ends(r.head), *ends(r.tail), r.label) for r in document.relations or ())
    record = present(
        doc_key=str(number if document.id is None else document.id),
        sentences=[tokens.texts[start:end] for start, end in tokens.sentence_ranges],
        ner=None if document.entities is None else entities,
        relations=None if document.relations is None else relations,
        clusters=document.clusters and [list(map(ends, cluster)) for cluster in document.clusters],
        events=None if document.records is None else events,
    )
    count = len(tokens.sentence_ranges)
    for key, value in document.extra.items():
        is_by_sentence = isinstance(value, list) and len(value) == count and not _repeats(value, count)
        if _ACCEPTED.fullmatch(key) and key not in record:
            record[key] = value
        else:
            record[f"_{key}"] = value if is_by_sentence else [value] * count
    return record


def _repeats(value: Any, sentences: int) -> bool:
    return isinstance(value, list) and bool(value) and value == value[:1] * sentences
