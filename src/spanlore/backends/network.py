"""What extraction needs of a network, so that the same code runs on torch and on ONNX."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from spanlore.core.batching import batched
from spanlore.text.subwords import SubwordTokenizer
from spanlore.text.windows import Block

Vectors = NDArray[np.float32]
Indices = NDArray[np.int64]
_SUBWORDS_BEHIND_AT_ONCE = 256


class Reading(NamedTuple):
    """An input as it was read. `past` has every layer's keys and values, which only their network understands.

    In a base encoder they are 24 times the size of `vectors`, so a reading should not be held for long.
    """

    block: Block
    vectors: Vectors
    past: Sequence[Any] = ()

    @property
    def nbytes(self) -> int:
        return self.vectors.nbytes + sum(part.nbytes for part in self.past)


class Network(Protocol):
    tokenizer: SubwordTokenizer
    positions: int

    def read(self, examples: Iterable[Sequence[Block]]) -> Iterable[Vectors]:
        """Each example is an input and its passages. Gives each one's [subwords, width], the input first."""

    def read_keeping(self, inputs: Iterable[Block]) -> Iterable[Reading]:
        """`read`, for inputs that blocks may then stand behind. It keeps only a little ahead of its caller."""

    def read_behind(self, examples: Iterable[tuple[Reading, Sequence[Block]]]) -> Iterable[Vectors]:
        """One or more blocks that each see the input and themselves. Gives their [subwords, width], joined."""

    def run(self, layer: str, *arrays: NDArray[Any]) -> Vectors:
        """The layer with this dotted name among a method's heads."""


class FrozenNetwork(Network, Protocol):
    """An encoder that never learns, so that what it gives can be cached under its `fingerprint`."""

    width: int
    precision: str

    @property
    def fingerprint(self) -> str: ...


def encoder_inputs(example: Sequence[Block]) -> list[Indices]:
    """Ids, types, positions and the block of each subword. Every passage is positioned right after the input."""
    first = len(example[0].ids)
    rows = [
        (subword, kind, block.places[at] if block.places else at + first * (number > 0), number)
        for number, block in enumerate(example)
        for at, (subword, kind) in enumerate(zip(block.ids, block.types, strict=True))
    ]
    return list(np.array(rows, np.int64).T.copy())


def inputs_behind(reading: Reading, blocks: Sequence[Block]) -> list[Indices]:
    """`encoder_inputs`, without the subwords of the input."""
    return [column[len(reading.block.ids) :] for column in encoder_inputs([reading.block, *blocks])]


def runs_behind(blocks: Sequence[Block]) -> Iterator[list[Block]]:
    """The blocks that share one masked attention. There is a limit, since its cost is the square of their size."""
    return batched(blocks, _SUBWORDS_BEHIND_AT_ONCE, lambda block: len(block.ids))


def word_vectors(subwords: Vectors, edges: Sequence[int]) -> Vectors:
    """[subwords, width] -> [words, width], each word the mean of its subwords."""
    starts, sizes = np.array(edges[:-1], np.int64), np.diff(edges)
    sums: Vectors = subwords[starts]
    for depth in range(1, sizes.max(initial=0)):  # `np.add.reduceat` goes by column, and is far slower
        longer = np.flatnonzero(sizes > depth)
        sums[longer] += subwords[starts[longer] + depth]
    return sums / sizes.astype(np.float32)[:, None]


def softmax(logits: Vectors) -> Vectors:
    shares: Vectors = np.exp(logits - logits.max(-1, keepdims=True))
    shares /= shares.sum(-1, keepdims=True)
    return shares
