"""A document's words and sentences, as a cell of a table shows them."""

from spanlore.core.document import Document, Span
from spanlore.text.sentences import Sentences
from spanlore.text.words import without_surrogates

_SENTENCE_REACH = 600  # characters that are quoted either side, of an endless sentence


class Quotes:
    def __init__(self, document: Document) -> None:
        self._text, self._sentences = without_surrogates(document.text), Sentences(document)

    def text(self, span: tuple[int, int]) -> str:
        """On one line."""
        return " ".join(self._text[span[0] : span[1]].split())

    def sentence(self, span: Span, other: Span | None = None) -> str:
        """Or the sentences, from one span to the other."""
        start, end = span
        if other:
            start, end = start if start < other[0] else other[0], end if end > other[1] else other[1]
        return self.text(self._sentences.around((start, end), _SENTENCE_REACH))
