"""The span method's layers above the encoder."""

import torch
from torch import Tensor, nn

from spanlore.nn.pooling import pick, range_means

_WIDTHS = 16  # wider spans are rare, and share one vector
_NONE_BIAS = 5.0  # nearly all spans are no entity; starting there saves the first steps


class EntityHead(nn.Module):
    """Words are projected before they are combined, so a span costs additions, not a matrix product."""

    def __init__(self, width: int, hidden: int, labels: int, dropout: float) -> None:
        super().__init__()
        self.project = nn.Linear(width, 3 * hidden)
        self.widths = nn.Embedding(_WIDTHS, hidden)
        self.dropout = nn.Dropout(dropout)
        self.classify = nn.Linear(hidden, labels + 1)
        nn.init.normal_(self.widths.weight, std=0.02)
        with torch.no_grad():
            self.classify.bias[0] = _NONE_BIAS

    def forward(self, words: Tensor, spans: Tensor) -> Tensor:
        """[rows, words, width], and [spans, 3] of row, start, end -> [spans, 1 + labels]; 0 is "none"."""
        rows, starts, ends = spans.unbind(1)
        first, last, inner = self.project(self.dropout(words)).chunk(3, dim=-1)
        hidden = (
            pick(first, rows, starts) + pick(last, rows, ends - 1) + range_means(inner, rows, starts, ends)
        )
        hidden = hidden + self.widths((ends - starts).clamp(max=_WIDTHS) - 1)
        logits: Tensor = self.classify(nn.functional.gelu(hidden))
        return logits.float()
