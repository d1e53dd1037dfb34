"""Linear layers with 8-bit weights, fitted to their typical inputs.

A few input channels run far larger than the rest, and would leave those only a few of the 256 levels. So each
channel is scaled down, and its weights up by the same, after SmoothQuant (Xiao et al. 2023).
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from threading import get_ident
from typing import NamedTuple

import torch
from torch import Tensor, nn

from spanlore.backends.assembling import Product

_SHARE = 0.65  # of the inputs' unevenness, that the weights take over


class Inputs(NamedTuple):
    """What a layer was given, by channel."""

    largest: Tensor
    total: Tensor
    rows: int


@contextmanager
def noting_inputs(network: nn.Module) -> Iterator[dict[nn.Module, Inputs]]:
    """Of this thread's calls alone: the network may be answering others."""
    noted, thread = dict[nn.Module, Inputs](), get_ident()

    def note(layer: nn.Module, given: tuple[Tensor]) -> None:
        if get_ident() == thread:
            rows = given[0].flatten(0, -2).float()
            largest, total = rows.abs().amax(0).cpu(), rows.sum(0).cpu()
            old = noted.get(layer, Inputs(largest, torch.zeros(()), 0))
            noted[layer] = Inputs(old.largest.maximum(largest), old.total + total, old.rows + len(rows))

    with ExitStack() as hooks:
        for layer in network.modules():
            if isinstance(layer, nn.Linear):
                hooks.enter_context(layer.register_forward_pre_hook(note))
        yield noted


@torch.no_grad()
def product_of(layers: Sequence[nn.Linear], inputs: Inputs | None) -> Product:
    """Quantised, if the `inputs` are given."""
    weights = torch.cat([layer.weight for layer in layers]).cpu()
    biases = [torch.zeros(own.out_features) if own.bias is None else own.bias.cpu() for own in layers]
    bias, sizes = torch.cat(biases), list(map(len, biases))
    if inputs is None:
        return Product(weights.T.contiguous().numpy(), bias.numpy(), sizes)
    smoothing = _floored(inputs.largest) ** _SHARE / _floored(weights.norm(dim=0), 0.1) ** (1 - _SHARE)
    mean = inputs.total / inputs.rows
    exact = weights @ mean
    scales = _scales(weights.mul_(smoothing))
    weights.div_(scales[:, None]).round_()
    bias += exact - scales * (weights @ (mean / smoothing))  # what rounding does to the mean input
    integers = weights.to(torch.int8).T.contiguous()
    return Product(integers.numpy(), bias.numpy(), sizes, (1 / smoothing).numpy(), scales.numpy())


def _floored(sizes: Tensor, share: float = 1) -> Tensor:
    """The floor keeps a quiet channel from being blown up."""
    return sizes.clamp(min=share * sizes.median().item() or 1)


def _scales(weights: Tensor) -> Tensor:
    """A CPU without VNNI adds each two neighbouring products in 16 bits, which must not saturate.

    Inputs go up to 255, so no weight, and no pair's sum after rounding, may pass 128.
    """
    even = nn.functional.pad(weights, (0, 1)) if weights.shape[1] % 2 else weights
    pairs = even[:, ::2] + even[:, 1::2]
    largest = torch.stack([weights.amax(1), -weights.amin(1), pairs.amax(1), -pairs.amin(1)]).amax(0)
    return largest.clamp(min=1e-20) / 127
