"""Torch modules as the networks that extraction runs."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from spanlore.backends.network import Reading, Vectors
from spanlore.backends.torch.blocks import BlockReader, read_behind, read_blocks, read_keeping
from spanlore.backends.torch.encoder import Encoder
from spanlore.backends.torch.hardware import best_device, wants_bfloat16
from spanlore.core.batching import batched
from spanlore.text.budget import SUBWORDS_AT_ONCE, within_budget
from spanlore.text.windows import Block

_GPU_SUBWORDS_AT_ONCE = 4096


class _Row(NamedTuple):
    number: int
    subwords: int


class TorchNetwork:
    def __init__(
        self, encoder: Encoder, heads: nn.Module, reader: BlockReader | None = None, one_way: bool = False
    ) -> None:
        self.encoder, self.heads, self.reader, self.one_way = encoder, heads, reader, one_way
        self.tokenizer, self.positions = encoder.subword_tokenizer, encoder.positions
        self.memory: dict[tuple[int, ...], Tensor] | None = None  # of a frozen encoder's outputs

    def subwords(self, examples: Sequence[Sequence[Block]]) -> list[Tensor]:
        """`read`, with gradients."""
        if self.memory is None:
            found = dict(self._encoded(examples))
            return [found[number] for number in range(len(examples))]
        keys = [
            tuple(at for block in example for at in (*block.ids, *block.types, *block.places))
            for example in examples
        ]
        missing = [number for number, key in enumerate(keys) if key not in self.memory]
        with (
            torch.inference_mode(False),
            torch.no_grad(),
            torch.autocast(self.encoder.device.type, enabled=False),
        ):
            for number, vectors in self._encoded([examples[number] for number in missing]):
                self.memory[keys[missing[number]]] = vectors.clone()
        return [self.memory[key] for key in keys]

    @torch.inference_mode()
    def read(self, examples: Iterable[Sequence[Block]]) -> list[Vectors]:
        return [vectors.cpu().numpy() for vectors in self.subwords(list(examples))]

    @torch.inference_mode()
    def read_keeping(self, inputs: Iterable[Block]) -> Iterator[Reading]:
        """With a `memory` there is no past: that has whole examples, and serves `read_behind` too."""
        for group in batched(inputs, self._budget, lambda block: len(block.ids)):
            if self.memory is None:
                yield from read_keeping(self.encoder, group, self.types)
            else:
                yield from map(Reading, group, self.read([block] for block in group))

    @torch.inference_mode()
    def read_behind(self, examples: Iterable[tuple[Reading, Sequence[Block]]]) -> Iterator[Vectors]:
        for group in batched(examples, self._budget, lambda own: sum(len(block.ids) for block in own[1])):
            if all(reading.past for reading, _ in group):
                yield from (own.cpu().numpy() for own in read_behind(self.encoder, group, self.types))
            else:
                whole = self.read([reading.block, *blocks] for reading, blocks in group)
                yield from (own[len(first.vectors) :] for own, (first, _) in zip(whole, group, strict=True))

    @torch.inference_mode()
    def run(self, layer: str, *arrays: NDArray[Any]) -> Vectors:
        device = self.encoder.device
        output: Tensor = self.heads.get_submodule(layer)(*(torch.from_numpy(a).to(device) for a in arrays))
        return output.float().cpu().numpy()

    @property
    def types(self) -> Tensor | None:
        return self.reader.types if self.reader else None

    @property
    def _budget(self) -> int:
        return SUBWORDS_AT_ONCE if self.encoder.device.type == "cpu" else _GPU_SUBWORDS_AT_ONCE

    def _encoded(self, examples: Sequence[Sequence[Block]]) -> Iterator[tuple[int, Tensor]]:
        rows = [_Row(n, sum(len(block.ids) for block in example)) for n, example in enumerate(examples)]
        for group in within_budget(rows, self._budget):
            chosen = [examples[row.number] for row in group]
            if self.reader or any(len(example) > 1 for example in chosen):
                vectors = read_blocks(self.encoder, chosen, self.types, self.one_way)
            else:
                vectors = self.encoder([example[0].ids for example in chosen])
            for row, output in zip(group, vectors.unbind(), strict=True):
                yield row.number, output[: row.subwords]


class TorchFrozen(TorchNetwork):
    def __init__(self, encoder: Encoder, precision: str = "auto") -> None:
        super().__init__(encoder.requires_grad_(False).eval().to(best_device()), nn.Module())
        encoder.set_precision(precision)
        self.precision = "bfloat16" if wants_bfloat16(precision, best_device()) else "float32"
        self.width = encoder.width

    @cached_property
    def fingerprint(self) -> str:
        return self.encoder.fingerprint()

    def subwords(self, examples: Sequence[Sequence[Block]]) -> list[Tensor]:
        # Training asks under autocast, but a vector must not depend on who asked first.
        with torch.autocast(self.encoder.device.type, enabled=False):
            return super().subwords(examples)


class TorchKeys(TorchFrozen):
    """Gives each subword's input and output, concatenated."""

    def __init__(self, encoder: Encoder, precision: str = "auto") -> None:
        super().__init__(encoder, precision)
        self.width += encoder.model.get_input_embeddings().embedding_dim

    def subwords(self, examples: Sequence[Sequence[Block]]) -> list[Tensor]:
        device, embed, outputs = (
            self.encoder.device,
            self.encoder.model.get_input_embeddings(),
            super().subwords(examples),
        )
        return [
            torch.cat([embed(torch.tensor(example[0].ids, device=device)), output], dim=1)
            for example, output in zip(examples, outputs, strict=True)
        ]
