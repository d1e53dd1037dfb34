"""Short texts as unit vectors of a frozen sentence encoder."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from spanlore.backends.frozen import frozen_network
from spanlore.backends.network import FrozenNetwork, Vectors
from spanlore.core.errors import SpanloreError
from spanlore.knowledge.cache import KeyCache, cache_folder
from spanlore.text.windows import Block

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_MOST_SUBWORDS = 64
_SUBWORDS_A_TEXT = 24


class SentenceEncoder:
    """One that is `named` is opened on first use, since names that are spelt as listed need none."""

    def __init__(self, open_network: Callable[[], FrozenNetwork]) -> None:
        self._open_network = open_network

    @classmethod
    def of(cls, network: FrozenNetwork) -> "SentenceEncoder":
        return cls(lambda: network)

    @classmethod
    def named(cls, name: str, precision: str = "auto") -> "SentenceEncoder | None":
        """The name "" stands for none."""

        def open_network() -> FrozenNetwork:
            try:
                return frozen_network(name, precision, cache_folder())
            except SpanloreError as error:
                raise SpanloreError(
                    f"{error} It compares names by meaning; --spelling-only does without."
                ) from error

        return cls(open_network) if name else None

    @cached_property
    def network(self) -> FrozenNetwork:
        return self._open_network()

    @property
    def fingerprint(self) -> str:
        """Of all that its vectors depend on."""
        return self.network.fingerprint + self.network.precision

    def __call__(self, texts: Sequence[str]) -> Vectors:
        """[texts, width]. Rounded as the cache keeps them, so that a result does not depend on it."""
        network, vectors = self.network, np.empty((len(texts), self.network.width), np.float32)
        size = min(_MOST_SUBWORDS, network.positions)
        examples = (
            [Block(ids, [0] * len(ids))] for ids in (network.tokenizer.sentence(text, size) for text in texts)
        )
        for row, subwords in enumerate(network.read(examples)):
            mean = subwords.mean(0)
            vectors[row] = (mean / np.linalg.norm(mean)).astype(np.float16)
        return vectors

    def cached(self, texts: Sequence[str]) -> Vectors:
        """For the texts of a knowledge base, which recur."""
        return self._through_cache("sentence", texts, self)

    def of_subwords(self, subwords: Sequence[int]) -> Vectors:
        """[subwords, width], of length 1 or 0: what each adds to a text of others that it has nothing to do with."""
        order, texts = np.argsort(subwords), -(-len(subwords) // _SUBWORDS_A_TEXT)
        groups = [order[first::texts] for first in range(texts)]  # neighbouring ids are often akin
        spelled = [" ".join(str(subwords[at]) for at in group) for group in groups]
        vectors = np.zeros((len(subwords), self.network.width), np.float32)
        vectors[list(chain(*groups))] = self._through_cache("subwords", spelled, self._added_by_each)
        return vectors

    def _added_by_each(self, spelled: Sequence[str]) -> Iterator[Vectors]:
        opening, closing = self.network.tokenizer.opening, self.network.tokenizer.closing
        texts = ([*opening, *map(int, ids.split()), *closing] for ids in spelled)
        for read in self.network.read([Block(ids, [0] * len(ids))] for ids in texts):
            subwords = read[len(opening) : len(read) - len(closing)]
            added = subwords - subwords.mean(0)
            yield added / np.maximum(1e-6, np.linalg.norm(added, axis=1, keepdims=True))

    def _through_cache(
        self, kind: str, texts: Sequence[str], compute: Callable[[Sequence[str]], Iterable[Vectors]]
    ) -> Vectors:
        stored = self._cache.fetch(
            kind + self.fingerprint,
            texts,
            lambda missing: (vectors.astype(np.float16).tobytes() for vectors in compute(missing)),
        )
        return np.frombuffer(b"".join(stored), np.float16).reshape(-1, self.network.width).astype(np.float32)

    @cached_property
    def _cache(self) -> KeyCache:
        return KeyCache()
