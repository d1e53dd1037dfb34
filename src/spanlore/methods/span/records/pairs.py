"""Which spans may be an anchor's fields, and how each lies to it. Training and extraction share these."""

from typing import NamedTuple

import numpy as np

from spanlore.backends.network import Indices
from spanlore.core.document import Span
from spanlore.methods.span.pairing import distance_kinds
from spanlore.text.layout import Layout

FIELD_WORDS = 200  # how far from its anchor a field may start; it bounds the pairs of an endless sentence
FIELD_SENTENCES = 8
_MOST_COUNTED = 2  # of the anchors, and of the sentence ends, between a pair
PLACINGS = (_MOST_COUNTED + 1) ** 2 + 2


class FieldPairs(NamedTuple):
    """Rows of the spans, a kind of distance, and a number below `PLACINGS`."""

    anchors: Indices
    fields: Indices
    distances: Indices
    placings: Indices


def reach_of(layout: Layout, anchor: Span, sentences: int) -> Span:
    """The words at which its fields may start."""
    at, edges = layout.sentence_at(anchor.start), layout.sentences
    return Span(
        max(edges[max(0, at - sentences)], anchor.start - FIELD_WORDS),
        min(edges[min(len(edges) - 1, at + sentences + 1)], anchor.start + FIELD_WORDS),
    )


def field_pairs(
    layout: Layout, spans: Indices, row: int, anchor_starts: Indices, sentences: int
) -> FieldPairs:
    """The span in `row` with each in its reach. `spans` and `anchor_starts`, of all records nearby, are in order."""
    start, end = spans[row].tolist()
    reach = reach_of(layout, Span(start, end), sentences)
    rows = np.arange(*np.searchsorted(spans[:, 0], reach))
    starts, ends = spans[rows].T
    first_end, last_start = np.minimum(ends, end), np.maximum(starts, start)
    edges = layout.sentences[layout.sentence_at(reach.start) : layout.sentence_at(reach.end - 1) + 1]
    between = np.searchsorted(anchor_starts, last_start) - np.searchsorted(anchor_starts, first_end)
    apart = abs(np.searchsorted(edges, starts, "right") - np.searchsorted(edges, start, "right"))
    placings = between.clip(0, _MOST_COUNTED) * (_MOST_COUNTED + 1) + apart.clip(0, _MOST_COUNTED)
    placings[(starts <= start) & (end <= ends)] = PLACINGS - 2
    placings[rows == row] = PLACINGS - 1
    distances = distance_kinds(last_start - first_end + 1, start < starts)
    return FieldPairs(np.full(len(rows), row), rows, distances, placings.astype(np.int64))
