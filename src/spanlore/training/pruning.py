"""Takes out the heads and feed-forward units that a task needs least, and refits the rest to stand in for them.

A backward pass tells what each part is worth, which decides how many parts each sublayer keeps. Then, from the
bottom up, a sublayer drops those that its others can best replace, and its output layer is fitted by least squares
to give the whole encoder's states. This follows the Optimal Brain Surgeon (Hassibi and Stork 1993) and K-prune
(Park et al. 2024).
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

import torch
from torch import Tensor, nn

from spanlore.backends.torch.blocks import read_blocks
from spanlore.backends.torch.hardware import wants_bfloat16
from spanlore.backends.torch.runner import TorchNetwork
from spanlore.backends.torch.sublayers import SIZES, Sublayer, sublayers
from spanlore.core.batching import batched
from spanlore.core.progress import Progress
from spanlore.text.budget import SUBWORDS_AT_ONCE
from spanlore.text.windows import Block

_STAGES = 2
# However small a sublayer is, its norm, sums and rounding take as long as so many multiplications a channel.
_OVERHEAD = 400
_HEAD_WORTH = 3  # a head's errors add up along a sentence, which a sum over single subwords does not see
_SPARE_PARTS = 512  # the refit chooses from those of most worth, and so many more than it keeps
_TWINS = 0.5  # the partial correlation above which two parts do not go in the same round
_ROUNDS = 10
_RIDGE = 0.03
_ANY_DIRECTION = 0.3  # how much an error counts that the probes do not mind, against their mean


class Probe(NamedTuple):
    """An input, and the change [subwords, width] in the encoder's output that the task would mind most."""

    block: Block
    gradient: Tensor


@dataclass
class _Effect:
    """What the task makes of a sublayer's output."""

    worth: Tensor  # [parts]: the loss to expect without each
    metric: Tensor  # [width, width]: the loss to expect from an error in each direction
    weights: list[Tensor] = field(default_factory=list)  # [subwords]: the same, from an error at each
    states: list[Tensor] = field(default_factory=list)  # [subwords, width]: the residual stream after it


def prune(network: TorchNetwork, probes: Sequence[Probe], share: float, precision: str, show: bool) -> None:
    """Leaves the network's encoder about that `share` of its running time."""
    encoder = network.encoder.eval()
    encoder.set_precision("float32")
    stack = sublayers(encoder.model)
    overhead = _OVERHEAD * encoder.width
    whole = sum(sublayer.weights + overhead for sublayer in stack if sublayer.parts)
    targets: dict[Sublayer, list[Tensor]] = {}
    device = encoder.device
    stages = _STAGES if share < 1 else 0
    with (
        Progress("Pruning", total=2 * stages, show=show) as progress,
        torch.autocast(device.type, torch.bfloat16, wants_bfloat16(precision, device), cache_enabled=False),
    ):
        for stage in range(1, stages + 1):
            encoder.requires_grad_(False)
            effects = _effects(network, [sublayer for sublayer in stack if sublayer.parts], probes)
            progress.advance()
            targets = targets or {sublayer: effect.states for sublayer, effect in effects.items()}
            sizes = _sizes(effects, whole * share ** (stage / stages), overhead, stack[0].part_width)
            _shrink(network, probes, effects, sizes, targets)
            progress.advance()
    setattr(encoder.model.config, SIZES, [sublayer.parts for sublayer in stack])
    encoder.requires_grad_(True)


def weighting(metric: Tensor) -> Tensor:
    """From the sum of gradients' outer products, the matrix that makes an error as long as it is harmful."""
    values, directions = torch.linalg.eigh(metric)
    values = values.clamp(min=1e-30)  # rounding leaves some below zero
    factor: Tensor = directions * (values / values.mean() + _ANY_DIRECTION).sqrt()
    return factor


def _read(network: TorchNetwork, probes: Sequence[Probe]) -> list[Tensor]:
    """As one row, in order."""
    types = None if network.types is None else network.types.detach()
    vectors = read_blocks(network.encoder, [[probe.block] for probe in probes], types, one_way=False)
    return [own[: len(probe.block.ids)] for probe, own in zip(probes, vectors.unbind(), strict=True)]


@contextmanager
def _watching(
    stack: Sequence[Sublayer], watch: Callable[[Sublayer, Tensor, Tensor, Tensor], Tensor]
) -> Iterator[None]:
    """`watch` gets a sublayer's residual stream, features and output, each a row a subword, and gives the output."""
    stream: list[Tensor] = []
    with ExitStack() as hooks:
        for sublayer in stack:
            entry = sublayer.entry.register_forward_pre_hook(lambda _, given: stream.append(given[0][0]))
            hooks.enter_context(entry)

            def after(_: nn.Module, given: tuple[Tensor], output: Tensor, own: Sublayer = sublayer) -> Tensor:
                return watch(own, stream.pop(), given[0][0], output)

            hooks.enter_context(sublayer.output.register_forward_hook(after))
        yield


def _effects(
    network: TorchNetwork, stack: list[Sublayer], probes: Sequence[Probe]
) -> dict[Sublayer, _Effect]:
    width, zeros = network.encoder.width, probes[0].gradient.new_zeros
    effects = {sublayer: _Effect(zeros(sublayer.parts), zeros(width, width)) for sublayer in stack}

    def watch(sublayer: Sublayer, stream: Tensor, features: Tensor, output: Tensor) -> Tensor:
        effect, features = effects[sublayer], features.detach()
        effect.states.append((stream + output[0]).detach().bfloat16())
        weight = sublayer.output.get_parameter("weight")

        def note(gradient: Tensor) -> None:
            gradient = gradient[0]
            change = (gradient @ weight.to(gradient.dtype)) * (features - features.mean(0))
            effect.worth += change.unflatten(1, (sublayer.parts, -1)).sum(2).float().square().sum(0)
            effect.metric += gradient.T @ gradient
            effect.weights.append(gradient.float().square().sum(1))

        output.requires_grad_().register_hook(note)
        return output

    with _watching(stack, watch):
        for group in batched(probes, SUBWORDS_AT_ONCE, lambda probe: len(probe.block.ids)):
            torch.cat(_read(network, group)).backward(torch.cat([probe.gradient for probe in group]))
    return effects


def _sizes(
    effects: dict[Sublayer, _Effect], budget: float, overhead: float, head_width: int
) -> dict[Sublayer, int]:
    """At some price for time, a part stays if it is worth its own, and a sublayer if its parts pay its overhead."""

    def size(sublayer: Sublayer, price: float) -> int:
        worth = effects[sublayer].worth * (_HEAD_WORTH if sublayer.attends else 1)
        surplus = (worth.double() - price * sublayer.weights / sublayer.parts).clamp(min=0)
        step = 1 if sublayer.attends else head_width  # matrix products are quickest in round sizes
        count = min(sublayer.parts, step * round(int(surplus.count_nonzero()) / step))
        return count if surplus.sum() > price * overhead else 0

    def time(price: float) -> float:
        sizes = ((sublayer, size(sublayer, price)) for sublayer in effects)
        return sum(sublayer.weights * size / sublayer.parts + overhead for sublayer, size in sizes if size)

    low, high = -100.0, 100.0  # the price's logarithm
    for _ in range(30):
        middle = (low + high) / 2
        low, high = (middle, high) if time(2**middle) > budget else (low, middle)
    return {sublayer: size(sublayer, 2**high) for sublayer in effects}


@torch.no_grad()
def _shrink(
    network: TorchNetwork,
    probes: Sequence[Probe],
    effects: dict[Sublayer, _Effect],
    sizes: dict[Sublayer, int],
    targets: dict[Sublayer, list[Tensor]],
) -> None:
    """In one pass, so that each sublayer is fed by the smaller ones below it, and makes up for their errors."""

    def watch(sublayer: Sublayer, stream: Tensor, features: Tensor, _: Tensor) -> Tensor:
        with torch.autocast(stream.device.type, enabled=False):
            wanted = torch.cat(targets[sublayer]).float() - stream
            kept = _refit(sublayer, features, wanted, effects[sublayer], sizes[sublayer])
        output: Tensor = sublayer.output(kept)
        return output.expand_as(stream)[None]

    with _watching(list(effects), watch):
        _read(network, probes)


def _refit(sublayer: Sublayer, features: Tensor, wanted: Tensor, effect: _Effect, size: int) -> Tensor:
    """Keeps `size` parts, whose output comes as near to `wanted` as it can. Returns their features."""
    weights = torch.cat(effect.weights).sqrt() + 1e-12  # flattened, or few subwords would decide the fit
    weights = weights / weights.sum()
    parts = effect.worth.topk(min(sublayer.parts, size + min(2 * size, _SPARE_PARTS))).indices.sort().values
    columns = sublayer.features_of(parts)
    given = features[:, columns].float()
    means, mean_wanted = weights @ given, weights @ wanted
    scaled = (given - means) * weights.sqrt()[:, None]
    gram, cross = scaled.T @ scaled, scaled.T @ ((wanted - mean_wanted) * weights.sqrt()[:, None])
    # The ridge pulls towards the weights that the layer has, which know more text than this.
    ridge = _RIDGE * (gram.diagonal() + gram.diagonal().mean()) / 2 + 1e-8
    gram += ridge.diag()
    cross += ridge[:, None] * sublayer.output.get_parameter("weight").T[columns]
    chosen = _least_replaceable(sublayer, gram, cross @ weighting(effect.metric), size)
    rows = sublayer.features_of(chosen)
    weight = torch.linalg.solve(gram[rows][:, rows], cross[rows])
    sublayer.keep(parts[chosen], weight.T, mean_wanted - means[rows] @ weight)
    return given[:, rows]


def _least_replaceable(sublayer: Sublayer, gram: Tensor, cross: Tensor, size: int) -> Tensor:
    """Round by round, those parts go whose loss adds least to the error of the fit."""
    width = sublayer.part_width
    parts = torch.arange(len(gram) // width, device=gram.device)
    left = _ROUNDS
    while len(parts) > size:
        rows = sublayer.features_of(parts)
        inverse = torch.cholesky_inverse(torch.linalg.cholesky(gram[rows][:, rows]))
        fit = (inverse @ cross[rows]).unflatten(0, (-1, width))
        own = inverse.unflatten(0, (-1, width)).unflatten(2, (-1, width)).diagonal(0, 0, 2).permute(2, 0, 1)
        added = (own.inverse() * (fit @ fit.mT)).sum((1, 2))
        staying = max(size, int(len(parts) * (size / len(parts)) ** (1 / left) + 1e-6))
        going = added.argsort()[: max(1, len(parts) - staying)]
        among = inverse[going * width][:, going * width]
        scale = among.diagonal().rsqrt()
        going = going[((among * scale * scale[:, None]).abs().tril(-1) < _TWINS).all(1)]
        parts, left = parts[~torch.isin(parts, parts[going])], max(1, left - 1)
    return parts
