"""Which spans are kept, and which pairs of them are scored. Training and extraction share these choices."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spanlore.backends.network import Indices, Vectors
from spanlore.core.document import Span
from spanlore.methods.span.segments import Segment
from spanlore.text.layout import Layout

RELATION_WORDS = 128  # how far apart two arguments may start; it bounds the pairs of an endless sentence
_DISTANCE_STEPS = (0, 1, 2, 3, 4, 6, 8, 12, 16, 32, 64, 128)
DISTANCES = 2 * (len(_DISTANCE_STEPS) + 1)


class MentionPairs(NamedTuple):
    later: Indices
    earlier: Indices
    kinds: Indices


class ArgumentPairs(NamedTuple):
    """A gap is the words between two arguments, counted from the segment's first."""

    heads: Indices
    tails: Indices
    kinds: Indices
    gap_starts: Indices
    gap_ends: Indices


def best_rows(
    spans: Indices, scores: Vectors, groups: Indices, per_word: float, gold: NDArray[np.bool_] | None = None
) -> Indices:
    """The rows, in order, of the best `per_word` spans of each group, and of all `gold` ones."""
    gold = np.zeros(len(spans), bool) if gold is None else gold
    rows = []
    for group in np.unique(groups):
        members = np.flatnonzero(groups == group)
        words = spans[members, 1].max() - spans[members, 0].min()
        # At least two, or a short sentence could hold no pair.
        count = max(2, int(np.ceil(per_word * words)), gold[members].sum())
        rows.append(members[np.lexsort((-scores[members], ~gold[members]))[:count]])
    return np.sort(np.concatenate(rows))


def mention_pairs(layout: Layout, mentions: Indices, remembered: int, reach: int) -> MentionPairs:
    """Each mention after the `remembered` ones, with each earlier one in reach."""
    starts, order = mentions[:, 0], np.arange(len(mentions))
    in_reach = (order[:, None] > order) & (starts[:, None] - starts <= reach)
    later, earlier = np.nonzero(in_reach & (order[:, None] >= remembered))
    texts: dict[str, int] = {}
    text = np.array([texts.setdefault(layout.text_of(s).casefold(), len(texts)) for s in as_spans(mentions)])
    return MentionPairs(
        later, earlier, distance_kinds(starts[later] - starts[earlier], text[later] == text[earlier])
    )


def argument_pairs(segment: Segment, arguments: Indices, reach: int) -> ArgumentPairs:
    """Each ordered pair of spans that are at most `reach` sentences apart."""
    starts, ends = arguments.T - segment.core.start
    sentences = segment.sentences_of(arguments[:, 0])
    near = (abs(sentences[:, None] - sentences) <= reach) & (abs(starts[:, None] - starts) <= RELATION_WORDS)
    np.fill_diagonal(near, False)
    heads, tails = np.nonzero(near)
    first_end, last_start = np.minimum(ends[heads], ends[tails]), np.maximum(starts[heads], starts[tails])
    kinds = distance_kinds(last_start - first_end + 1, heads < tails)
    return ArgumentPairs(heads, tails, kinds, np.minimum(first_end, last_start), last_start)


def as_spans(rows: Indices) -> list[Span]:
    return list(map(Span._make, rows.tolist()))


def distance_kinds(gap: Indices, flag: NDArray[np.bool_]) -> Indices:
    """A number below `DISTANCES` for a gap in words, and one further bit."""
    return 2 * np.searchsorted(_DISTANCE_STEPS, gap).astype(np.int64) + flag
