"""Sentence boundaries of raw text."""

from collections.abc import Iterator

import regex
import sentencex

from spanlore.text.words import without_surrogates

PARAGRAPH_BREAK = regex.compile(r"(?>\r\n|[\n\r])[^\S\n\r]*+[\n\r]|[\f\u2029]")
_LINE_BREAK = regex.compile(r"\r\n?")
_STRETCH = 5000


def sentence_starts(text: str) -> Iterator[int]:
    """Offsets at which a sentence starts, in order. The splitter is given stretches, to keep time linear."""
    position = 0
    while position < len(text):
        stretch = without_surrogates(text[position : position + _STRETCH])
        stretch = _LINE_BREAK.sub(lambda match: "\n".rjust(len(match[0])), stretch)
        # The English rules add abbreviations to the sentence-final marks of every script.
        starts = [found["start_index"] for found in sentencex.get_sentence_boundaries("en", stretch)][1:]
        yield from (position + start for start in starts)
        unfinished = position + _STRETCH < len(text) and starts and starts[-1] > _STRETCH // 2
        position += starts[-1] if unfinished else _STRETCH
