"""Keeping the spans that are worth pairing."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from spanlore.document import Span
from spanlore.methods.span.network import span_scorer
from spanlore.methods.span.settings import SpanSettings

_PRIOR = -3.0


@dataclass(frozen=True)
class Kept:
    """Spans in text order, with their rows among the candidates."""

    rows: Tensor
    spans: list[Span]
    vectors: Tensor
    scores: Tensor

    @property
    def bounds(self) -> Tensor:
        """[2, spans] of starts and ends"""
        return torch.tensor(self.spans, device=self.rows.device).T.contiguous()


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

    def forward(
        self,
        spans: NDArray[np.int64],
        vectors: Tensor,
        groups: NDArray[np.int64],
        gold: Collection[Span] | None,
    ) -> tuple[Kept, Tensor]:
        """The best `spans_per_word` of each group of spans, and the pruner's own loss."""
        scores = self.score(vectors)[:, 0].float()
        ranking, loss = scores.detach().cpu().numpy(), scores.new_zeros(())
        is_gold = np.zeros(len(spans), bool)
        if gold is not None and self._settings.supervised_pruning:
            is_gold = np.array([Span(*span) in gold for span in spans.tolist()])
            loss = nn.functional.binary_cross_entropy_with_logits(
                scores, scores.new_tensor(is_gold), reduction="sum"
            )
        rows = []
        for group in np.unique(groups):
            members = np.flatnonzero(groups == group)
            words = spans[members, 1].max() - spans[members, 0].min()
            # At least two, or a short sentence could hold no pair.
            count = max(2, int(np.ceil(self._settings.spans_per_word * words)), is_gold[members].sum())
            rows.append(members[np.lexsort((-ranking[members], ~is_gold[members]))[:count]])
        kept = np.sort(np.concatenate(rows))
        index = torch.from_numpy(kept).to(vectors.device)
        chosen = list(map(Span._make, spans[kept].tolist()))
        return Kept(index, chosen, vectors.index_select(0, index), scores.index_select(0, index)), loss

    def evidence(self, scores: Tensor) -> Tensor:
        """What a span's score adds to its pairs'. Being surely a mention does not make a link likelier."""
        return nn.functional.logsigmoid(scores) if self._settings.supervised_pruning else scores
