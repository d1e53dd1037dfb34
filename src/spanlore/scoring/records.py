"""Record scores: by field, by anchor and by whole row."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from spanlore.core.document import Document, Record
from spanlore.scoring.calibration import ScoreHistogram
from spanlore.scoring.counts import Counts, LabelCounts
from spanlore.scoring.matching import matched


class RecordScores:
    """The total is of fields: each with its span, its role and its record's label, counted once in a document.

    Those are TextEE's "argument classification" (AC). `anchors` are its "trigger classification", and
    `anchored_fields` its AC+. Where the gold has no field at all, the total is of anchors.
    """

    def __init__(self) -> None:
        self._fields, self._anchors, self._anchored = LabelCounts(), LabelCounts(), LabelCounts()
        self._overlapping, self._rows, self._histogram = Counts(), Counts(), ScoreHistogram()

    def add(self, gold: Document, predicted: Document) -> None:
        both = gold.records or (), predicted.records or ()
        self._anchors.add(*([(r.anchor, r.label) for r in records] for records in both))
        self._anchored.add(
            *([(r.anchor, f.span, f.role, r.label) for r in records for f in r.fields] for records in both)
        )
        right, found = map(scored_fields, both)
        self._fields.add(right, found)
        for item, score in found.items():
            if score is not None:
                self._histogram.add(score, item in right)
        exact = right.keys() & found.keys()
        missing, extra = (sorted(side.keys() - exact) for side in (right, found))
        near = matched(missing, extra, lambda item: [(at, item[1]) for at in range(*item[0])])
        self._overlapping += Counts(len(exact) + len(near), len(found), len(right))
        wanted, given = (Counter(map(_row, set(records))) for records in both)
        self._rows += Counts((wanted & given).total(), given.total(), wanted.total())

    def as_data(self) -> dict[str, Any]:
        fields, anchors = self._fields.as_data(), self._anchors.as_data()
        total = fields | self._histogram.as_data(fields["gold"]) if fields["gold"] else anchors
        return total | {
            "anchors": anchors,
            "fields": self._fields.total().as_data(),
            "overlapping_fields": self._overlapping.as_data(),
            "anchored_fields": self._anchored.total().as_data(),
            "rows": self._rows.as_data(),
        }


def scored_fields(records: Iterable[Record]) -> dict[tuple[Any, str], float | None]:
    """Each with the highest `min_score` at which it is still given."""
    scores: dict[tuple[Any, str], float | None] = {}
    for record in records:
        for field in record.fields:
            item = field.span, f"{record.label}: {field.role}"
            given = [score for score in (record.score, field.score) if score is not None]
            scores[item] = max(min(given), scores.get(item) or 0) if given else scores.get(item)
    return scores


def _row(record: Record) -> tuple[str, frozenset[tuple[str, str]]]:
    """As a table has it: the words in each column, wherever they stand in the text."""
    return record.label, frozenset((f.role, " ".join(f.text.casefold().split())) for f in record.fields)
