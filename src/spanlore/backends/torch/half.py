"""bfloat16 matrix products outside training, without the cost of casting the weights at every call."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

import torch
from torch import Tensor, nn

from spanlore.backends.torch.hardware import has_bfloat16


class HalfLinear(nn.Linear):
    """Keeps its float32 weights, and beside them a bfloat16 copy that lasts until `train` or `eval`."""

    _half: Callable[[Tensor], Tensor] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_half": None}

    def train(self, mode: bool = True) -> Self:
        self._half = None
        return super().train(mode)

    def forward(self, input: Tensor) -> Tensor:
        if torch.is_grad_enabled() or self.training:
            return super().forward(input)
        if self._half is None:
            self._half = _product(self.weight.bfloat16(), None if self.bias is None else self.bias.bfloat16())
        return self._half(input.bfloat16())


def _product(weight: Tensor, bias: Tensor | None) -> Callable[[Tensor], Tensor]:
    """oneDNN otherwise rearranges the weights at every call, which is a third of the work for a sentence."""
    if weight.is_cpu and torch.backends.mkldnn.is_available() and has_bfloat16(weight.device):
        with suppress(AttributeError, RuntimeError):  # its operators are private, and may go or change
            product = _arranged(weight, bias)
            product(weight[:1])
            return product
    return lambda input: nn.functional.linear(input, weight, bias)


def _arranged(weight: Tensor, bias: Tensor | None) -> Callable[[Tensor], Tensor]:
    arranged = torch.ops.mkldnn._reorder_linear_weight(weight, None)
    return lambda input: torch.ops.mkldnn._linear_pointwise(input, arranged, bias, "none", [], "")


def use_bfloat16(network: nn.Module, wanted: bool) -> None:
    """Sums and normalisation stay in float32, so errors do not pile up from layer to layer."""
    for module in network.modules():
        if type(module) in (nn.Linear, HalfLinear):
            module.__class__ = HalfLinear if wanted else nn.Linear
