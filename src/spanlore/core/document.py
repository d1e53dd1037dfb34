"""A text and its annotations. Offsets count code points, end exclusive."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

from spanlore.core.annotations import (
    LAYERS,
    MARKS,
    Entity,
    Evidence,
    Field,
    Layer,
    Link,
    Record,
    Relation,
    Span,
)
from spanlore.core.errors import SpanloreError
from spanlore.core.links import best_link

__all__ = ["LAYERS", "MARKS", "Document", "Entity", "Evidence", "Field", "Link", "Record", "Relation", "Span"]
_LABEL_LISTS = ("annotated_labels", "annotated_record_labels")


@dataclass(frozen=True)
class Document:
    """A layer that is `None` was not annotated; an empty one was, and holds nothing.

    `words` and `sentences` are boundaries that the source gave, and `pages` the offset at which each page
    starts. `extra` holds the source's other keys, and `origin` its file and line. With `annotated_labels`,
    only entities of those labels were looked for. `drafted_by` marks a draft, which nobody has checked, and names
    its sources. With `partial_records`, the text may hold more records than are given. With
    `annotated_record_labels`, only records of those labels were looked for.
    """

    text: str
    id: str | int | None = None
    entities: Sequence[Entity] | None = None
    relations: Sequence[Relation] | None = None
    clusters: Sequence[Sequence[Span]] | None = None
    words: Sequence[Span] | None = field(default=None, repr=False)
    sentences: Sequence[Span] | None = field(default=None, repr=False)
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)
    origin: str = field(default="", compare=False, repr=False)
    pages: Sequence[int] | None = field(default=None, repr=False)
    annotated_labels: Sequence[str] | None = field(default=None, repr=False)
    drafted_by: tuple[str, ...] | None = field(default=None, repr=False)
    records: Sequence[Record] | None = None
    partial_records: bool = field(default=False, repr=False)
    annotated_record_labels: Sequence[str] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise SpanloreError(f"a text must be a string, found {type(self.text).__name__}", self.origin)
        for name, layer in self._frozen_layers():
            object.__setattr__(self, name, layer)

    @property
    def place(self) -> str:
        """How a message points at this document."""
        return self.origin or f"document {self.text[:30] if self.id is None else self.id!r}"

    def layers(self) -> dict[str, Sequence[Any]]:
        """Those that were annotated, by name."""
        return {name: layer for name in LAYERS if (layer := getattr(self, name)) is not None}

    def spans(self) -> Iterator[Span]:
        """Every annotated span: of entities, relations' arguments, mentions, anchors and fields."""
        for name, annotations in self.layers().items():
            for annotation in annotations:
                yield from LAYERS[name].spans(annotation)

    def unannotated(self) -> "Document":
        no_layers: dict[str, Any] = dict.fromkeys((*LAYERS, *_LABEL_LISTS))
        return replace(self, **no_layers, drafted_by=None, partial_records=False)

    def mapped(self, move: Callable[[Span], Span | None], **changes: Any) -> "Document":
        """With each annotated span where `move` puts it, and other fields, such as the text, as in `changes`.

        A span that it gives `None` for goes: its entity and relations with it, and it leaves its cluster.
        """
        moved: dict[str, Any] = {
            name: list(_moved_layer(LAYERS[name], layer, move)) for name, layer in self.layers().items()
        }
        return replace(self, **(moved | changes))

    def sliced(self, parts: Sequence[Span]) -> list["Document"]:
        """A document for each of these ranges, which are in order and do not overlap.

        Each has the annotations that lie inside it, and no boundaries of words, sentences or pages.
        """
        layers: list[dict[str, Any]] = [{name: [] for name in self.layers()} for _ in parts]
        for name, annotations in self.layers().items():
            for annotation in annotations:
                for at, spans in _by_part(LAYERS[name].spans(annotation), parts).items():
                    if (inside := LAYERS[name].with_spans(annotation, spans)) is not None:
                        layers[at][name].append(inside)
        return [
            replace(self, text=self.text[start:end], words=None, sentences=None, pages=None, **inside)
            for (start, end), inside in zip(parts, layers, strict=True)
        ]

    def at_least(self, score: float, relation_score: float | None = None) -> "Document":
        """Without what scores less: entities, with their relations, and relations, records and fields."""
        least = score if relation_score is None else relation_score
        if max(score, least) <= 0:
            return self
        entities = self.entities and [e for e in self.entities if e.score is None or e.score >= score]
        gone = {e.span for e in self.entities or ()} - {e.span for e in entities or ()}
        relations = self.relations and [
            r
            for r in self.relations
            if (r.score is None or r.score >= least) and gone.isdisjoint((r.head, r.tail))
        ]
        records = self.records and [
            replace(r, fields=tuple(f for f in r.fields if f.score is None or f.score >= score))
            for r in self.records
            if r.score is None or r.score >= score
        ]
        return replace(self, entities=entities, relations=relations, records=records)

    def to_records(self) -> list[dict[str, Any]]:
        """A flat dictionary for each entity, as `pandas.DataFrame` takes them."""
        fields = ("text", "label", "start", "end", "score", "page")
        linked = is_linked(self)
        return [
            {"document": self.id}
            | {name: getattr(entity, name) for name in fields}
            | {"evidence": entity.evidence[0].source if entity.evidence else None}
            | (link_columns(entity) if linked else {})
            for entity in self.entities or ()
        ]

    def _frozen_layers(self) -> Iterator[tuple[str, tuple[Any, ...]]]:
        for name in _LABEL_LISTS:
            if isinstance(labels := getattr(self, name), str):
                raise SpanloreError(f"{name} is a list of labels, not one string.", self.place)
            if labels is not None:
                yield name, tuple(sorted(set(labels)))
        if self.pages is not None:
            yield "pages", tuple(sorted(self.pages))
        with_text: dict[str, Callable[[Any], Any]] = {"entities": self._placed, "records": self._filled}
        for name, given in self.layers().items():
            layer = tuple(given)
            if not self._is_sound(name, layer):
                layer = tuple(_moved_layer(LAYERS[name], layer, self._inside))
            yield name, tuple(map(with_text[name], layer)) if name in with_text else layer
        if self.words is not None:
            yield "words", self._in_order(self.words, "word")
        if self.sentences is not None:
            yield "sentences", self._in_order(self.sentences, "sentence")

    def _is_sound(self, name: str, layer: Sequence[Any]) -> bool:
        """A quick look at the two layers that come by the million, which seldom need rebuilding."""
        length = len(self.text)
        if name == "entities":
            return all(0 <= entity.start < entity.end <= length for entity in layer)
        return name == "relations" and all(
            type(span) is Span and 0 <= span[0] < span[1] <= length
            for r in layer
            for span in (r.head, r.tail)
        )

    def _placed(self, entity: Entity) -> Entity:
        text, page = (
            self.text[entity.start : entity.end],
            bisect_right(self.pages or (), entity.start) or None,
        )
        return (
            entity if entity.text == text and entity.page == page else replace(entity, text=text, page=page)
        )

    def _filled(self, record: Record) -> Record:
        if isinstance(record.annotated_roles, str):
            raise SpanloreError("annotated_roles is a list of roles, not one string.", self.place)
        if all(f.text == self.text[f.start : f.end] for f in record.fields):
            return record
        fields = tuple(replace(f, text=self.text[f.start : f.end]) for f in record.fields)
        return replace(record, fields=fields)

    def _inside(self, span: Span) -> Span:
        start, end = span
        if not 0 <= start < end <= len(self.text):
            fault = "is empty or reversed" if start >= end else "lies outside its text"
            raise SpanloreError(
                f"the span {start}-{end} {fault} ({len(self.text)} characters). "
                "Offsets count code points from 0, end exclusive.",
                self.place,
            )
        return Span(start, end)

    def _in_order(self, spans: Sequence[Span], name: str) -> tuple[Span, ...]:
        checked = tuple(map(self._inside, spans))
        for before, after in pairwise(checked):
            if after.start < before.end:
                raise SpanloreError(
                    f"the {name} at {after.start}-{after.end} starts before the one before it ends. "
                    f"List {name}s in order, without overlap.",
                    self.place,
                )
        return checked


def _moved_layer(
    layer: Layer, annotations: Iterable[Any], move: Callable[[Span], Span | None]
) -> Iterator[Any]:
    for annotation in annotations:
        spans = {at: new for at, span in enumerate(layer.spans(annotation)) if (new := move(span))}
        if spans and (moved := layer.with_spans(annotation, spans)):
            yield moved


def _by_part(spans: Sequence[Span], parts: Sequence[Span]) -> dict[int, dict[int, Span]]:
    """For each part, the spans that lie inside it, by their index, counted from the part's start."""
    inside = defaultdict[int, dict[int, Span]](dict)
    for index, span in enumerate(spans):
        at = bisect_right(parts, span.start, key=lambda part: part.start) - 1
        if at >= 0 and parts[at].contains(span):
            inside[at][index] = span.shifted(-parts[at].start)
    return inside


def looked_for(document: Document, label: str) -> bool:
    """Whether it says something that the document has no entity of this label somewhere."""
    return document.annotated_labels is None or label in document.annotated_labels


def looked_for_records(document: Document, label: str) -> bool:
    """Whether it says something that the document has no record of this label somewhere."""
    labels = document.annotated_record_labels
    return (
        document.records is not None and not document.partial_records and (labels is None or label in labels)
    )


def has_all_records(document: Document) -> bool:
    """Whether no record, and no field of one, was left unmarked."""
    if document.partial_records or document.annotated_record_labels is not None:
        return False
    return all(record.annotated_roles is None for record in document.records or ())


def with_annotated(document: Document, labels: Iterable[str]) -> Document:
    """Only `labels` were looked for, unless the document says which were."""
    if document.entities is None or document.annotated_labels is not None:
        return document
    return replace(document, annotated_labels=list(labels))


def bare(document: Document) -> Document:
    """Its text and labels alone. An id, another column or evidence may say more about a person than the text."""
    entities = document.entities and [replace(e, evidence=(), candidates=()) for e in document.entities]
    return replace(document, id=None, extra={}, entities=entities)


def anchors(document: Document) -> set[Span]:
    """What a relation may point at: entities, and the mentions of clusters."""
    return {entity.span for entity in document.entities or ()}.union(*document.clusters or ())


def text_order(entity: Entity) -> tuple[int, int]:
    return entity.start, -entity.end


def is_linked(document: Document) -> bool:
    return any(entity.links is not None for entity in document.entities or ())


def link_columns(entity: Entity) -> dict[str, str | None]:
    """Of its best link, for a table. A candidate is never shown here."""
    link = best_link(entity)
    return {f"link_{name}": getattr(link, name, None) for name in ("id", "name", "source")}


def as_gold(document: Document) -> Document:
    if document.drafted_by is not None:
        raise SpanloreError(
            "is a draft, which nobody has checked. Check it with `spanlore serve --queue`, "
            "or learn from it with `spanlore train --drafts`.",
            document.place,
        )
    return document
