"""Taking over the weights of a network that has other labels."""

from collections.abc import Sequence

import torch
from torch import nn


@torch.no_grad()
def inherit(
    ours: nn.Module,
    theirs: nn.Module,
    classifier: nn.Module | None = None,
    labels: Sequence[str] = (),
    their_labels: Sequence[str] = (),
) -> None:
    """Copy every weight of the same name and shape. `classifier`, in `ours`, takes the rows of shared labels."""
    by_label = next((name for name, module in ours.named_modules() if module is classifier), None)
    places = {label: row for row, label in enumerate(their_labels)}
    given = theirs.state_dict()
    for name, weight in ours.state_dict().items():
        if name not in given:
            continue
        if name.rpartition(".")[0] != by_label:
            if weight.shape == given[name].shape:
                weight.copy_(given[name])
        elif weight.shape[1:] == given[name].shape[1:]:
            for row, label in enumerate(labels):
                if label in places:
                    weight[row] = given[name][places[label]]
