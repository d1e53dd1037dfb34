"""What prediction needs from a model's examples, as numbers, so that an export can do without their text.

Names and single words are kept as short hashes, in no order. No sentence can be rebuilt from them, though someone
who guesses a name can tell that it was there.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import NamedTuple

from pydantic import BaseModel

from spanlore.core.batching import batched
from spanlore.core.document import Document, Link
from spanlore.knowledge.passages import linked_names
from spanlore.text.abbreviations import Abbreviations
from spanlore.text.names import short_hash, strict_key
from spanlore.text.spelling import search_key, search_parts, words_in

_CHARACTERS_SAMPLED = 30_000


class LinkCount(NamedTuple):
    """How often a name was given an id. `source` is its list, or empty if the examples do not say."""

    id: str
    source: str
    uses: int


class SampledName(NamedTuple):
    label: str
    key: int
    words: tuple[int, ...]


class Sample(BaseModel):
    """Examples to try a term list on, in which the same labels were looked for: with `None`, all."""

    annotated_labels: tuple[str, ...] | None
    names: list[SampledName]
    other_words: list[int]


class ExampleSummary(BaseModel):
    """`labels` and `links` are by a name's hash.

    `link_trials` says of each way of matching how many of the examples' links it got right, and how many it gave.
    """

    labels: dict[int, dict[str, int]] = {}
    links: dict[int, list[LinkCount]] = {}
    samples: list[Sample] = []
    link_trials: dict[str, tuple[int, int]] = {}

    @classmethod
    def of(cls, examples: Sequence[Document]) -> "ExampleSummary":
        labels = defaultdict[int, Counter[str]](Counter)
        for document in examples:
            for entity in document.entities or ():
                labels[_hash_of(entity.text)][entity.label] += 1
        return cls(
            labels={name: dict(sorted(counts.items())) for name, counts in sorted(labels.items())},
            links=link_counts(pair for document in examples for pair in linked_names(document)),
            samples=list(_samples(examples)),
        )

    def labels_of(self, name: str) -> dict[str, int]:
        """How often the name has each label."""
        return self.labels.get(_hash_of(name), {})

    def links_of(self, name: str) -> list[LinkCount]:
        return self.links.get(_hash_of(name), [])


def link_counts(linked: Iterable[tuple[str, Link]]) -> dict[int, list[LinkCount]]:
    uses = Counter((_hash_of(name), link.id, link.source or "") for name, link in linked if link.id)
    counts: dict[int, list[LinkCount]] = {}
    for (name, code, source), count in sorted(uses.items()):
        counts.setdefault(name, []).append(LinkCount(code, source, count))
    return counts


def _hash_of(name: str) -> int:
    return short_hash(strict_key(name))


def _samples(examples: Sequence[Document]) -> Iterator[Sample]:
    groups = defaultdict[tuple[str, ...] | None, list[Document]](list)
    for document in _drawn(examples):
        annotated = document.annotated_labels
        groups[None if annotated is None else tuple(sorted(annotated))].append(document)
    for annotated, documents in groups.items():
        yield Sample(
            annotated_labels=annotated,
            names=sorted({name for document in documents for name in _sampled_names(document)}),
            other_words=sorted({word for document in documents for word in _other_words(document)}),
        )


def _drawn(examples: Sequence[Document]) -> list[Document]:
    labelled = [document for document in examples if document.entities is not None]
    shuffled = Random(0).sample(labelled, len(labelled))
    return next(batched(shuffled, _CHARACTERS_SAMPLED, lambda document: len(document.text)), [])


def _sampled_names(document: Document) -> Iterator[SampledName]:
    abbreviations = Abbreviations(document.unannotated())
    for entity in document.entities or ():
        key = search_key(abbreviations.spelled_out(entity.span))
        yield SampledName(entity.label, short_hash(key), tuple(sorted(map(short_hash, words_in(key)))))


def _other_words(document: Document) -> Iterator[int]:
    """Those outside every entity."""
    characters = list(document.text)
    for entity in document.entities or ():
        characters[entity.start : entity.end] = " " * len(entity.text)
    return map(short_hash, search_parts("".join(characters)))
