"""An encoder that reads an input together with passages, at a cost linear in their number.

The input and each passage see each other, and passages do not see one another. A whole batch is one row
without padding. Every passage is positioned right after its input, so their number and order are free.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from transformers import AttentionInterface

from spanlore.errors import SpanloreError
from spanlore.nn.encoder import Encoder, quiet

_NAME = "spanlore_blocks"


class Block(NamedTuple):
    ids: list[int]
    types: list[int]


@dataclass(frozen=True)
class _Plan:
    lengths: list[int]  # of every block in the row
    groups: list[range]  # the blocks of each example, its input first
    positions: Sequence[Tensor]
    dense: bool

    def views(self) -> Iterator[tuple[int, Sequence[int]]]:
        """Each block, with the blocks that it sees."""
        for group in self.groups:
            for block in group:
                yield block, group if self.dense or block == group[0] else (group[0], block)


class BlockReader(nn.Module):
    """Holds the type embeddings. They are added to the words', so an encoder needs no token types."""

    def __init__(self, encoder: Encoder, types: int, dense: bool) -> None:
        super().__init__()
        with quiet():
            encoder.model.set_attn_implementation(_NAME)
        if encoder.model.config._attn_implementation != _NAME:
            raise SpanloreError(
                f"a {encoder.model.config.model_type} encoder cannot take block attention. "
                "Choose one of the BERT, DistilBERT, RoBERTa, XLM-R or ModernBERT families."
            )
        self.dense = dense
        self.types = nn.Parameter(torch.zeros(types, encoder.model.get_input_embeddings().embedding_dim))
        own = getattr(encoder.model.embeddings, "token_type_embeddings", None)
        if own is not None and own.num_embeddings > 1:  # BERT has learnt what a second segment is
            self.types.data[1:] = own.weight.data[1] - own.weight.data[0]

    def forward(self, encoder: Encoder, examples: Sequence[Sequence[Block]]) -> Tensor:
        """Each example is an input and its passages. Returns the inputs' vectors: [examples, pieces, width]."""
        device, blocks = encoder.device, list(chain.from_iterable(examples))
        groups = []
        positions: list[Tensor] = []
        for example in examples:
            groups.append(range(len(positions), len(positions) + len(example)))
            starts = [0] + [len(example[0].ids)] * (len(example) - 1)
            positions += [
                at + torch.arange(len(b.ids), device=device) for at, b in zip(starts, example, strict=True)
            ]
        plan = _Plan([len(block.ids) for block in blocks], groups, positions, self.dense)

        ids, types = (
            torch.tensor(list(chain(*column)), device=device) for column in zip(*blocks, strict=True)
        )
        embedded = encoder.model.get_input_embeddings()(ids) + self.types.index_select(0, types)
        first_position = (
            getattr(encoder.model.embeddings, "padding_idx", -1) + 1
        )  # not 0 in the RoBERTa family
        output = encoder.model(
            inputs_embeds=embedded[None],
            position_ids=first_position + torch.cat(positions)[None],
            block_plan=plan,
        )
        vectors = output.last_hidden_state[0].split(plan.lengths)
        return nn.utils.rnn.pad_sequence([vectors[group[0]] for group in groups], batch_first=True)


def _attend(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    _mask: None,
    *,
    block_plan: _Plan,
    dropout: float = 0.0,
    scaling: float | None = None,
    sliding_window: int | None = None,
    **_: Any,
) -> tuple[Tensor, None]:
    """Three of [1, heads, pieces, size] -> [1, pieces, heads, size]"""
    # `split`, because the gradient of each slice would be as large as the whole row.
    queries, keys, values = (tensor.split(block_plan.lengths, dim=2) for tensor in (query, key, value))
    outputs = []
    for block, seen in block_plan.views():
        near = None
        if sliding_window:  # ModernBERT's local layers
            others = torch.cat([block_plan.positions[other] for other in seen])
            near = (block_plan.positions[block][:, None] - others).abs() < sliding_window
        seen_keys, seen_values = (
            torch.cat([parts[other] for other in seen], dim=2) for parts in (keys, values)
        )
        outputs.append(
            nn.functional.scaled_dot_product_attention(
                queries[block], seen_keys, seen_values, near, dropout, scale=scaling
            )
        )
    return torch.cat(outputs, dim=2).transpose(1, 2), None


AttentionInterface.register(_NAME, _attend)
