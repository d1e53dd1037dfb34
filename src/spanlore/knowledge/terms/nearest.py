"""The listed names that are nearest to a name, by meaning and by shared words."""

import math
from collections.abc import Collection
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from spanlore.backends.network import Vectors
from spanlore.knowledge.meanings import SentenceEncoder
from spanlore.knowledge.terms.lists import Name, TermLists
from spanlore.knowledge.terms.spelled import overlap_with, sharing_words
from spanlore.text.spelling import search_key

if TYPE_CHECKING:
    from spanlore.knowledge.terms.shortlist import Shortlist

MOST_READ, MOST_HELD = (
    1000,
    300_000,
)  # names in lists that the encoder reads whole, and that are held in memory
COMPARED = 8  # names of a shortlist that the encoder reads
_SHORTLISTED, _SHARING = 40, 12
_MEANING_SHARE = 0.85  # of a similarity; the rest is shared words
_LEAST_COSINE, _LEAST_OVERLAP = 0.53, 0.6
_RISE = 0.03  # of the least cosine, with ten times the names: more of them are near by chance


class NearestNames:
    def __init__(self, lists: TermLists, encoder: SentenceEncoder | None) -> None:
        self._lists, self._encoder = lists, encoder

    def __call__(self, text: str, labels: Collection[str]) -> list[tuple[Name, float]]:
        """Those that are near enough for a guess, with a similarity of up to 1, the nearest first.

        After them, at 0, come other names of the nearest term that resemble the text.
        """
        key = search_key(text)
        if self._encoder is None:
            return [found for found in self._sharing_words(key, labels) if found[1] >= _LEAST_OVERLAP]
        (vector,) = self._encoder([text])
        shortlist = self._shortlisted(key, vector, labels)
        names = shortlist[:COMPARED]
        overlap = overlap_with(key, names, self._lists)
        cosines = (self._encoder.cached([name.text for name in names]) @ vector).tolist()
        near = [
            (name, _MEANING_SHARE * cosine + (1 - _MEANING_SHARE) * overlap(name))
            for name, cosine in zip(names, cosines, strict=True)
            if cosine >= _LEAST_COSINE + _RISE * math.log10(self._lists.size)
        ]
        near.sort(key=lambda scored: -scored[1])
        return near + [(name, 0) for name in shortlist[COMPARED:] if near and name.term == near[0][0].term]

    def _shortlisted(self, key: str, vector: Vectors, labels: Collection[str]) -> list[Name]:
        """The likeliest first."""
        if self._lists.size > MOST_HELD:
            return [name for name, _ in self._sharing_words(key, labels)]
        if self._lists.size > MOST_READ:
            return self._shortlist(key, vector, labels, _SHORTLISTED)
        names, vectors = self._all_read
        ranked = (names[at] for at in (-vectors @ vector).argsort(kind="stable"))
        return list(islice((name for name in ranked if name.term.label in labels), _SHORTLISTED))

    def _sharing_words(self, key: str, labels: Collection[str]) -> list[tuple[Name, float]]:
        """Those that share most, each with its overlap."""
        names = [name for name in sharing_words(key, self._lists) if name.term.label in labels]
        overlap = overlap_with(key, names, self._lists)
        return sorted(((name, overlap(name)) for name in names), key=lambda scored: -scored[1])[:_SHARING]

    @cached_property
    def _all_read(self) -> tuple[list[Name], Vectors]:
        assert self._encoder
        names = self._lists.with_numbers([number for number, _, _ in self._lists.numbered_keys()])
        return names, self._encoder.cached([name.text for name in names])

    @cached_property
    def _shortlist(self) -> "Shortlist":
        from spanlore.knowledge.terms.shortlist import Shortlist  # SciPy takes a while to import

        assert self._encoder
        return Shortlist(self._lists, self._encoder)
