"""bfloat16 matrix products outside training, without the cost of casting the weights at every call."""

from typing import Self

import torch
from torch import Tensor, nn


class HalfLinear(nn.Linear):
    """Keeps its float32 weights, and beside them a bfloat16 copy that lasts until `train` or `eval`."""

    _half: tuple[Tensor, Tensor | None] | None = None

    def train(self, mode: bool = True) -> Self:
        self._half = None
        return super().train(mode)

    def forward(self, input: Tensor) -> Tensor:
        if torch.is_grad_enabled() or self.training:
            return super().forward(input)
        if self._half is None:
            self._half = self.weight.bfloat16(), None if self.bias is None else self.bias.bfloat16()
        return nn.functional.linear(input.bfloat16(), *self._half)


def use_bfloat16(network: nn.Module, wanted: bool) -> None:
    """Sums and normalisation stay in float32, so errors do not pile up from layer to layer."""
    for module in network.modules():
        if type(module) in (nn.Linear, HalfLinear):
            module.__class__ = HalfLinear if wanted else nn.Linear
