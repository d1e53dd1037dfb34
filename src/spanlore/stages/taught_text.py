"""Finding taught text, word for word, in another document."""

import hashlib
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import regex

from spanlore.core.document import Document, Span, bare
from spanlore.text.layout import Layout

_DIGESTS = "digests"
_PAUSE = regex.compile(r"""[\p{Sentence_Terminal}\p{Quotation_Mark}:()\[\]\n\r…]""")


class Unit(NamedTuple):
    """A taught document or one of its sentences. Of two, the one with the higher `rank` holds."""

    rank: tuple[int, int]
    layout: Layout
    words: Span

    @property
    def is_whole(self) -> bool:
        return self.words == (0, len(self.layout.words))


class Match(NamedTuple):
    unit: Unit
    layout: Layout
    words: Span

    def moved(self, span: Span) -> Span:
        """From offsets in the taught text to those in this one, which may be spaced in another way."""
        words = self.unit.layout.words_of(span)
        old = self.unit.layout.characters(words)
        new = self.layout.characters(
            Span(*(word - self.unit.words.start + self.words.start for word in words))
        )
        return Span(new.start + max(0, span.start - old.start), new.end + min(0, span.end - old.end))


def masked(document: Document) -> Document:
    """A correction without its text: every word is x's, and each sentence is known by a digest."""
    if _DIGESTS in document.extra and not document.text.strip("x "):
        return document
    layout, text = Layout.of(document), [" "] * len(document.text)
    for start, end in layout.words:
        text[start:end] = "x" * (end - start)
    words = layout.spelled()
    units = sorted({*pairwise(layout.sentences_outside_entities()), (0, len(words))} if words else ())
    digests = [[start, end, _opening(words[start]), _digest(words[start:end])] for start, end in units]
    records = document.records and [  # a value, such as a date, would spell its words out
        replace(record, fields=tuple(replace(field, value=None) for field in record.fields))
        for record in document.records
    ]
    return replace(
        bare(document), text="".join(text), records=records, words=layout.words, extra={_DIGESTS: digests}
    )


class TaughtText:
    """Of `masked` documents."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self._units: dict[str, dict[int, Unit]] = {}  # by digest, then by document
        self._lengths: dict[int, set[int]] = {}  # by opening
        for number, layout in enumerate(map(Layout.of, documents)):
            for start, end, opening, digest in layout.document.extra[_DIGESTS]:
                self._units.setdefault(digest, {})[number] = Unit(
                    (number, end - start), layout, Span(start, end)
                )
                self._lengths.setdefault(opening, set()).add(end - start)

    def matches(self, layout: Layout) -> Iterator[Match]:
        """Those that stand as sentences do. A splitter's guesses vary with the neighbours, so any pause will do."""
        words, edges = layout.spelled(), _edges(layout)
        free_from: dict[int, int] = {}  # a unit does not overlap itself, which keeps a repetitive text linear
        for start in sorted(edges - {len(words)}):
            for length in self._lengths.get(_opening(words[start]), ()):
                if start + length in edges and start >= free_from.get(length, 0):
                    for unit in self._units.get(_digest(words[start : start + length]), {}).values():
                        free_from[length] = start + length
                        yield Match(unit, layout, Span(start, start + length))


def _digest(words: Sequence[str]) -> str:
    return hashlib.blake2b(" ".join(words).encode(errors="surrogatepass"), digest_size=12).hexdigest()


def _opening(word: str) -> int:
    """Enough to pass over most sentences, and too little to tell the word by."""
    return zlib.crc32(word.encode(errors="surrogatepass")) % 256


def _edges(layout: Layout) -> set[int]:
    """The words before which a sentence may begin or end."""
    text, edges = layout.document.text, set(layout.sentences)
    inside = layout.inside_entities()
    for word, (before, after) in enumerate(pairwise(layout.words), start=1):
        if word not in inside and _PAUSE.search(text, before.end - 1, after.start):
            edges.add(word)
    return edges
