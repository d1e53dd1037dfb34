"""An encoder that reads an input together with passages, each subword marked with a type."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from spanlore.backends.network import Indices, Reading, encoder_inputs, inputs_behind, runs_behind
from spanlore.backends.torch.encoder import Encoder
from spanlore.backends.torch.packing import Packing, SideBySide, Visibility
from spanlore.core.errors import SpanloreError
from spanlore.text.tags import Tag
from spanlore.text.windows import Block


class BlockReader(nn.Module):
    """Holds the type embeddings. They are added to the words', so an encoder needs no token types."""

    def __init__(self, encoder: Encoder, types: int) -> None:
        super().__init__()
        if not encoder.packs:
            raise SpanloreError(
                f"a {encoder.model.config.model_type} encoder cannot take block attention. "
                "Choose one of the BERT, DistilBERT, RoBERTa, XLM-R or ModernBERT families."
            )
        self.types = nn.Parameter(torch.zeros(types, encoder.model.get_input_embeddings().embedding_dim))
        segments = getattr(encoder.model.embeddings, "token_type_embeddings", None)
        if segments is not None and segments.num_embeddings > 1:  # BERT has learnt what a second segment is
            self.types.data[1:] = segments.weight.data[1] - segments.weight.data[0]

    def inherit(self, source: "BlockReader", ours: Mapping[Tag, int], theirs: Mapping[Tag, int]) -> None:
        """The last types are of tags. A new tag starts as raw text, which the encoder has learnt to read."""
        first = len(self.types) - len(ours)
        rows = [*range(first), *(first + theirs.get(tag, -1) for tag in ours)]
        self.types.data.copy_(source.types.data[rows])

    def forward(self, encoder: Encoder, examples: Sequence[Sequence[Block]]) -> Tensor:
        return read_blocks(encoder, examples, self.types, one_way=False)


def read_blocks(
    encoder: Encoder, examples: Sequence[Sequence[Block]], types: Tensor | None, one_way: bool
) -> Tensor:
    """Each example is an input and the blocks behind it. Returns [examples, subwords, width], the input first."""
    parts = [
        [[first], *(runs_behind(rest) if one_way else ([own] for own in rest))] for first, *rest in examples
    ]
    lengths = [[sum(len(block.ids) for block in part) for part in example] for example in parts]
    ids, kinds, positions, blocks = _joined(encoder, map(encoder_inputs, examples))
    plan = Packing.of(lengths, one_way, encoder.device)
    plan = replace(plan, positions=positions, blocks=blocks if one_way else None)
    return plan.by_example(encoded(encoder, ids, kinds, types, plan))


def read_keeping(encoder: Encoder, inputs: Sequence[Block], types: Tensor | None) -> Iterator[Reading]:
    lengths, kept = [len(block.ids) for block in inputs], list[Tensor]()
    ids, kinds, *_ = _joined(encoder, (encoder_inputs([block]) for block in inputs))
    plan = Packing.of([[length] for length in lengths], True, encoder.device)
    vectors = encoded(encoder, ids, kinds, types, plan, kept).cpu().split(lengths)
    split: Any = torch.split_with_sizes_copy  # views would hold the whole batch
    layers = [split(own, lengths, 2) for own in kept]
    return (
        Reading(inputs[at], own.numpy(), [layer[at] for layer in layers]) for at, own in enumerate(vectors)
    )


def read_behind(
    encoder: Encoder, examples: Sequence[tuple[Reading, Sequence[Block]]], types: Tensor | None
) -> list[Tensor]:
    runs = [(reading, inputs_behind(reading, run)) for reading, own in examples for run in runs_behind(own)]
    ids, kinds, *columns = _joined(encoder, (inputs for _, inputs in runs))
    positions, blocks = (column.split([len(inputs[0]) for _, inputs in runs]) for column in columns)
    plan = SideBySide(list(map(Visibility.behind, positions, blocks, (reading.past for reading, _ in runs))))
    sizes = [sum(len(block.ids) for block in own) for _, own in examples]
    return list(encoded(encoder, ids, kinds, types, plan).split(sizes))


def encoded(
    encoder: Encoder,
    ids: Tensor,
    kinds: Tensor,
    types: Tensor | None,
    plan: Packing | Visibility | SideBySide,
    kept: list[Tensor] | None = None,
) -> Tensor:
    """A row's subwords and their rows of `types` -> [subwords, width]. `kept` takes the keys and values."""
    embedded = encoder.model.get_input_embeddings()(ids)
    if types is not None:
        embedded = embedded + types.index_select(0, kinds)
    positions = encoder.first_position + plan.positions
    output = encoder.model(
        inputs_embeds=embedded[None], position_ids=positions[None], packing=plan, kept=kept
    )
    vectors: Tensor = output.last_hidden_state[0].float()
    return vectors


def _joined(encoder: Encoder, inputs: Iterable[Sequence[Indices]]) -> Sequence[Tensor]:
    return torch.from_numpy(np.concatenate(list(inputs), axis=1)).to(encoder.device).unbind()
