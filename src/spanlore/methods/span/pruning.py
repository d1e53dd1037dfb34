"""Scoring the spans that are worth pairing."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from spanlore.backends.network import Indices
from spanlore.core.document import Span
from spanlore.methods.span.network import span_scorer
from spanlore.methods.span.pairing import as_spans, best_rows
from spanlore.methods.span.settings import SpanSettings

_PRIOR = -3.0


class Kept(NamedTuple):
    """Spans in text order, with their rows among the candidates, and the pruner's own loss."""

    rows: Tensor
    spans: Indices
    vectors: Tensor
    scores: Tensor
    loss: Tensor


class Pruner(nn.Module):
    """Its score is added to every pair's, which is how the paper's pruner learns.

    With few sentences that is too slow a start, so by default it is also told which spans are gold.
    """

    def __init__(self, size: int, settings: SpanSettings) -> None:
        super().__init__()
        self._settings = settings
        self.score = span_scorer(size, 1, settings)
        if settings.supervised_pruning:
            self.score[-1].get_parameter("bias").data[0] = _PRIOR

    def forward(self, vectors: Tensor) -> Tensor:
        """[spans, size] -> [spans]"""
        scores: Tensor = self.score(vectors)[:, 0].float()
        return scores

    def keep(
        self, spans: Indices, vectors: Tensor, groups: Indices, gold: Collection[Span] | None, partial: bool
    ) -> Kept:
        """With `partial` gold, a span outside it is no negative."""
        scores = self(vectors)
        is_gold, loss = None, scores.new_zeros(())
        if gold is not None and self._settings.supervised_pruning:
            is_gold = np.array([span in gold for span in as_spans(spans)])
            targets = scores.new_tensor(is_gold)
            loss = nn.functional.binary_cross_entropy_with_logits(
                scores, targets, weight=targets if partial else None, reduction="sum"
            )
        kept = best_rows(spans, scores.detach().cpu().numpy(), groups, self._settings.spans_per_word, is_gold)
        rows = torch.from_numpy(kept).to(vectors.device)
        return Kept(rows, spans[kept], vectors.index_select(0, rows), scores.index_select(0, rows), loss)

    def prior(self, scores: Tensor, first: Tensor, second: Tensor) -> Tensor:
        """What two spans' scores add to their pair's. Being surely a mention does not make a link likelier."""
        evidence = -nn.functional.softplus(-scores) if self._settings.supervised_pruning else scores
        return (evidence.index_select(0, first) + evidence.index_select(0, second))[:, None]
