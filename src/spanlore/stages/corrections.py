"""Taught text, which comes out as it was corrected whatever the network makes of it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from spanlore.core.document import Document, Entity, Relation, Span
from spanlore.text.layout import Layout

Words = tuple[str, ...]


class Corrections:
    """Text is matched word for word, as a whole document or as a sentence. The latest correction holds."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self._taught = {
            _words(layout, unit): (layout, unit)
            for layout in map(Layout.of, documents)
            for unit in _units(layout)
        }

    def apply(self, document: Document) -> Document:
        if not self._taught:
            return document
        layout = Layout.of(document)
        for unit in _units(layout):
            if taught := self._taught.get(_words(layout, unit)):
                document = _overlaid(document, layout, unit, *taught)
        return document


def _units(layout: Layout) -> Iterator[Span]:
    sentences = layout.sentence_ranges()
    yield from sentences
    if len(sentences) > 1:
        yield Span(0, len(layout.words))


def _words(layout: Layout, unit: Span) -> Words:
    return tuple(layout.document.text[start:end] for start, end in layout.words[unit.start : unit.end])


def _overlaid(document: Document, layout: Layout, unit: Span, taught: Layout, source: Span) -> Document:
    here, there, gold = layout.characters(unit), taught.characters(source), taught.document
    move = _mover(layout, unit, taught, source)
    if gold.entities is not None:
        entities = [e for e in document.entities or () if not here.overlaps(e.span)]
        entities += [
            Entity(*move(e.span), e.label, score=1.0) for e in gold.entities if there.contains(e.span)
        ]
        document = replace(document, entities=sorted(entities, key=lambda e: (e.start, -e.end)))
    if gold.relations is not None:
        relations = [
            r for r in document.relations or () if not (here.contains(r.head) and here.contains(r.tail))
        ]
        relations += [
            Relation(move(r.head), move(r.tail), r.label, 1.0)
            for r in gold.relations
            if there.contains(r.head) and there.contains(r.tail)
        ]
        document = replace(document, relations=sorted(relations, key=lambda r: (r.head, r.tail)))
    if gold.clusters is not None and unit == (0, len(layout.words)) and source == (0, len(taught.words)):
        document = replace(document, clusters=[list(map(move, cluster)) for cluster in gold.clusters])
    return document


def _mover(layout: Layout, unit: Span, taught: Layout, source: Span) -> Callable[[Span], Span]:
    """From offsets in the taught text to those in this one, which may be spaced in another way."""

    def move(span: Span) -> Span:
        words = taught.words_of(span)
        old = taught.characters(words)
        new = layout.characters(Span(*(word - source.start + unit.start for word in words)))
        return Span(new.start + max(0, span.start - old.start), new.end + min(0, span.end - old.end))

    return move
