"""What labelling tools' formats have in common: spans with ids, and relations between the ids."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from spanlore.core.document import Document, Entity, Field, Link, Record, Relation, Span, text_order
from spanlore.core.errors import Notices, SpanloreError
from spanlore.formats.json_objects import Schema
from spanlore.formats.jsonl import passed_through
from spanlore.formats.labelled import offsets
from spanlore.formats.labelled.offsets import RawSpan
from spanlore.formats.request import Request


class SpanRecord(Schema):
    start: int
    end: int
    text: Any = None

    @property
    def raw(self) -> RawSpan:
        return RawSpan(self.start, self.end, self.text if isinstance(self.text, str) else None)


class Event(NamedTuple):
    """Its trigger and arguments are spans' keys. In `incomplete_roles`, an argument was left out."""

    label: str
    trigger: Hashable
    arguments: list[tuple[str, Hashable]]
    incomplete_roles: set[str]
    attributes: dict[str, Any]


class Layers(NamedTuple):
    """What some document of an export has. `roles` are by an event's label."""

    entities: bool
    relations: bool
    clusters: bool
    roles: Mapping[str, set[str]]

    @classmethod
    def of(cls, standoffs: Sequence["Standoff"]) -> "Layers":
        roles: dict[str, set[str]] = {}
        for event in (event for standoff in standoffs for event in standoff.events):
            roles.setdefault(event.label, set()).update(role for role, _ in event.arguments)
        return cls(
            not roles or any(s.labels for s in standoffs),
            any(s.relations for s in standoffs),
            any(s.clusters for s in standoffs),
            roles,
        )


@dataclass
class Standoff:
    """A document whose offsets are not yet in code points. A span without a label is no entity."""

    text: str
    where: str
    id: Any = None
    extra: Mapping[str, Any] = field(default_factory=dict)
    annotated: bool = True
    annotated_labels: Sequence[str] | None = None  # its spans are right, but nobody looked for other labels
    has_relations: bool = True  # False if they are known not to have been looked for
    spans: dict[Hashable, tuple[RawSpan, list[str]]] = field(default_factory=dict)
    relations: list[tuple[Hashable, Hashable, str]] = field(default_factory=list)
    clusters: Sequence[Sequence[Hashable]] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    partial_records: bool = False
    links: dict[Hashable, tuple[Link, ...]] = field(default_factory=dict)
    # By a span's key, or by a relation as it stands in `relations`.
    attributes: defaultdict[Hashable, dict[str, Any]] = field(default_factory=lambda: defaultdict(dict))

    @property
    def raw_spans(self) -> list[RawSpan]:
        return [raw for raw, _ in self.spans.values()]

    @property
    def labels(self) -> set[str]:
        return {label for _, labels in self.spans.values() for label in labels}

    def add_span(self, key: Hashable, raw: RawSpan, labels: Iterable[str]) -> None:
        known, all_labels = self.spans.setdefault(key, (raw, []))
        if known[:2] != raw[:2]:
            raise SpanloreError(f"two spans have the id {key!r}. Give each its own.", self.where)
        all_labels += labels

    def document(self, counting: str, layers: Layers) -> Document:
        spans = dict(zip(self.spans, offsets.spans_under(self.text, self.raw_spans, counting), strict=True))
        for (start, end, stored), span in zip(self.raw_spans, spans.values(), strict=True):
            if stored is not None and not offsets.holds(self.text, span, stored):
                raise SpanloreError(
                    f"the span {start}-{end} covers {self.text[slice(*span)][:60]!r}, not {stored[:60]!r}. "
                    "Was the text changed after it was labelled?",
                    self.where,
                )

        def at(key: Hashable, owner: str = "a relation") -> Span:
            if key not in spans:
                message = f"{owner} points at {key!r}, which is no span. Add or remove it."
                raise SpanloreError(message, self.where)
            return spans[key]

        def record(event: Event) -> Record:
            fields = (Field(r, *at(key, "an event"), links=self.links.get(key)) for r, key in event.arguments)
            lost = event.incomplete_roles
            return Record(
                event.label,
                at(event.trigger, "an event"),
                tuple(fields),
                attributes=event.attributes,
                annotated_roles=tuple(sorted(layers.roles[event.label] - lost)) if lost else None,
            )

        entities = [
            Entity(*spans[key], label, links=self.links.get(key), attributes=self.attributes[key])
            for key, (_, labels) in self.spans.items()
            for label in labels
        ]
        relations = [
            Relation(at(head), at(tail), label, attributes=self.attributes[head, tail, label])
            for head, tail, label in self.relations
        ]
        clusters = [sorted(map(at, keys)) for keys in self.clusters]
        has_relations = bool(relations) or (self.has_relations and self.annotated_labels is None)
        return Document(
            self.text,
            id=self.id,
            entities=sorted(entities, key=text_order) if layers.entities and self.annotated else None,
            relations=relations if layers.relations and has_relations and self.annotated else None,
            clusters=clusters if layers.clusters and self.annotated else None,
            records=list(map(record, self.events)) if layers.roles and self.annotated else None,
            partial_records=self.partial_records and bool(layers.roles),
            extra=passed_through(self.extra),
            origin=self.where,
            annotated_labels=self.annotated_labels,
        )


def resolved(source: Iterable[Standoff], request: Request) -> Iterator[Document]:
    """No tool says whether relations or events were looked for: they were, if some document of the file has one."""
    standoffs = list(source)
    asked = [request.offsets] if request.offsets else None
    if not asked:
        _recompose(standoffs, request.notices)
    best = [asked or offsets.best_countings(s.text, s.raw_spans) for s in standoffs]
    shared = set(offsets.COUNTINGS).intersection(*best)
    layers = Layers.of(standoffs)
    labelled = {s.text for s in standoffs if s.spans}
    for standoff, countings in zip(standoffs, best, strict=True):
        text, where = standoff.text, standoff.where
        if standoff.annotated and not standoff.spans and text in labelled:  # one annotator never came to it
            message = "Copies without spans of a labelled text, read as unlabelled"
            request.notices.add("untouched", message, where)
            standoff.annotated = False
        with request.guarded(text):
            counting = offsets.chosen_counting(text, standoff.raw_spans, countings, shared, where)
            if counting != offsets.CODE_POINTS and not asked:
                message = f"Documents whose offsets were read as {counting} (--offsets overrides)"
                request.notices.add(counting, message, where)
            yield standoff.document(counting, layers)


def _recompose(standoffs: Sequence[Standoff], notices: Notices) -> None:
    """Some programs save an accent apart from its letter, which moves the text from under its offsets."""
    apart = [s for s in standoffs if s.spans and not unicodedata.is_normalized("NFC", s.text)]
    composed = [unicodedata.normalize("NFC", s.text) for s in apart]
    gain = sum(
        offsets.best_fit(text, s.raw_spans) - offsets.best_fit(s.text, s.raw_spans)
        for s, text in zip(apart, composed, strict=True)
    )
    for standoff, text in zip(apart, composed, strict=True) if gain > 0 else ():
        standoff.text = text
        message = "Texts whose accents were joined to their letters, as their offsets count them (--offsets overrides)"
        notices.add("composed", message, standoff.where)


def standoffs_in(
    paths: Iterable[Path], request: Request, read_file: Callable[[Path, Request], Iterable[Standoff]]
) -> Iterator[Standoff]:
    """The files of one export are `resolved` together, since they share their way of counting, and their layers."""
    for path in paths:
        with request.guarded(str(path)):
            yield from read_file(path, request)


def between_entities(document: Document, notices: Notices) -> Iterator[tuple[int, int, Relation]]:
    """For a writer: each relation with its arguments' places among the entities."""
    places = {entity.span: place for place, entity in enumerate(document.entities or ())}
    for relation in document.relations or ():
        if relation.head in places and relation.tail in places:
            yield places[relation.head], places[relation.tail], relation
        else:
            notices.add(
                "relation-lost", "Relations left out because an argument is no entity", document.place
            )


def with_gold_flags(documents: Iterable[Document]) -> Iterator[tuple[Document, bool]]:
    """For a writer: each document, and whether a person labelled it.

    A model's output has scores. A document without any entity is taken to be like the nearest one that has some.
    """
    waiting, by_person = [], True
    for document in documents:
        waiting.append(document)
        if document.entities:
            by_person = all(entity.score is None for entity in document.entities)
            yield from ((each, by_person and _may_be_gold(each)) for each in waiting)
            waiting = []
    yield from ((each, by_person and _may_be_gold(each)) for each in waiting)


def _may_be_gold(document: Document) -> bool:
    return document.entities is not None and document.drafted_by is None
