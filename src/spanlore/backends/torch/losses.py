"""Losses that several methods use."""

from collections.abc import Sequence

import torch
from torch import Tensor


def summed_cross_entropy(logits: Tensor, targets: Sequence[int], unannotated: Sequence[bool]) -> Tensor:
    """[items, classes] -> a scalar. Class 0 is "none".

    `unannotated` marks the classes that were not looked for among the items: their "none" may be any of them.
    """
    target, unknown = (torch.tensor(values, device=logits.device) for values in (targets, unannotated))
    right = (torch.arange(len(unknown), device=logits.device) == target[:, None]) | (
        unknown & (target == 0)[:, None]
    )
    return (logits.logsumexp(-1) - logits.masked_fill(~right, -torch.inf).logsumexp(-1)).sum()
