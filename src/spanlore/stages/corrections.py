"""Taught text, which comes out as it was corrected whatever the network makes of it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from spanlore.core.document import Document, Entity, Relation, Span, anchors, looked_for
from spanlore.stages.edits import joined, with_entities
from spanlore.stages.taught_records import TaughtRecords
from spanlore.stages.taught_text import Match, TaughtText, masked
from spanlore.text.layout import Layout


class Corrections:
    """A correction overrules the network and earlier corrections, in the layers and labels that it annotates.

    Unless entities may `overlap`, a taught one also displaces any that it touches.
    """

    def __init__(self, documents: Sequence[Document], overlap: bool) -> None:
        documents = list(map(masked, documents))
        self._taught, self._overlap = TaughtText(documents), overlap
        self._records = TaughtRecords(documents)
        self._by_word = {id(document): _by_first_word(document) for document in documents}

    def __call__(self, document: Document) -> Document:
        if not self._by_word:
            return document
        layout = Layout.of(document)
        matches = sorted(self._taught.matches(layout), key=lambda match: match.unit.rank, reverse=True)
        if not matches:
            return document
        overlay = _Overlay(layout, self._overlap)
        for match in matches:
            overlay.add_taught(match, *self._taught_in(match))
        return overlay.over(replace(document, records=self._records.over(layout, matches)))

    def _taught_in(self, match: Match) -> tuple[list[Entity], list[Relation]]:
        unit, move = match.unit, match.moved
        by_word, there = self._by_word[id(unit.layout.document)], unit.layout.characters(unit.words)
        items = [item for word in range(*unit.words) for item in by_word.get(word, ())]
        entities = [_as_certain(e, move(e.span)) for e in items if isinstance(e, Entity)]
        relations = [
            replace(r, head=move(r.head), tail=move(r.tail), score=1.0)
            for r in items
            if isinstance(r, Relation) and there.overlaps(r.tail)
        ]
        return entities, relations


def _as_certain(entity: Entity, span: Span) -> Entity:
    links = entity.links and tuple(replace(link, score=1.0) for link in entity.links)
    return replace(entity, start=span.start, end=span.end, score=1.0, evidence=(), links=links)


def _by_first_word(document: Document) -> dict[int, list[Entity | Relation]]:
    layout, result = Layout.of(document), defaultdict[int, list[Entity | Relation]](list)
    for entity in document.entities or ():
        if (words := layout.words_of(entity.span)).start < words.end:
            result[words.start].append(entity)
    for relation in document.relations or ():
        result[layout.words_of(relation.head).start].append(relation)
    return result


class _Overlay:
    """Takes annotations from the most binding to the least, and keeps those that nothing before overrules."""

    def __init__(self, layout: Layout, overlap: bool) -> None:
        self._layout, self._overlap = layout, overlap
        self._matches_at = defaultdict[int, list[Match]](list)  # by word
        self._taught_at = defaultdict[int, list[Span]](list)
        self._layers: set[str] = set()
        self._offered: list[Entity] = []
        self._entities: list[Entity] = []
        self._relations: list[Relation] = []
        self._clusters: list[list[Span]] = []

    def add_taught(self, match: Match, entities: list[Entity], relations: list[Relation]) -> None:
        gold = match.unit.layout.document
        clusters = (
            [list(map(match.moved, cluster)) for cluster in gold.clusters or ()]
            if match.unit.is_whole
            else []
        )
        for entity in self._add(entities, relations, clusters):
            for word in range(*self._layout.words_of(entity.span)):
                self._taught_at[word].append(entity.span)
        for word in range(*match.words):
            self._matches_at[word].append(match)
        self._layers.update(name for name in ("entities", "relations") if getattr(gold, name) is not None)
        self._layers.update(["clusters"] if _settles_clusters(match) else [])

    def over(self, predicted: Document) -> Document:
        self._add(predicted.entities or (), predicted.relations or (), predicted.clusters or ())

        def has(layer: str) -> bool:
            return layer in self._layers or getattr(predicted, layer) is not None

        document = replace(
            predicted,
            entities=self._offered if has("entities") else None,
            relations=self._relations if has("relations") else None,
            clusters=joined(self._clusters) if has("clusters") else None,
        )
        if document.entities is None:
            return document
        document = with_entities(document, self._entities)
        known = anchors(document)
        relations = document.relations and [r for r in document.relations if known >= {r.head, r.tail}]
        return replace(document, relations=relations)

    def _add(
        self, entities: Sequence[Entity], relations: Iterable[Relation], clusters: Iterable[Sequence[Span]]
    ) -> list[Entity]:
        labels = {entity.span: entity.label for entity in entities}
        kept = [entity for entity in entities if not self._overrules_entity(entity)]
        self._offered += entities
        self._entities += kept
        self._relations += [r for r in relations if not self._overrules_relation(r, labels)]
        self._clusters += map(self._unsettled, clusters)
        return kept

    def _overrules_entity(self, entity: Entity) -> bool:
        words = range(*self._layout.words_of(entity.span))
        golds = (match.unit.layout.document for word in words for match in self._matches_at.get(word, ()))
        rivals = {span for word in words for span in self._taught_at.get(word, ())}
        displaced = entity.span in rivals if self._overlap else bool(rivals)
        return displaced or any(
            gold.entities is not None and looked_for(gold, entity.label) for gold in golds
        )

    def _overrules_relation(self, relation: Relation, labels: dict[Span, str]) -> bool:
        tail = self._layout.words_of(relation.tail)
        golds = (m.unit.layout.document for m in self._covering(relation.head) if m.words.overlaps(tail))
        ends = [labels.get(span, "") for span in (relation.head, relation.tail)]
        return any(
            gold.relations is not None and all(looked_for(gold, end) for end in ends) for gold in golds
        )

    def _unsettled(self, cluster: Sequence[Span]) -> list[Span]:
        """Inside taught text only its first mention stays, which ties the rest to what was taught there."""
        kept: dict[Span, Span] = {}
        for mention in cluster:
            settled = [match.words for match in self._covering(mention) if _settles_clusters(match)]
            kept.setdefault(self._layout.characters(settled[0]) if settled else mention, mention)
        return list(kept.values())

    def _covering(self, span: Span) -> list[Match]:
        return self._matches_at.get(self._layout.words_of(span).start, [])


def _settles_clusters(match: Match) -> bool:
    return match.unit.is_whole and match.unit.layout.document.clusters is not None
