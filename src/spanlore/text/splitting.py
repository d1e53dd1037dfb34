"""A document as one document a sentence."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from spanlore.core.document import Document, Entity, Relation, Span
from spanlore.text.layout import Layout


def sentences_in(document: Document) -> Iterator[Document]:
    """Each with its entities and the relations inside it. A sentence does not end inside an entity."""
    layout = Layout.of(document)
    edges = layout.sentences_outside_entities()
    if len(edges) <= 2:
        yield from [document] * (len(edges) == 2)
        return
    starting = defaultdict[int, list[Entity | Relation]](list)
    for entity in document.entities or ():
        starting[layout.words_of(entity.span).start].append(entity)
    for relation in document.relations or ():
        starting[layout.words_of(relation.head).start].append(relation)
    for number, words in enumerate(map(Span._make, pairwise(edges)), start=1):
        items = [item for word in range(*words) for item in starting.get(word, ())]
        yield _part(document, layout.characters(words), items, number)


def _part(document: Document, within: Span, items: list[Entity | Relation], number: int) -> Document:
    def moved(span: Span) -> Span:
        return Span(span.start - within.start, span.end - within.start)

    entities = [
        replace(e, **moved(e.span)._asdict())
        for e in items
        if isinstance(e, Entity) and within.contains(e.span)
    ]
    relations = [
        replace(r, head=moved(r.head), tail=moved(r.tail))
        for r in items
        if isinstance(r, Relation) and within.contains(r.head) and within.contains(r.tail)
    ]
    return replace(
        document,
        text=document.text[slice(*within)],
        id=None if document.id is None else f"{document.id}#{number}",
        entities=None if document.entities is None else entities,
        relations=None if document.relations is None else relations,
        clusters=None,
        words=None,
        sentences=None,
        pages=None,
    )
