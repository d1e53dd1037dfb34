"""A document as tokens, for the formats that have no character offsets."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from spanlore.document import Document, Span
from spanlore.errors import Notices
from spanlore.text.layout import Layout, covering

_ONE_LINE = re.compile(r"\S(?:[^\t\n\r]*\S)?")


@dataclass(frozen=True)
class Tokens:
    spans: list[Span]
    texts: list[str]
    sentences: list[int]  # token indices, from 0 to the number of tokens

    @classmethod
    def of(cls, document: Document, annotated: Sequence[Span]) -> "Tokens":
        """The document's own words, or the segmenter's, cut and grouped so that `annotated` spans fit."""
        layout = Layout.of(document)
        given = document.words or ()
        ungiven = [word for word in layout.words if len(range(*covering(given, word))) == 0]
        edges = sorted({edge for span in annotated for edge in span})
        spans = []
        for start, end in sorted([*given, *ungiven]):
            cuts = [start, *edges[bisect_right(edges, start) : bisect_left(edges, end)], end]
            for pair in pairwise(cuts):
                spans += [Span(*match.span()) for match in _ONE_LINE.finditer(document.text, *pair)]
        inside = {at for span in annotated for at in range(*covering(spans, span))[1:]}
        starts = {covering(spans, layout.words[word]).start for word in layout.sentences[:-1]}
        texts = [document.text[start:end] for start, end in spans]
        return cls(spans, texts, sorted({0, len(spans)} | starts - inside))

    def range_of(self, characters: Span) -> Span:
        return covering(self.spans, characters)


def note_lost_details(document: Document, notices: Notices) -> None:
    scored = any(entity.score is not None for entity in document.entities or ())
    if scored or document.id is not None or document.extra:
        notices.add(
            "details-lost", "Documents written without their id, scores or other keys", document.place
        )
