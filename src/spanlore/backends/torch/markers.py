"""An encoder that reads an input with markers at the ends of pairs of spans, as in PURE (Zhong and Chen 2021).

A pair's markers see the input and one another, and nothing sees them. So any number of pairs share one pass.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from spanlore.backends.network import encoder_inputs
from spanlore.backends.torch.blocks import encoded
from spanlore.backends.torch.encoder import Encoder
from spanlore.backends.torch.packing import Visibility, visible
from spanlore.text.windows import Block

ROLES = 4  # the start and end of the earlier span, and of the later one


class MarkerReader(nn.Module):
    """A marker's type is 1 + `ROLES` times its span's class + its role. Type 0 is the input's, and adds nothing."""

    def __init__(self, encoder: Encoder, labels: Sequence[str]) -> None:
        super().__init__()
        table = encoder.model.get_input_embeddings().weight.data
        self._classes = ["", *labels]
        self.roles = nn.Parameter(torch.randn(ROLES, table.shape[1]) * table.std().item() / 2)
        self.classes = nn.Parameter(torch.randn(len(self._classes), table.shape[1]) * table.std().item() / 2)

    @property
    def types(self) -> Tensor:
        return nn.functional.pad((self.classes[:, None] + self.roles).flatten(0, 1), (0, 0, 1, 0))

    def inherit(self, source: "MarkerReader") -> None:
        """A new label starts as the mean of the old ones."""
        rows = dict(zip(source._classes, source.classes.data, strict=True))
        self.roles.data.copy_(source.roles.data)
        self.classes.data.copy_(
            torch.stack([rows.get(label, source.classes.data.mean(0)) for label in self._classes])
        )

    def forward(self, encoder: Encoder, example: Sequence[Block]) -> Tensor:
        """An input and its pairs' markers -> [subwords, width], the input first"""
        ids, types, positions, blocks = (
            torch.from_numpy(column).to(encoder.device) for column in encoder_inputs(example)
        )
        return encoded(encoder, ids, types, self.types, Visibility(positions, visible(blocks, one_way=True)))
