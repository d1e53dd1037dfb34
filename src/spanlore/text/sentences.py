"""Sentence boundaries of raw text."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property

import regex
import sentencex

from spanlore.core.document import Document, Span
from spanlore.text.words import without_surrogates

PARAGRAPH_BREAK = regex.compile(r"(?>\r\n|[\n\r])[^\S\n\r]*+[\n\r]|[\f\u2029]")
_STRETCH = 5000


def sentence_starts(text: str) -> Iterator[int]:
    """Offsets at which a sentence starts, in order. The splitter is given stretches, to keep time linear."""
    position = 0
    while position < len(text):
        stretch = without_surrogates(text[position : position + _STRETCH])
        stretch = stretch.replace("\r\n", " \n").replace("\r", "\n")
        # The English rules add abbreviations to the sentence-final marks of every script.
        starts = [found["start_index"] for found in sentencex.get_sentence_boundaries("en", stretch)][1:]
        yield from (position + start for start in starts)
        unfinished = position + _STRETCH < len(text) and starts and starts[-1] > _STRETCH // 2
        position += starts[-1] if unfinished else _STRETCH


class Sentences:
    """A document's sentences by their characters, for those who need no words."""

    def __init__(self, document: Document) -> None:
        self._document = document

    @cached_property
    def _edges(self) -> list[int]:
        text, given = self._document.text, self._document.sentences
        if given is not None:
            return sorted({0, len(text), *(start for start, _ in given)})
        return sorted(
            {0, len(text), *(gap.end() for gap in PARAGRAPH_BREAK.finditer(text)), *sentence_starts(text)}
        )

    def around(self, span: tuple[int, int], reach: int) -> Span:
        """The sentences that hold a span, up to `reach` characters either side of it."""
        edges, (first, last) = self._edges, span
        start, end = edges[bisect_right(edges, first) - 1], edges[bisect_left(edges, last)]
        if end - start > reach:
            start, end = max(start, first - reach), min(end, last + reach)
        return Span(start, end)
