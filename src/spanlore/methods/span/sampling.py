"""Which examples a training step sees (Yamaguchi, Shindo and Watanabe, section 2)."""

from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from spanlore.core.document import Span
from spanlore.methods.span.settings import SpanSettings


def sampled(
    spans: NDArray[np.int64], sentences: NDArray[np.int64], gold: Collection[Span], settings: SpanSettings
) -> NDArray[np.bool_]:
    """[spans, 2] with each one's sentence -> which to train on: the gold ones, and negatives drawn anew."""
    if settings.sampler in ("none", "over"):
        return np.ones(len(spans), bool)
    starts, ends = np.array(list(gold), np.int64).reshape(-1, 2).T
    chosen = np.asarray(((spans[:, :1] == starts) & (spans[:, 1:] == ends)).any(1))
    overlaps = np.asarray(((spans[:, :1] < ends) & (starts < spans[:, 1:])).any(1)) & (
        settings.sampler != "under"
    )
    order = torch.randperm(len(spans)).numpy()
    order = order[~chosen[order]]
    for sentence in np.unique(sentences):
        negatives = order[sentences[order] == sentence]
        hard, easy = negatives[overlaps[negatives]], negatives[~overlaps[negatives]]
        chosen[hard[: settings.negatives]] = True
        # A sentence without entities has no hard negatives, and must still teach.
        chosen[easy[: settings.easy_negatives if len(hard) else settings.negatives]] = True
    return chosen


class Synthetic(NamedTuple):
    """SMOTE's new positives: each lies between an item and a neighbour, and has the item's class."""

    items: Tensor
    neighbours: Tensor
    shares: Tensor

    def between(self, vectors: Tensor) -> Tensor:
        """[items, width] -> [new, width]. It commutes with a linear layer, so may follow a scorer's first."""
        start = vectors.index_select(0, self.items)
        return start + self.shares[:, None] * (vectors.index_select(0, self.neighbours) - start)

    def own(self, scores: Tensor) -> Tensor:
        """The items' pruner scores. A share of a neighbour's would teach the pruner to keep it over the gold."""
        return scores.index_select(0, self.items)


@torch.no_grad()
def smote(
    positive: Tensor, distances: Callable[[Tensor], Tensor], sentences: int, settings: SpanSettings
) -> Synthetic | None:
    """`distances` maps [new] items to [new, items]. As in the paper, a neighbour may be of any class."""
    if "over" not in settings.sampler or len(positive) < 2 or not positive.any():
        return None
    count, device = settings.smote_positives * sentences, positive.device
    items = torch.multinomial(positive.float(), count, replacement=True)
    others = distances(items).scatter(1, items[:, None], torch.inf)
    nearest = others.topk(min(settings.smote_neighbours, len(positive) - 1), largest=False).indices
    neighbours = nearest.gather(1, torch.randint(nearest.shape[1], (count, 1), device=device))[:, 0]
    return Synthetic(items, neighbours, torch.rand(count, device=device))


def span_distances(vectors: Tensor) -> Callable[[Tensor], Tensor]:
    return lambda items: torch.cdist(vectors[items].float(), vectors.float())


def pair_distances(vectors: Tensor, first: Tensor, second: Tensor) -> Callable[[Tensor], Tensor]:
    """Between the pairs' concatenated vectors, without building them."""

    def distances(items: Tensor) -> Tensor:
        squared = torch.cdist(vectors.float(), vectors.float()).square()
        return squared[first[items]][:, first] + squared[second[items]][:, second]

    return distances
