"""The span method's layers above the encoder. Tensors in, tensors out."""

import torch
from torch import Tensor, nn

from spanlore.backends.torch.inheriting import inherit
from spanlore.backends.torch.pooling import range_means
from spanlore.methods.span.settings import SpanInventory, SpanSettings
from spanlore.methods.span.term_features import WEIGHTS

_WIDTHS = 16  # wider spans are rare, and share one vector
NONE_BIAS = 5.0  # nearly all spans are no entity; starting there saves the first steps
_PRODUCT_SIZE = 64
_TERM_PACE = 30  # a weight in logits must move much further than one in a matrix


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


def _after_first_layer(classes: int, settings: SpanSettings) -> nn.Sequential:
    size = settings.scorer_size
    return nn.Sequential(
        *(nn.ReLU(), nn.Dropout(settings.dropout), nn.Linear(size, size)),
        *(nn.ReLU(), nn.Dropout(settings.dropout), nn.Linear(size, classes)),
    )


class LabelMapping(nn.Module):
    """From the logits of the labels that were learnt to those of the labels that are given. Column 0 is "none"."""

    shares: Tensor

    def __init__(self, inventory: SpanInventory) -> None:
        super().__init__()
        rows = (inventory.label_mapping.get(label, {label: 1.0}) for label in inventory.learnt_labels)
        shares = torch.tensor(
            [
                [0.0] * len(inventory.labels),
                *([row.get(label, 0.0) for label in inventory.labels] for row in rows),
            ]
        )
        self.register_buffer(
            "shares", torch.cat([1 - shares.sum(1, keepdim=True), shares], 1).clamp(min=0), persistent=False
        )

    def forward(self, logits: Tensor) -> Tensor:
        return (logits.float().softmax(1) @ self.shares).clamp(min=1e-20).log()


class SpanLayers(nn.Module):
    """Span vectors, and the entity classifier."""

    def __init__(self, width: int, inventory: SpanInventory, settings: SpanSettings) -> None:
        super().__init__()
        projected = settings.span_vectors == "projected"
        self.dropout = nn.Dropout(settings.dropout)
        self.vectors = ProjectedSpans(width, settings.hidden_size) if projected else EndSpans(width)
        self.classify = span_scorer(self.vectors.size, len(inventory.learnt_labels) + 1, settings)
        self.classify[-1].get_parameter("bias").data[0] = NONE_BIAS
        self._by_label = len(self.classify) - 1
        self._classes = ["", *inventory.learnt_labels]
        if inventory.label_mapping:
            self.classify.append(LabelMapping(inventory))

    def inherit(self, source: "SpanLayers") -> None:
        """A new label starts as the mean of the old ones, which already tells a name from other words."""
        ours, theirs = self.classify[self._by_label], source.classify[source._by_label]
        for weight, given in zip(ours.parameters(), theirs.parameters(), strict=True):
            if weight.shape[1:] == given.shape[1:] and len(given) > 1:
                weight.data[1:] = given.data[1:].mean(0)
        inherit(self, source, ours, self._classes, source._classes)


class TermWeights(nn.Module):
    """How far to trust each thing that the term lists say of a span."""

    def __init__(self) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.tensor(list(WEIGHTS.values())) / _TERM_PACE)

    def forward(self, features: Tensor) -> Tensor:
        """[spans, labels, features] -> [spans, 1 + labels], to add to the logits"""
        return nn.functional.pad((features * self.weights).sum(2) * _TERM_PACE, (1, 0))
