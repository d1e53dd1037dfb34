"""The likely anchors of a segment, and the likely fields of each, on any network."""

import math
from typing import NamedTuple

import numpy as np

from spanlore.backends.network import Indices, Network, Vectors, softmax
from spanlore.core.document import Span
from spanlore.methods.span.pairing import as_spans
from spanlore.methods.span.records.decoding import Anchored
from spanlore.methods.span.records.pairs import FIELD_WORDS, field_pairs
from spanlore.methods.span.settings import SpanInventory
from spanlore.text.layout import Layout

_LEAST_ANCHOR, _LEAST_FIELD_LOGIT = 0.005, -4.0


class Nearby(NamedTuple):
    """The end of a segment, with its anchors by their rows. A record may go on in the next segment."""

    spans: Indices
    vectors: Vectors
    anchored: dict[int, Anchored]


def find_records(
    network: Network,
    layout: Layout,
    inventory: SpanInventory,
    spans: Indices,
    vectors: Vectors,
    before: Nearby | None,
) -> tuple[list[Anchored], Nearby]:
    """The segment's own anchors. Those of `before` may gain fields."""
    shares = softmax(network.run("records.anchors", vectors))[:, 1:]
    likely = np.flatnonzero(shares.sum(1) > _LEAST_ANCHOR)
    # No more than there are words, which bounds the work of a model that has learnt little.
    likely = np.sort(likely[np.argsort(-shares[likely].sum(1), kind="stable")[: spans[-1, 1] - spans[0, 0]]])
    new = [Anchored(span, row) for span, row in zip(as_spans(spans[likely]), shares[likely], strict=True)]
    before = before or Nearby(spans[:0], vectors[:0], {})
    anchored = before.anchored | dict(zip((likely + len(before.spans)).tolist(), new, strict=True))
    spans, vectors = np.concatenate([before.spans, spans]), np.concatenate([before.vectors, vectors])
    starts = np.array([item.anchor.start for item in anchored.values() if item.labels.sum() > 0.5], np.int64)
    for row, item in anchored.items():
        pairs = field_pairs(layout, spans, row, starts, inventory.record_reach)
        logits = field_logits(network, vectors, *pairs)
        for at, role in np.argwhere(logits > _LEAST_FIELD_LOGIT).tolist():
            item.fields.setdefault(
                (Span(*spans[pairs.fields[at]].tolist()), role), 1 / (1 + math.exp(-logits[at, role].item()))
            )
    first = int(np.searchsorted(spans[:, 0], spans[-1, 1] - FIELD_WORDS))
    carried = {row - first: item for row, item in anchored.items() if row >= first}
    return new, Nearby(spans[first:], vectors[first:], carried)


def field_logits(network: Network, vectors: Vectors, *pairs: Indices) -> Vectors:
    return network.run("records.fields", vectors, *pairs)
