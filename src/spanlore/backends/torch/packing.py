"""A whole batch as one row without padding, in which attention keeps the examples apart.

An example is an input and any passages. The input and each passage see each other, and passages do not see one
another, so the cost is linear in their number. Every passage is positioned right after its input. In a `one_way`
packing the input sees only itself, so that what follows it does not change its vectors.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from transformers import AttentionInterface

ATTENTION = "spanlore_packed"
FAMILIES = ("bert", "distilbert", "roberta", "xlm-roberta", "modernbert")
Attention = Callable[[Tensor, Tensor, Tensor, Tensor | None], Tensor]  # of queries, keys, values and a mask


class Visibility(NamedTuple):
    """Which subwords of a row see which, as one [subwords, seen] mask. Without one, all see all.

    `past` gives an earlier input's keys, then its values, for layer after layer. They are seen before the row's own.
    """

    positions: Tensor
    mask: Tensor | None
    past: Iterator[Tensor] | None = None

    @classmethod
    def behind(cls, positions: Tensor, blocks: Tensor, past: Sequence[Tensor]) -> "Visibility":
        """All of the past is seen. `blocks` is as for `visible`."""
        seen = torch.cat([blocks.new_zeros(past[0].shape[2]), blocks])
        return cls(positions, (blocks[:, None] == seen) | (seen == 0), iter(past))

    def attend(
        self, attention: Attention, query: Tensor, key: Tensor, value: Tensor, reach: int | None
    ) -> Tensor:
        seen = self.positions
        if self.past is not None:
            earlier = next(self.past)
            key, value = torch.cat([earlier, key], 2), torch.cat([next(self.past), value], 2)
            seen = torch.cat([torch.arange(earlier.shape[2], device=seen.device), seen]) if reach else seen
        return attention(query, key, value, _within(reach, self.positions, seen, self.mask))


class SideBySide(NamedTuple):
    """Stretches of a row that see nothing of one another."""

    stretches: Sequence[Visibility]

    @property
    def positions(self) -> Tensor:
        return torch.cat([stretch.positions for stretch in self.stretches])

    def attend(
        self, attention: Attention, query: Tensor, key: Tensor, value: Tensor, reach: int | None
    ) -> Tensor:
        lengths = [len(stretch.positions) for stretch in self.stretches]
        parts = zip(self.stretches, *(own.split(lengths, 2) for own in (query, key, value)), strict=True)
        return torch.cat([stretch.attend(attention, *own, reach) for stretch, *own in parts], 1)


@dataclass(frozen=True)
class Packing:
    """A part of the row is a block, or in a `one_way` packing a run of blocks, which `blocks` then tells apart."""

    lengths: list[int]  # of every part
    groups: list[range]  # the parts of each example, its input first
    positions: Tensor
    one_way: bool
    blocks: Tensor | None = None  # each subword's, counted within its example

    @classmethod
    def of(cls, examples: Sequence[Sequence[int]], one_way: bool, device: torch.device) -> "Packing":
        """`examples` holds the length of each part of each example."""
        lengths: list[int] = []
        groups, positions = [], []
        for first, *passages in examples:
            groups.append(range(len(lengths), len(lengths) + 1 + len(passages)))
            lengths += [first, *passages]
            positions += [*range(first), *(first + at for length in passages for at in range(length))]
        return cls(lengths, groups, torch.tensor(positions, device=device), one_way)

    def by_example(self, vectors: Tensor) -> Tensor:
        """[subwords, width] -> [examples, subwords of the longest, width]"""
        sizes = [sum(self.lengths[group.start : group.stop]) for group in self.groups]
        return nn.utils.rnn.pad_sequence(list(vectors.split(sizes)), batch_first=True)

    @property
    def in_one_call(self) -> bool:
        """A GPU does better with one masked call than with many small ones. Passages must stay linear."""
        return self.positions.device.type != "cpu" and len(self.lengths) == len(self.groups)

    def attend(
        self, attention: Attention, query: Tensor, key: Tensor, value: Tensor, reach: int | None
    ) -> Tensor:
        if self.in_one_call:
            return self._visibility.attend(attention, query, key, value, reach)
        # `split`, because the gradient of each slice would be as large as the whole row.
        queries, keys, values = (tensor.split(self.lengths, dim=2) for tensor in (query, key, value))
        positions, outputs = self.positions.split(self.lengths), []
        for part, seen, mask in self._views:
            near = _within(reach, positions[part], _joined(positions, seen, 0), mask) if reach else mask
            outputs.append(attention(queries[part], _joined(keys, seen, 2), _joined(values, seen, 2), near))
        return torch.cat(outputs, dim=1)

    @cached_property
    def _views(self) -> list[tuple[int, Sequence[int], Tensor | None]]:
        """Each part, with the parts that it sees and its mask over them."""
        blocks = None if self.blocks is None else self.blocks.split(self.lengths)
        views: list[tuple[int, Sequence[int], Tensor | None]] = []
        for group in self.groups:
            views.append((group[0], group[:1] if self.one_way else group, None))
            for part in group[1:]:
                seen = (group[0], part)
                mask = visible(_joined(blocks, seen, 0), True)[self.lengths[group[0]] :] if blocks else None
                views.append((part, seen, mask))
        return views

    @cached_property
    def _visibility(self) -> Visibility:
        owner = torch.repeat_interleave(self.positions.new_tensor(self.lengths))
        return Visibility(self.positions, owner[:, None] == owner)


def visible(blocks: Tensor, one_way: bool) -> Tensor:
    """Each subword's block, of one example -> [subwords, subwords]"""
    sees = (blocks[:, None] == blocks) | (blocks == 0)
    return sees if one_way else sees | (blocks[:, None] == 0)


def _attend(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    _mask: None,
    *,
    packing: Packing | Visibility | SideBySide,
    kept: list[Tensor] | None = None,  # takes each layer's keys and values
    dropout: float = 0.0,
    scaling: float | None = None,
    sliding_window: int | None = None,  # ModernBERT's local layers
    **_: Any,
) -> tuple[Tensor, None]:
    """Three of [1, heads, subwords, size] -> [1, subwords, heads, size]"""
    if key.dtype != value.dtype:  # a traced cast would copy the keys even to their own type
        query, key = query.to(value.dtype), key.to(value.dtype)
    if kept is not None:
        kept += [key, value]
    return packing.attend(partial(_attention, dropout, scaling), query, key, value, sliding_window), None


def _attention(
    dropout: float, scale: float | None, query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None
) -> Tensor:
    if (
        mask is not None and torch.onnx.is_in_onnx_export()
    ):  # with a mask of booleans, the graph would look for NaNs
        mask = torch.where(mask, 0.0, -torch.inf)
    attend = partial(
        nn.functional.scaled_dot_product_attention, attn_mask=mask, dropout_p=dropout, scale=scale
    )
    if not query.is_cpu:
        return attend(query, key, value).transpose(1, 2)
    with torch.autocast("cpu", enabled=False):  # in bfloat16, a kernel is compiled for each new length
        return attend(query.float(), key.float(), value.float()).transpose(1, 2)


def _within(reach: int | None, positions: Tensor, seen: Tensor, mask: Tensor | None) -> Tensor | None:
    if not reach:
        return mask
    near = (positions[:, None] - seen).abs() < reach
    return near if mask is None else mask & near


def _joined(parts: Sequence[Tensor], chosen: Sequence[int], dim: int) -> Tensor:
    return parts[chosen[0]] if len(chosen) == 1 else torch.cat([parts[at] for at in chosen], dim)


AttentionInterface.register(ATTENTION, _attend)
