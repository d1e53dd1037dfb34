"""Which role anchors a label's records. One rule for all rows gives a model something that it can learn."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from spanlore.core.document import Document
from spanlore.core.errors import Notices
from spanlore.tasks.rows.columns import Columns
from spanlore.tasks.rows.nearness import Placed
from spanlore.text.words import split_words

_FOR_A_WORD = 0.03  # of the rows: a long span's ends are harder to find again


def anchor_roles(
    by_document: Sequence[list[Placed]], documents: Sequence[Document], columns: Columns, notices: Notices
) -> dict[str, list[str]]:
    """For each label its roles, beginning with the one that gives most rows a short span of their own."""
    rows, own, filled, words = Counter[str](), *(defaultdict[str, Counter[str]](Counter) for _ in range(3))
    for placed in by_document:
        firsts = set()
        for row, places in placed:
            if (label := columns.label_of(row)) is None:
                continue
            rows[label] += 1
            for role, (first, *_) in places.items():
                own[label][role] += (label, role, first) not in firsts
                firsts.add((label, role, first))
                filled[label][role] += 1
                words[label][role] += len(split_words(documents[row.document].text, *first))
    ranked = {}
    for label in rows:
        merit = {
            role: own[label][role] / rows[label] - _FOR_A_WORD * words[label][role] / count
            for role, count in filled[label].items()
        }
        ranked[label] = sorted(merit, key=lambda role: (role != columns.anchor, -merit[role]))
        if ranked[label] and columns.anchor is None:
            message = "Labels whose records are anchored at one of their fields (--anchor-column overrides)"
            notices.add("anchor", message, f"{label}: {ranked[label][0]!r}")
    return ranked
