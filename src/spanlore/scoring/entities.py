"""Entity scores: exact span and label, with the errors sorted into four kinds."""

from collections.abc import Container, Mapping
from typing import Any

from spanlore.core.document import Document
from spanlore.scoring.calibration import ScoreHistogram
from spanlore.scoring.counts import LabelCounts
from spanlore.scoring.mistakes import ERROR_KINDS, mistakes


class EntityScores:
    """`seen` holds, for a stage such as training, the names that it labelled; F1 is also split by those."""

    def __init__(self, seen: Mapping[str, Container[str]]) -> None:
        self._counts = LabelCounts()
        self._errors = dict.fromkeys(ERROR_KINDS, 0)
        self._seen, self._histogram = seen, ScoreHistogram()
        self._splits = {f"{side}_in_{stage}": LabelCounts() for stage in seen for side in ("seen", "unseen")}

    def add(self, gold: Document, predicted: Document) -> None:
        both = gold.entities or (), predicted.entities or ()
        self._counts.add(*([(e.span, e.label) for e in entities] for entities in both))
        for mistake in mistakes(*both):
            self._errors[mistake.kind] += 1
        right = set(both[0])
        for entity in dict.fromkeys(both[1]):
            if entity.score is not None:
                self._histogram.add(entity.score, entity in right)
        for stage, names in self._seen.items():
            for side, wanted in (("seen", True), ("unseen", False)):
                parts = (
                    [(e.span, e.label) for e in entities if (e.text in names) == wanted] for entities in both
                )
                self._splits[f"{side}_in_{stage}"].add(*parts)

    def as_data(self) -> dict[str, Any]:
        splits = {name: counts.total().as_data() for name, counts in self._splits.items()}
        data: dict[str, Any] = self._counts.as_data() | {"errors": self._errors}
        return data | self._histogram.as_data(data["gold"]) | ({"splits": splits} if splits else {})
