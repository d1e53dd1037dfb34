"""Changing a document's entities without leaving a relation or a mention behind."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from spanlore.core.document import Document, Entity, Span, text_order
from spanlore.core.groups import merged_groups


def with_entities(document: Document, entities: Iterable[Entity]) -> Document:
    """Relations and mentions follow an entity whose boundary moved. A deleted one takes its relations along.

    Records stay as they are, since a field need be no entity.
    """
    entities = sorted(entities, key=text_order)
    old, new = {entity.span for entity in document.entities or ()}, {entity.span for entity in entities}
    places = _successors(old - new, new)
    moved = document.mapped(lambda span: places.get(span, span), entities=entities, records=document.records)
    relations = dict.fromkeys(r for r in moved.relations or () if r.head != r.tail)
    # A word that is no longer an entity still refers to the same thing.
    clusters = (
        [places.get(mention) or mention for mention in cluster] for cluster in document.clusters or ()
    )
    return replace(
        moved,
        relations=document.relations and sorted(relations, key=lambda r: (r.head, r.tail)),
        clusters=document.clusters and (joined(clusters) if places else document.clusters),
    )


def joined(clusters: Iterable[Sequence[Span]]) -> list[list[Span]]:
    """Clusters that share a mention become one, and one with a single mention goes."""
    return sorted(sorted(cluster) for cluster in merged_groups(clusters) if len(cluster) > 1)


def _successors(gone: set[Span], staying: set[Span]) -> Mapping[Span, Span | None]:
    """Of each span that is gone, the one entity that now overlaps it, if there is just one."""
    at_character: dict[int, set[Span]] = {}
    for span in staying if gone else ():
        for at in range(*span):
            at_character.setdefault(at, set()).add(span)
    rivals = {span: {rival for at in range(*span) for rival in at_character.get(at, ())} for span in gone}
    return {span: found.pop() if len(found) == 1 else None for span, found in rivals.items()}
