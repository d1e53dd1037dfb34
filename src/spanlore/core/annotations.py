"""What is marked in a text, and the table of layers. Offsets count code points, end exclusive."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

MARKS = ("negated", "uncertain")  # the attributes that a model sets


class Span(NamedTuple):
    start: int
    end: int

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    def contains(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end

    def shifted(self, by: int) -> "Span":
        return Span(self.start + by, self.end + by)


@dataclass(frozen=True, slots=True)
class Evidence:
    """A passage that was read to decide an entity."""

    source: str
    text: str

    @property
    def page(self) -> int | None:
        """Of a passage from a PDF, whose source ends in `#page=3`."""
        _, mark, number = self.source.rpartition("#page=")
        return int(number) if mark and number.isdecimal() and len(number) < 10 else None


@dataclass(frozen=True, slots=True)
class Link:
    """A term that an entity names. An id belongs to its list, which `source` names where it is known."""

    id: str
    name: str | None = field(default=None, compare=False)
    score: float | None = field(default=None, compare=False)
    source: str | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class Entity:
    """A labelled span. Its document sets `text` and `page`; equality is by span and label.

    `links` has the best first. It is empty for an entity that is in no list, and `None` if nobody looked.
    `candidates` are guesses at its term, the best first. Nothing is renamed or merged on a guess.
    In a draft, `sources` names those that gave it. Of its `attributes`, a model sets `negated` and `uncertain`.
    """

    start: int
    end: int
    label: str
    text: str = field(default="", compare=False)
    score: float | None = field(default=None, compare=False)
    evidence: tuple[Evidence, ...] = field(default=(), compare=False)
    page: int | None = field(default=None, compare=False, repr=False)
    links: tuple[Link, ...] | None = field(default=None, compare=False)
    sources: tuple[str, ...] = field(default=(), compare=False, repr=False)
    attributes: Mapping[str, Any] = field(default_factory=dict, compare=False)
    candidates: tuple[Link, ...] = field(default=(), compare=False, repr=False)

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)


@dataclass(frozen=True, slots=True)
class Relation:
    head: Span
    tail: Span
    label: str
    score: float | None = field(default=None, compare=False)
    attributes: Mapping[str, Any] = field(default_factory=dict, compare=False)


@dataclass(frozen=True, slots=True)
class Field:
    """A span in one of a record's roles. Its document sets `text`; equality is by role and span.

    `value` is the number, amount or date that the text spells, as JSON holds it. `links` are as an entity's.
    """

    role: str
    start: int
    end: int
    text: str = field(default="", compare=False)
    score: float | None = field(default=None, compare=False)
    value: Mapping[str, Any] | None = field(default=None, compare=False)
    links: tuple[Link, ...] | None = field(default=None, compare=False, repr=False)

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)


@dataclass(frozen=True, slots=True, eq=False)
class Record:
    """An event, or a row of a form. Its `anchor` is its trigger, or else the span of one of its fields.

    A role may repeat, and a span may fill several. With `annotated_roles`, only those roles are known to be
    complete: the others may have fields that nobody marked. Equality is by label, anchor and fields in any order.
    """

    label: str
    anchor: Span
    fields: tuple[Field, ...] = ()
    score: float | None = None
    attributes: Mapping[str, Any] = field(default_factory=dict)
    annotated_roles: tuple[str, ...] | None = field(default=None, repr=False)

    @property
    def spans(self) -> tuple[Span, ...]:
        """Its anchor, and then its fields'."""
        return self.anchor, *(f.span for f in self.fields)

    @property
    def extent(self) -> Span:
        starts, ends = zip(*self.spans, strict=True)
        return Span(min(starts), max(ends))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Record) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> tuple[str, Span, frozenset[Field]]:
        return self.label, self.anchor, frozenset(self.fields)


class Layer(NamedTuple):
    """All that a document needs to know to check, move and slice one kind of annotation.

    `with_spans` gets an annotation and those of its spans that remain, at least one, by their index in `spans`.
    It gives `None` if the annotation cannot do without the others.
    """

    spans: Callable[[Any], Sequence[Span]]
    with_spans: Callable[[Any, Mapping[int, Span]], Any]


_Marked = TypeVar("_Marked", Entity, Field)


def _moved(item: _Marked, span: Span) -> _Marked:
    start, end = span
    return item if (start, end) == (item.start, item.end) else replace(item, start=start, end=end)


def _relation_with(relation: Relation, spans: Mapping[int, Span]) -> Relation | None:
    return replace(relation, head=spans[0], tail=spans[1]) if len(spans) == 2 else None


def _record_with(record: Record, spans: Mapping[int, Span]) -> Record | None:
    """A role that loses a field is no longer complete."""
    if 0 not in spans:
        return None
    numbered = list(enumerate(record.fields, 1))
    fields = tuple(_moved(f, spans[at]) for at, f in numbered if at in spans)
    roles = record.annotated_roles
    if lost := {f.role for at, f in numbered if at not in spans}:
        roles = tuple(sorted(set(roles if roles is not None else (f.role for f in fields)) - lost))
    return replace(record, anchor=spans[0], fields=fields, annotated_roles=roles)


# By the name of the document's field.
LAYERS = {
    "entities": Layer(lambda entity: (entity.span,), lambda entity, spans: _moved(entity, spans[0])),
    "relations": Layer(lambda relation: (relation.head, relation.tail), _relation_with),
    "clusters": Layer(tuple, lambda _, mentions: tuple(mentions.values())),
    "records": Layer(lambda record: record.spans, _record_with),
}
