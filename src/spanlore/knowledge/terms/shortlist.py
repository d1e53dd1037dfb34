"""The listed names that may be nearest in meaning to a name, found without the encoder reading the list.

A name is taken for the sum of its subwords' vectors. A list has ten times fewer subwords than names, and the
encoder reads each of them once.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain, count
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from spanlore.backends.network import Vectors
from spanlore.knowledge.meanings import SentenceEncoder
from spanlore.knowledge.terms.lists import Name, TermLists

_AT_ONCE = 2000  # names whose vectors are in memory


class Shortlist:
    def __init__(self, lists: TermLists, encoder: SentenceEncoder) -> None:
        self._lists, self._tokenizer = lists, encoder.network.tokenizer
        self._numbers, keys, labels = zip(*lists.numbered_keys(), strict=True)
        self._label_numbers = _numbering()
        self._labels = np.array([self._label_numbers[label] for label in labels])
        words, subwords = _numbering(), _numbering()
        by_word = _counts(map(str.split, keys), words)
        self._names = by_word @ _counts(self._tokenizer.of_words(list(words)), subwords)  # [names, subwords]
        self._columns = dict(subwords)
        rarity = np.log(2 + len(keys) / (1 + self._names.sum(0)), dtype=np.float32)
        self._vectors = encoder.of_subwords(list(subwords)) * np.sqrt(rarity)[:, None]
        self._lengths = np.concatenate(
            [_length(self._names[at : at + _AT_ONCE] @ self._vectors) for at in range(0, len(keys), _AT_ONCE)]
        )

    def __call__(self, key: str, vector: Vectors, labels: Collection[str], most: int) -> list[Name]:
        """For a name's search key and its own vector, which also speaks for the subwords that no list has."""
        subwords = chain(*self._tokenizer.of_words(key.split()))
        summed = self._vectors[[self._columns[at] for at in subwords if at in self._columns]].sum(0)
        scores = self._names @ (self._vectors @ (vector + summed / _length(summed))) / self._lengths
        rows = np.flatnonzero(np.isin(self._labels, [self._label_numbers[label] for label in labels]))
        if len(rows) > most:
            rows = rows[np.argpartition(-scores[rows], most)[:most]]
        best_first = rows[np.argsort(-scores[rows], kind="stable")]
        return self._lists.with_numbers([self._numbers[row] for row in best_first])


def _numbering() -> dict[Any, int]:
    """Gives a new key the next number."""
    return defaultdict(count().__next__)


def _counts(rows: Iterable[Sequence[Any]], columns: Mapping[Any, int]) -> csr_array:
    """[rows, columns]: how often each item stands in each row."""
    rows = list(rows)
    items = np.fromiter(map(columns.__getitem__, chain.from_iterable(rows)), np.int32)
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    return csr_array((np.ones(len(items), np.float32), items, starts), shape=(len(rows), len(columns)))


def _length(vectors: Vectors) -> Vectors:
    lengths: Vectors = np.maximum(1e-6, np.sqrt(np.einsum("...i,...i", vectors, vectors)))
    return lengths
