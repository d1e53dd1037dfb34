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


def summed_draft_loss(
    logits: Tensor, targets: Sequence[int], unannotated: Sequence[bool], recall: float, mistyped: float
) -> Tensor:
    """The same for targets from a source that finds `recall` of the entities, and gives some a wrong label.

    It scores what that source would have said if the network is right (Patrini et al. 2017). So an entity that the
    source missed, or mistyped, costs little.
    """
    target, unknown = (torch.tensor(values, device=logits.device) for values in (targets, unannotated))
    shares = logits.softmax(-1)
    sought = (shares * ~unknown)[:, 1:].sum(1)
    named = shares.gather(1, target[:, None])[:, 0]
    others = max(1, len(unannotated) - sum(unannotated) - 2)
    said = torch.where(
        target == 0, 1 - recall * sought, (1 - mistyped) * named + mistyped * (sought - named) / others
    )
    return -said.clamp(min=1e-20).log().sum()
