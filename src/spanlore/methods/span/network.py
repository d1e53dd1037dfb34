"""The span method's layers above the encoder. Tensors in, tensors out."""

import torch
from torch import Tensor, nn

from spanlore.methods.span.settings import SpanInventory, SpanSettings
from spanlore.nn.pooling import range_means

_WIDTHS = 16  # wider spans are rare, and share one vector
_NONE_BIAS = 5.0  # nearly all spans are no entity; starting there saves the first steps
_PRODUCT_SIZE = 64
_DISTANCE_STEPS = (0, 1, 2, 3, 4, 6, 8, 12, 16, 32, 64, 128)
DISTANCES = 2 * (len(_DISTANCE_STEPS) + 1)


class ProjectedSpans(nn.Module):
    """Words are projected before they are combined, so a span costs additions, not a matrix product."""

    def __init__(self, width: int, size: int) -> None:
        super().__init__()
        self.size = size
        self.project = nn.Linear(width, 3 * size)
        self.widths = nn.Embedding(_WIDTHS, size)
        nn.init.normal_(self.widths.weight, std=0.02)

    def forward(self, words: Tensor, starts: Tensor, ends: Tensor) -> Tensor:
        """[words, width] and two of [spans] -> [spans, size]"""
        first, last, inner = self.project(words).chunk(3, dim=-1)
        hidden = (
            first.index_select(0, starts) + last.index_select(0, ends - 1) + range_means(inner, starts, ends)
        )
        return nn.functional.gelu(hidden + self.widths((ends - starts).clamp(max=_WIDTHS) - 1))


class EndSpans(nn.Module):
    """The paper's: a span is its first and last word."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.size = 2 * width

    def forward(self, words: Tensor, starts: Tensor, ends: Tensor) -> Tensor:
        return torch.cat([words.index_select(0, starts), words.index_select(0, ends - 1)], dim=-1)


class PairScorer(nn.Module):
    """Two layers over a pair's concatenated vectors. The first is applied to each span, then added by pair."""

    def __init__(self, size: int, classes: int, kinds: int, settings: SpanSettings) -> None:
        super().__init__()
        hidden = settings.scorer_size
        self.first, self.second = nn.Linear(size, hidden), nn.Linear(size, hidden, bias=False)
        self.finish = _after_first_layer(classes, settings)
        self.has_features = settings.pair_features
        if self.has_features:
            self.factors, self.product = nn.Linear(size, 2 * _PRODUCT_SIZE), nn.Linear(_PRODUCT_SIZE, hidden)
            self.kinds = nn.Embedding(kinds, hidden)
            nn.init.normal_(self.kinds.weight, std=0.2)

    def forward(self, vectors: Tensor, first: Tensor, second: Tensor, kinds: Tensor) -> Tensor:
        """[spans, size] and three of [pairs] -> [pairs, hidden], for `finish`. A kind is a distance, say."""
        hidden: Tensor = self.first(vectors).index_select(0, first) + self.second(vectors).index_select(
            0, second
        )
        if self.has_features:
            left, right = self.factors(vectors).chunk(2, dim=-1)
            hidden = hidden + self.product(left.index_select(0, first) * right.index_select(0, second))
            hidden = hidden + self.kinds(kinds)
        return hidden


def span_scorer(size: int, classes: int, settings: SpanSettings) -> nn.Sequential:
    """A projected span has been through a hidden layer already."""
    if settings.span_vectors == "projected":
        return nn.Sequential(nn.Linear(size, classes))
    return nn.Sequential(nn.Linear(size, settings.scorer_size), *_after_first_layer(classes, settings))


def distance_kinds(gap: Tensor, flag: Tensor) -> Tensor:
    """A number below `DISTANCES` for a gap in words, and one further bit."""
    return 2 * torch.bucketize(gap, torch.tensor(_DISTANCE_STEPS, device=gap.device)) + flag


def _after_first_layer(classes: int, settings: SpanSettings) -> nn.Sequential:
    size = settings.scorer_size
    return nn.Sequential(
        *(nn.ReLU(), nn.Dropout(settings.dropout), nn.Linear(size, size)),
        *(nn.ReLU(), nn.Dropout(settings.dropout), nn.Linear(size, classes)),
    )


class SpanLayers(nn.Module):
    """Span vectors, and the entity classifier."""

    def __init__(self, width: int, settings: SpanSettings, inventory: SpanInventory) -> None:
        super().__init__()
        projected = settings.span_vectors == "projected"
        self.dropout = nn.Dropout(settings.dropout)
        self.vectors = ProjectedSpans(width, settings.hidden_size) if projected else EndSpans(width)
        self.classify = span_scorer(self.vectors.size, len(inventory.labels) + 1, settings)
        self.classify[-1].get_parameter("bias").data[0] = _NONE_BIAS
