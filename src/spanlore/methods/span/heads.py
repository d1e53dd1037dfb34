"""A segment's word vectors through the entity, coreference and relation heads."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from spanlore.document import Span
from spanlore.methods.span.coreference import CoreferenceHead, Links
from spanlore.methods.span.examples import Example
from spanlore.methods.span.network import SpanLayers
from spanlore.methods.span.pruning import Kept
from spanlore.methods.span.relations import Pairs, RelationHead
from spanlore.methods.span.sampling import sampled, smote, span_distances
from spanlore.methods.span.segments import Segment
from spanlore.methods.span.settings import SpanInventory, SpanSettings
from spanlore.methods.spans import candidates
from spanlore.nn.losses import summed_cross_entropy


@dataclass(frozen=True)
class Scored:
    spans: NDArray[np.int64]
    vectors: Tensor
    links: Links | None
    pairs: Pairs | None
    pruning_loss: Tensor


class SpanHeads(nn.Module):
    """`words` is always a [words, width] tensor for each window of a segment."""

    def __init__(self, width: int, settings: SpanSettings, inventory: SpanInventory) -> None:
        super().__init__()
        self._settings, self._inventory = settings, inventory
        self.spans = SpanLayers(width, settings, inventory)
        size = self.spans.vectors.size
        self.coreference = CoreferenceHead(size, settings) if inventory.coreference else None
        self.relations = RelationHead(width, size, settings, inventory) if inventory.relation_labels else None

    def candidates(self, segment: Segment) -> NDArray[np.int64]:
        return np.concatenate([candidates(window, self._inventory.max_width) for window in segment.windows])

    def forward(
        self,
        segment: Segment,
        words: Sequence[Tensor],
        spans: NDArray[np.int64],
        before: Kept | None = None,
        gold: Example | None = None,
    ) -> Scored:
        """`before` holds the previous segment's mentions; `gold` is given in training."""
        words = [self.spans.dropout(own) for own in words]
        vectors = self._span_vectors(segment, words, spans)
        links, pairs, loss = None, None, torch.zeros((), device=vectors.device)
        if self.coreference is not None:
            known = (
                None if gold is None or gold.clusters is None else {*gold.clusters, *(gold.entities or ())}
            )
            mentions, own_loss = self.coreference.pruner(
                spans, vectors, np.zeros(len(spans), np.int64), known
            )
            links = self.coreference(segment.layout, mentions, before)
            vectors, loss = self.coreference.updated(vectors, links), loss + own_loss
        if self.relations is not None:
            known = (
                None if gold is None or gold.relations is None else {*gold.arguments, *(gold.entities or ())}
            )
            arguments, own_loss = self.relations.pruner(
                spans, vectors, segment.sentences_of(spans[:, 0]), known
            )
            cores = [
                own[w.core.start - w.seen.start : w.core.end - w.seen.start]
                for w, own in zip(segment.windows, words, strict=True)
            ]
            pairs, loss = self.relations(segment, torch.cat(cores), arguments), loss + own_loss
        return Scored(spans, vectors, links, pairs, loss)

    def loss(self, example: Example, words: Sequence[Tensor]) -> Tensor:
        """The sum of the losses of the layers that the example annotates."""
        spans = self.candidates(example.segment)
        chosen = sampled(spans, example.segment.sentences_of(spans[:, 0]), example.positives, self._settings)
        if self._settings.sample_feeds_pruner or not self._inventory.has_pairs:
            spans, chosen = spans[chosen], chosen[chosen]
        scored = self(example.segment, words, spans, gold=example)
        loss: Tensor = (
            scored.pruning_loss + 0 * scored.vectors[0, 0]
        )  # a gradient, also with nothing to learn
        if example.entities is not None:
            vectors = scored.vectors if chosen.all() else scored.vectors[torch.from_numpy(chosen)]
            loss = loss + self._entity_loss(example, spans[chosen], vectors)
        if self.coreference is not None and example.clusters is not None:
            loss = loss + self.coreference.loss(scored.links, example)
        if self.relations is not None and example.relations is not None:
            loss = loss + self.relations.loss(scored.pairs, example)
        return loss

    def entity_probabilities(self, scored: Scored) -> Tensor:
        """[spans, 1 + labels]; 0 is "none"."""
        logits: Tensor = self.spans.classify(scored.vectors)
        return logits.float().softmax(-1)

    def _entity_loss(self, example: Example, spans: NDArray[np.int64], vectors: Tensor) -> Tensor:
        targets = [(example.entities or {}).get(Span(*span), 0) for span in spans.tolist()]
        positive = torch.tensor(targets, device=vectors.device) > 0
        if new := smote(positive, span_distances(vectors), example.sentence_count, self._settings):
            targets += [targets[item] for item in new.items.tolist()]
            vectors = torch.cat([vectors, new.between(vectors)])
        return summed_cross_entropy(self.spans.classify(vectors).float(), targets, example.unannotated)

    def _span_vectors(self, segment: Segment, words: Sequence[Tensor], spans: NDArray[np.int64]) -> Tensor:
        """A span takes all its words from the window in whose core it starts."""
        parts = []
        for window, own in zip(segment.windows, words, strict=True):
            first, last = np.searchsorted(spans[:, 0], window.core)
            starts, ends = torch.from_numpy(spans[first:last].T - window.seen.start).to(own.device)
            parts.append(self.spans.vectors(own, starts, ends))
        return torch.cat(parts)
