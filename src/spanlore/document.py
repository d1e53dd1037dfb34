"""A text and its annotations. Offsets count code points, end exclusive."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, NamedTuple

from spanlore.errors import SpanloreError


class Span(NamedTuple):
    start: int
    end: int

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    def contains(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end


@dataclass(frozen=True, slots=True)
class Evidence:
    """A passage that was read to decide an entity."""

    source: str
    text: str


@dataclass(frozen=True, slots=True)
class Entity:
    """A labelled span. Its document sets `text`; equality is by span and label."""

    start: int
    end: int
    label: str
    text: str = field(default="", compare=False)
    score: float | None = field(default=None, compare=False)
    evidence: tuple[Evidence, ...] = field(default=(), compare=False)

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)


@dataclass(frozen=True, slots=True)
class Relation:
    head: Span
    tail: Span
    label: str
    score: float | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Document:
    """A layer that is `None` was not annotated; an empty one was, and holds nothing.

    `words` and `sentences` are boundaries that the source gave. `extra` holds the source's other keys, and
    `origin` its file and line.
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

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise SpanloreError(f"a text must be a string, found {type(self.text).__name__}", self.origin)
        for name, layer in self._frozen_layers():
            object.__setattr__(self, name, layer)

    @property
    def place(self) -> str:
        """How a message points at this document."""
        return self.origin or f"document {self.text[:30] if self.id is None else self.id!r}"

    def spans(self) -> Iterator[Span]:
        """Every annotated span: of entities, of relations' arguments and of mentions."""
        yield from (entity.span for entity in self.entities or ())
        yield from (span for relation in self.relations or () for span in (relation.head, relation.tail))
        yield from (mention for cluster in self.clusters or () for mention in cluster)

    def unannotated(self) -> "Document":
        return replace(self, entities=None, relations=None, clusters=None)

    def _frozen_layers(self) -> Iterator[tuple[str, tuple[Any, ...]]]:
        if self.entities is not None:
            yield "entities", tuple(replace(e, text=self._slice(e.span)) for e in self.entities)
        if self.relations is not None:
            inside = self._inside
            yield (
                "relations",
                tuple(replace(r, head=inside(r.head), tail=inside(r.tail)) for r in self.relations),
            )
        if self.clusters is not None:
            yield "clusters", tuple(tuple(map(self._inside, cluster)) for cluster in self.clusters)
        if self.words is not None:
            yield "words", self._in_order(self.words, "word")
        if self.sentences is not None:
            yield "sentences", self._in_order(self.sentences, "sentence")

    def _slice(self, span: Span) -> str:
        start, end = self._inside(span)
        return self.text[start:end]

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
