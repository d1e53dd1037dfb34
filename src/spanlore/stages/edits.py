"""Changing a document's entities without leaving a relation or a mention behind."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from spanlore.core.document import Document, Entity, Relation, Span, text_order


def with_entities(document: Document, entities: Iterable[Entity]) -> Document:
    """Relations and mentions follow an entity whose boundary moved. A deleted one takes its relations along."""
    entities = sorted(entities, key=text_order)
    old, new = {entity.span for entity in document.entities or ()}, {entity.span for entity in entities}
    places = _successors(old - new, new)
    relations: dict[Relation, None] = {}
    for relation in document.relations or ():
        head, tail = (places.get(span, span) for span in (relation.head, relation.tail))
        if head and tail and head != tail:
            relations.setdefault(replace(relation, head=head, tail=tail))
    clusters = [
        [places.get(mention) or mention for mention in cluster] for cluster in document.clusters or ()
    ]
    return replace(
        document,
        entities=entities,
        relations=document.relations and sorted(relations, key=lambda r: (r.head, r.tail)),
        clusters=document.clusters and (joined(clusters) if places else document.clusters),
    )


def joined(clusters: Iterable[Sequence[Span]]) -> list[list[Span]]:
    """Clusters that share a mention become one, and one with a single mention goes."""
    owners: dict[Span, set[Span]] = {}
    for cluster in clusters:
        parts = sorted({id(own): own for m in cluster if (own := owners.get(m))}.values(), key=len)
        whole = parts.pop() if parts else set()
        for mention in {*cluster}.union(*parts):
            whole.add(mention)
            owners[mention] = whole
    return sorted(sorted(own) for own in {id(own): own for own in owners.values()}.values() if len(own) > 1)


def _successors(gone: set[Span], staying: set[Span]) -> Mapping[Span, Span | None]:
    """Of each span that is gone, the one entity that now overlaps it, if there is just one."""
    at_character: dict[int, set[Span]] = {}
    for span in staying if gone else ():
        for at in range(*span):
            at_character.setdefault(at, set()).add(span)
    rivals = {span: {rival for at in range(*span) for rival in at_character.get(at, ())} for span in gone}
    return {span: own.pop() if len(own) == 1 else None for span, own in rivals.items()}
