"""Each ordered pair of kept spans, in the same or a nearby sentence, takes a label or none."""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from spanlore.document import Span
from spanlore.methods.span.examples import RELATION_WORDS, Example
from spanlore.methods.span.network import DISTANCES, PairScorer, distance_kinds
from spanlore.methods.span.pruning import Kept, Pruner
from spanlore.methods.span.sampling import pair_distances, smote
from spanlore.methods.span.segments import Segment
from spanlore.methods.span.settings import SpanInventory, SpanSettings
from spanlore.nn.pooling import range_means


@dataclass(frozen=True)
class Pairs:
    arguments: Kept
    heads: Tensor  # [pairs]
    tails: Tensor  # [pairs]
    hidden: Tensor  # [pairs, scorer_size]
    prior: Tensor  # [pairs, 1], from the pruner

    def spans(self) -> list[tuple[Span, Span]]:
        spans = self.arguments.spans
        return [(spans[h], spans[t]) for h, t in zip(self.heads.tolist(), self.tails.tolist(), strict=True)]


class RelationHead(nn.Module):
    def __init__(self, width: int, size: int, settings: SpanSettings, inventory: SpanInventory) -> None:
        super().__init__()
        self._settings, self._inventory = settings, inventory
        self.pruner = Pruner(size, settings)
        self.pairs = PairScorer(size, len(inventory.relation_labels), DISTANCES, settings)
        self.between = nn.Linear(width, settings.scorer_size, bias=False) if settings.pair_features else None

    def forward(self, segment: Segment, words: Tensor, arguments: Kept) -> Pairs:
        """`words` is [words of the segment's core, width]."""
        starts, ends = arguments.bounds - segment.core.start
        sentences = starts.new_tensor([segment.layout.sentence_at(span.start) for span in arguments.spans])
        near = (sentences[:, None] - sentences).abs() <= self._inventory.relation_reach
        near &= (starts[:, None] - starts).abs() <= RELATION_WORDS
        heads, tails = near.fill_diagonal_(False).nonzero().T

        gap_start, gap_end = (
            torch.minimum(ends[heads], ends[tails]),
            torch.maximum(starts[heads], starts[tails]),
        )
        kinds = distance_kinds(gap_end - gap_start + 1, heads < tails)
        hidden = self.pairs(arguments.vectors, heads, tails, kinds)
        if self.between is not None:
            hidden = hidden + range_means(self.between(words), torch.minimum(gap_start, gap_end), gap_end)
        evidence = self.pruner.evidence(arguments.scores)
        prior = evidence.index_select(0, heads) + evidence.index_select(0, tails)
        return Pairs(arguments, heads, tails, hidden, prior[:, None])

    def loss(self, pairs: Pairs, example: Example) -> Tensor:
        gold, hidden, prior = example.relations or {}, pairs.hidden, pairs.prior
        targets = pairs.heads.new_tensor([gold.get(pair, 0) for pair in pairs.spans()])
        distances = pair_distances(pairs.arguments.vectors, pairs.heads, pairs.tails)
        if new := smote(targets > 0, distances, example.sentence_count, self._settings):
            hidden, prior = torch.cat([hidden, new.between(hidden)]), torch.cat([prior, new.between(prior)])
            targets = torch.cat([targets, targets[new.items]])
        return nn.functional.cross_entropy(self._logits(hidden, prior), targets, reduction="sum")

    def found(self, pairs: Pairs) -> Iterator[tuple[Span, Span, str, float]]:
        """A symmetric relation is given once, from the earlier span."""
        best = self._logits(pairs.hidden, pairs.prior).softmax(1).max(1)
        scores: dict[tuple[Span, Span, str], float] = {}
        for (head, tail), number, score in zip(
            pairs.spans(), best.indices.tolist(), best.values.tolist(), strict=True
        ):
            if number:
                label = self._inventory.relation_labels[number - 1]
                key = (
                    (tail, head, label)
                    if label in self._settings.symmetric and tail < head
                    else (head, tail, label)
                )
                scores[key] = max(score, scores.get(key, 0))
        return ((*key, score) for key, score in sorted(scores.items()))

    def _logits(self, hidden: Tensor, prior: Tensor) -> Tensor:
        """[pairs, 1 + labels]; "none" is fixed at 0."""
        return nn.functional.pad(self.pairs.finish(hidden).float() + prior, (1, 0))
