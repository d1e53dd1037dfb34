"""Finding taught text, word for word, in another document."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import regex

from spanlore.core.document import Document, Span
from spanlore.text.layout import Layout

_OPENING = 3  # words by which a unit is looked up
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


class TaughtText:
    def __init__(self, documents: Iterable[Document]) -> None:
        self._units: dict[tuple[str, ...], dict[int, Unit]] = {}  # by words, then by document
        self._lengths: dict[tuple[str, ...], set[int]] = {}  # by opening
        for number, layout in enumerate(map(Layout.of, documents)):
            words = _words(layout)
            for start, end in (
                {*pairwise(layout.sentences_outside_entities()), (0, len(words))} if words else ()
            ):
                unit = Unit((number, end - start), layout, Span(start, end))
                known = self._units.setdefault(words[start:end], {})
                known[number] = max(unit, known.get(number, unit), key=lambda own: own.words)
                self._lengths.setdefault(words[start : min(end, start + _OPENING)], set()).add(end - start)

    def matches(self, layout: Layout) -> Iterator[Match]:
        """Those that stand as sentences do. A splitter's guesses vary with the neighbours, so any pause will do."""
        words, edges = _words(layout), _edges(layout)
        free_from: dict[int, int] = {}  # a unit does not overlap itself, which keeps a repetitive text linear
        for start in sorted(edges):
            openings = {words[start : start + size] for size in range(1, _OPENING + 1)}
            for length in {length for opening in openings for length in self._lengths.get(opening, ())}:
                if start + length in edges and start >= free_from.get(length, 0):
                    for unit in self._units.get(words[start : start + length], {}).values():
                        free_from[length] = start + length
                        yield Match(unit, layout, Span(start, start + length))


def _words(layout: Layout) -> tuple[str, ...]:
    return tuple(layout.spelled())


def _edges(layout: Layout) -> set[int]:
    """The words before which a sentence may begin or end."""
    text, edges = layout.document.text, set(layout.sentences)
    inside = layout.inside_entities()
    for word, (before, after) in enumerate(pairwise(layout.words), start=1):
        if word not in inside and _PAUSE.search(text, before.end - 1, after.start):
            edges.add(word)
    return edges
