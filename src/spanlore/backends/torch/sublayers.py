"""An encoder's attention and feed-forward sublayers, and how to take heads and units out of them.

The library's own modules go on running the encoder. Only their linear layers are exchanged for smaller ones.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, cast

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

SIZES = "sublayer_sizes"  # in a pruned encoder's configuration: how many heads or units each sublayer has


class Paths(NamedTuple):
    """Module names within a layer."""

    entry: str  # its input is the residual stream
    body: str  # holds the `inputs`, and is not run once no head or unit is left
    inputs: tuple[str, ...]
    output: str


_BERT = (
    "encoder.layer",
    Paths(
        "attention",
        "attention.self",
        ("attention.self.query", "attention.self.key", "attention.self.value"),
        "attention.output.dense",
    ),
    Paths("intermediate", "intermediate", ("intermediate.dense",), "output.dense"),
)
FAMILIES = {
    "bert": _BERT,
    "roberta": _BERT,
    "xlm-roberta": _BERT,
    "distilbert": (
        "transformer.layer",
        Paths(
            "attention",
            "attention",
            ("attention.q_lin", "attention.k_lin", "attention.v_lin"),
            "attention.out_lin",
        ),
        Paths("ffn", "ffn", ("ffn.lin1",), "ffn.lin2"),
    ),
    "modernbert": (
        "layers",
        Paths("attn_norm", "attn", ("attn.Wqkv",), "attn.Wo"),
        Paths("mlp_norm", "mlp", ("mlp.Wi",), "mlp.Wo"),
    ),
}


class Constant(nn.Module):
    """All that is left of a sublayer without heads or units: what it adds to every subword."""

    def __init__(self, bias: Tensor) -> None:
        super().__init__()
        self.bias = nn.Parameter(bias)

    def forward(self, _: Tensor) -> Tensor:
        return self.bias


class Bypass(nn.Module):
    """Stands in for a sublayer's body. Some families keep the output layer inside the body, as `ending`."""

    def __init__(self, attends: bool, **ending: nn.Module) -> None:
        super().__init__()
        self._attends = attends
        for name, module in ending.items():
            self.add_module(name, module)

    def forward(self, states: Tensor, *_: Any, **__: Any) -> Tensor | tuple[Tensor, None]:
        for module in self.children():
            states = module(states)
        return (states, None) if self._attends else states


@dataclass(frozen=True, eq=False)
class Sublayer:
    """A part is a head or a feed-forward unit. Each gives `part_width` features to the output layer."""

    layer: nn.Module
    paths: Paths
    attends: bool
    part_width: int

    @property
    def entry(self) -> nn.Module:
        return self.layer.get_submodule(self.paths.entry)

    @property
    def output(self) -> nn.Module:
        return self.layer.get_submodule(self.paths.output)

    @property
    def parts(self) -> int:
        return self.output.in_features // self.part_width if isinstance(self.output, nn.Linear) else 0

    @property
    def weights(self) -> int:
        """Which is also how many multiplications a subword takes."""
        names = (*self.paths.inputs, self.paths.output) if self.parts else ()
        return sum(self.layer.get_parameter(f"{name}.weight").numel() for name in names)

    def features_of(self, parts: Tensor) -> Tensor:
        return (parts[:, None] * self.part_width + torch.arange(self.part_width).to(parts)).flatten()

    def keep(self, parts: Tensor, weight: Tensor, bias: Tensor) -> None:
        """With a new output layer, whose `weight` is [width, features of the `parts`]."""
        if not len(parts):
            self._empty(Constant(bias))
            return
        features, before = self.features_of(parts), self.parts * self.part_width

        def rows(whole: Tensor) -> Tensor:
            """ModernBERT stacks several projections in one layer."""
            return torch.unflatten(whole.detach(), 0, (-1, before))[:, features].flatten(0, 1)

        for name in self.paths.inputs:
            old = cast(nn.Linear, self.layer.get_submodule(name))
            new = _linear(rows(old.weight), None if old.bias is None else rows(old.bias))
            self.layer.set_submodule(name, new)
        self.layer.set_submodule(self.paths.output, _linear(weight, bias))

    def _empty(self, constant: Constant) -> None:
        holder, _, name = self.paths.output.rpartition(".")
        self.layer.set_submodule(self.paths.output, constant)
        ending = {name: constant} if holder == self.paths.body else {}
        self.layer.set_submodule(self.paths.body, Bypass(self.attends, **ending))


def sublayers(model: PreTrainedModel) -> list[Sublayer]:
    """In the order in which they run."""
    stack, attention, feed_forward = FAMILIES[model.config.model_type]
    head_width = model.config.hidden_size // model.config.num_attention_heads
    return [
        sublayer
        for layer in model.get_submodule(stack).children()
        for sublayer in (
            Sublayer(layer, attention, True, head_width),
            Sublayer(layer, feed_forward, False, 1),
        )
    ]


def shrink_to_stored_sizes(model: PreTrainedModel) -> None:
    """Makes a new model ready for a pruned one's weights."""
    width = model.config.hidden_size
    for sublayer, size in zip(sublayers(model), getattr(model.config, SIZES), strict=False):
        sublayer.keep(torch.arange(size), torch.empty(width, size * sublayer.part_width), torch.empty(width))


def _linear(weight: Tensor, bias: Tensor | None) -> nn.Linear:
    layer = nn.Linear(weight.shape[1], len(weight), bias=bias is not None, device="meta")
    layer.weight = nn.Parameter(weight.contiguous())
    if bias is not None:
        layer.bias = nn.Parameter(bias.contiguous())
    return layer
