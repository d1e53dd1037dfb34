"""Which spans are scored, and which of them are kept."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spanlore.core.document import Span
from spanlore.text.windows import Window

Overlap = Literal["flat", "nested", "crossing"]
OVERLAPS: tuple[Overlap, ...] = ("flat", "nested", "crossing")  # each allows those before it
WIDTH_LIMIT = 48


class Found(NamedTuple):
    words: Span
    label: str
    score: float  # the probability of this label
    presence: float  # which of two rivals stays; where entities may overlap, the probability of any label


def candidates(window: Window, max_width: int) -> NDArray[np.int64]:
    """[spans, 2] word ranges of the document that start in the window's core, in order."""
    starts = np.arange(*window.core)
    limits = np.minimum([window.layout.wall_after(start) for start in range(*window.core)], window.seen.end)
    ends = starts[:, None] + np.arange(1, max_width + 1)
    rows, columns = np.nonzero(ends <= limits[:, None])
    return np.stack([starts[rows], ends[rows, columns]], axis=1)


def width_for(spans: Iterable[Span]) -> int:
    """A little over the widest gold span, since new text has wider ones."""
    return min(WIDTH_LIMIT, max([6, *(end - start + 2 for start, end in spans)]))


def overlap_in(spans: Iterable[Span]) -> Overlap:
    overlap: Overlap = "flat"
    enclosing: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        while enclosing and enclosing[-1].end <= span.start:
            enclosing.pop()
        if enclosing and not enclosing[-1].contains(span):
            return "crossing"
        overlap = "nested" if enclosing else overlap
        enclosing.append(span)
    return overlap


def compatible(found: Sequence[Found], overlap: Overlap) -> list[Found]:
    """The surest spans first, each kept if it overlaps those before it only as the training data did."""
    kept: list[Found] = []
    at_word: dict[int, list[Span]] = {}
    for item in sorted(found, key=lambda item: (-item.presence, item.words)):
        span = item.words
        rivals = {rival for word in range(*span) for rival in at_word.get(word, ())}
        nests = all(span.contains(rival) or rival.contains(span) for rival in rivals)
        # Two guesses at one entity's boundary share its probability, so both cannot pass one half.
        allowed = item.presence > 0.5 and (overlap == "crossing" or (overlap == "nested" and nests))
        if not rivals or allowed:
            kept.append(item)
            for word in range(*span):
                at_word.setdefault(word, []).append(span)
    return sorted(kept, key=lambda item: (item.words.start, -item.words.end))
