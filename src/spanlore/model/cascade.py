"""A student reads everything, and its teacher rereads the sentences that the student doubts."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from spanlore.core.document import Document, Relation, Span, anchors
from spanlore.knowledge.retrieval.retriever import Retriever
from spanlore.methods.protocol import Predictor
from spanlore.methods.span.decoding import Findings
from spanlore.methods.span.prediction import SpanPredictor
from spanlore.stages.edits import with_entities
from spanlore.text.layout import covering


@dataclass(frozen=True)
class Cascade:
    """A sentence is doubted if the likeliest verdict on any of its spans, "none" included, is under `below`."""

    student: SpanPredictor
    teacher: Predictor
    below: float

    @property
    def retriever(self) -> Retriever | None:
        return self.teacher.retriever

    @property
    def symmetric(self) -> Sequence[str]:
        return self.student.symmetric

    def predict(self, documents: Sequence[Document]) -> list[Document]:
        findings = self.student.findings(documents)
        first = [own.document() for own in findings]
        doubted = [list(self._doubted(*own)) for own in zip(findings, first, strict=True)]
        parts = [_part(document, span) for document, own in zip(first, doubted, strict=True) for span in own]
        second = iter(self.teacher.predict(parts))
        return [
            self._merged(document, own, [next(second) for _ in own]) if own else document
            for document, own in zip(first, doubted, strict=True)
        ]

    def _doubted(self, findings: Findings, found: Document) -> Iterator[Span]:
        """By their characters."""
        layout = replace(findings.layout, document=found)
        inside = layout.inside_entities()
        edges = [word for word in layout.firm_sentences() if word not in inside]
        unsure = {
            bisect_right(edges, words.start) - 1
            for words, row in findings.plausible.items()
            if row.max() < self.below
        }
        return (layout.characters(Span(*own)) for at, own in enumerate(pairwise(edges)) if at in unsure)

    def _merged(self, first: Document, spans: list[Span], second: list[Document]) -> Document:
        """Coreference, and relations between sentences, stay the student's."""

        def reread(*ends: Span) -> bool:
            sentence = spans[bisect_right(spans, ends[0].start, key=lambda own: own.start) - 1]
            return all(map(sentence.contains, ends))

        entities = [own for own in first.entities or () if not reread(own.span)]
        relations: list[Relation] = []
        for (by, _), part in zip(spans, second, strict=True):
            entities += [replace(own, start=own.start + by, end=own.end + by) for own in part.entities or ()]
            relations += [
                replace(own, head=_moved(own.head, by), tail=_moved(own.tail, by))
                for own in part.relations or ()
            ]
        kept = first.relations and [own for own in first.relations if not reread(own.head, own.tail)]
        merged = with_entities(replace(first, relations=kept), entities)
        known = anchors(merged)
        together = {*(own for own in relations if known >= {own.head, own.tail}), *(merged.relations or ())}
        in_order = sorted(together, key=lambda own: (own.head, own.tail, own.label))
        return replace(merged, relations=None if first.relations is None else in_order)


def _part(document: Document, span: Span) -> Document:
    given = document.words and document.words[slice(*covering(document.words, span))]
    words = given and [_moved(own, -span.start) for own in given if span.contains(own)]
    whole = None if document.sentences is None else [Span(0, span.end - span.start)]
    return Document(document.text[slice(*span)], words=words, sentences=whole)


def _moved(span: Span, by: int) -> Span:
    return Span(span.start + by, span.end + by)
