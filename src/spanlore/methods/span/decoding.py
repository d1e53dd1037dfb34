"""What was found in a document's segments, as that document's annotations."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from spanlore.document import Document, Entity, Relation, Span
from spanlore.methods.span.coreference import clusters_from
from spanlore.methods.span.settings import SpanInventory, SpanSettings
from spanlore.methods.spans import Found, compatible
from spanlore.text.layout import Layout


@dataclass
class Findings:
    """Spans are word ranges."""

    layout: Layout
    settings: SpanSettings
    inventory: SpanInventory
    entities: list[Found] = field(default_factory=list)
    links: list[tuple[Span, Span]] = field(default_factory=list)
    relations: list[tuple[Span, Span, str, float]] = field(default_factory=list)

    def add_entities(self, spans: NDArray[np.int64], probabilities: NDArray[np.float32]) -> None:
        for index in np.flatnonzero(1 - probabilities[:, 0] > self.settings.threshold):
            words, (none, *scores) = Span(*spans[index].tolist()), probabilities[index].tolist()
            if self.layout.respects_given_words(words):
                label = self.inventory.labels[scores.index(max(scores))]
                self.entities.append(Found(words, label, max(scores), 1 - none))

    def document(self) -> Document:
        inventory, characters, whole = (
            self.inventory,
            self.layout.characters,
            self.layout.respects_given_words,
        )
        found = compatible(self.entities, inventory.overlap)
        clusters = [
            kept for cluster in clusters_from(self.links) if len(kept := list(filter(whole, cluster))) > 1
        ]
        known = {*(item.words for item in found), *(mention for cluster in clusters for mention in cluster)}
        allowed = known.__contains__ if inventory.labels and self.settings.relations_need_entities else whole
        entities = [Entity(*characters(item.words), item.label, score=round(item.score, 6)) for item in found]
        relations = [
            Relation(characters(head), characters(tail), label, round(score, 6))
            for head, tail, label, score in self.relations
            if allowed(head) and allowed(tail)
        ]
        return replace(
            self.layout.document,
            entities=entities if inventory.labels else None,
            relations=relations if inventory.relation_labels else None,
            clusters=[list(map(characters, cluster)) for cluster in clusters]
            if inventory.coreference
            else None,
        )
