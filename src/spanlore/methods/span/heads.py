"""The entity, coreference, relation and record heads, and their losses on a segment."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from spanlore.backends.network import Indices
from spanlore.backends.torch.blocks import BlockReader
from spanlore.backends.torch.encoder import Encoder
from spanlore.backends.torch.inheriting import inherit
from spanlore.backends.torch.losses import summed_cross_entropy, summed_draft_loss
from spanlore.backends.torch.markers import MarkerReader
from spanlore.methods.span.coreference import CoreferenceHead
from spanlore.methods.span.examples import Example
from spanlore.methods.span.network import SpanLayers, TermWeights
from spanlore.methods.span.pairing import as_spans
from spanlore.methods.span.prompt_head import PromptHead
from spanlore.methods.span.records.head import RecordHead
from spanlore.methods.span.relations import MarkedPairs, RelationHead
from spanlore.methods.span.sampling import sampled, synthetic_loss
from spanlore.methods.span.settings import SpanInventory, SpanSettings
from spanlore.text.respelling import CASES
from spanlore.text.windows import Window


class SpanHeads(nn.Module):
    def __init__(self, encoder: Encoder, settings: SpanSettings, inventory: SpanInventory) -> None:
        super().__init__()
        self._settings, self._inventory = settings, inventory
        self.spans = SpanLayers(encoder.width, inventory, settings)
        size = self.spans.vectors.size
        self.coreference = CoreferenceHead(size, settings) if inventory.coreference else None
        self.relations = (
            RelationHead(encoder.width, size, settings, inventory) if inventory.relation_labels else None
        )
        self.records = RecordHead(size, settings, inventory) if inventory.record_roles else None
        self.cases = BlockReader(encoder, CASES) if inventory.marks_capitals else None
        self.markers = None if inventory.marker is None else MarkerReader(encoder, inventory.labels)
        self.marked = None if inventory.marker is None else MarkedPairs(encoder.width, settings, inventory)
        self.terms = None if inventory.trust is None else TermWeights()
        self.prompts = (
            None if inventory.mask is None else PromptHead(encoder, inventory.answers, settings.labels)
        )

    def inherit(self, source: "SpanHeads") -> None:
        if self.prompts and source.prompts:
            self.prompts.inherit(source.prompts)
        self.spans.inherit(source.spans)
        if self.coreference and source.coreference:
            inherit(self.coreference, source.coreference)
        if self.cases and source.cases:
            inherit(self.cases, source.cases)
        if self.terms and source.terms:
            inherit(self.terms, source.terms)
        if self.relations and source.relations:
            self.relations.inherit(source.relations)
        if self.records and source.records:
            self.records.inherit(source.records)
        if self.markers and source.markers and self.marked and source.marked:
            self.markers.inherit(source.markers)
            self.marked.inherit(source.marked)

    def loss(self, example: Example, words: Sequence[Tensor]) -> Tensor:
        """The sum of the losses of the layers that the example annotates. `words` has a tensor a window."""
        segment = example.segment
        spans = segment.candidates(self._inventory.max_width)
        chosen = sampled(spans, segment.sentences_of(spans[:, 0]), example.positives, self._settings)
        if self._settings.sample_feeds_pruner or not self._inventory.has_pairs:
            spans, chosen = spans[chosen], chosen[chosen]
        words = [self.spans.dropout(seen) for seen in words]
        vectors = torch.cat([self.vectors(*pair, spans) for pair in zip(segment.windows, words, strict=True)])
        loss = 0 * vectors[0, 0]  # a gradient, also with nothing to learn
        if self.coreference is not None:
            vectors, linking = self.coreference.learn(example, spans, vectors)
            loss = loss + linking
        if example.entities is not None:
            drawn = vectors if chosen.all() else vectors[torch.from_numpy(chosen)]
            loss = loss + self.entity_loss(example, spans[chosen], drawn)
        if self.relations is not None and example.relations is not None:
            cores = [seen[window.core_slice] for window, seen in zip(segment.windows, words, strict=True)]
            loss = loss + self.relations.loss(example, torch.cat(cores), spans, vectors)
        if self.records is not None and example.records is not None:
            loss = loss + self.records.loss(example.records, segment.layout, spans, vectors)
        return loss

    def vectors(self, window: Window, words: Tensor, spans: Indices) -> Tensor:
        """Of those `spans` that start in the window's core."""
        first, last = np.searchsorted(spans[:, 0], window.core)
        starts, ends = torch.from_numpy(spans[first:last].T - window.seen.start).to(words.device)
        vectors: Tensor = self.spans.vectors(words, starts, ends)
        return vectors

    def entity_loss(self, example: Example, spans: Indices, vectors: Tensor) -> Tensor:
        if example.teacher is not None:
            none = np.eye(1, len(example.unannotated), dtype=np.float32)[0]
            shares = np.stack([example.teacher.get(span, none) for span in as_spans(spans)])
            logits = self._entity_logits(example, spans, vectors)
            return nn.functional.cross_entropy(logits, logits.new_tensor(shares), reduction="sum")
        targets = np.array([(example.entities or {}).get(span, 0) for span in as_spans(spans)])

        def loss(vectors: Tensor, items: Tensor | None = None) -> Tensor:
            rows = slice(None) if items is None else items.cpu().numpy()
            logits = self._entity_logits(example, spans[rows], vectors)
            if example.is_draft:
                noise = self._settings.draft_recall, self._settings.draft_mistyped
                return summed_draft_loss(logits, targets[rows].tolist(), example.unannotated, *noise)
            return summed_cross_entropy(logits, targets[rows].tolist(), example.unannotated)

        positive = torch.from_numpy(targets > 0).to(vectors.device)
        return loss(vectors) + synthetic_loss(loss, vectors, positive, example.sentence_count, self._settings)

    def _entity_logits(self, example: Example, spans: Indices, vectors: Tensor) -> Tensor:
        logits: Tensor = self.spans.classify(vectors).float()
        if self.terms and example.listed:
            features = example.listed.features(spans, example.segment.seen)
            logits = logits + self.terms(logits.new_tensor(features))
        return logits
