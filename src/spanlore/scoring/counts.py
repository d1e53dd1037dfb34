"""Scores are kept as counts, which add over documents."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any


def f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


@dataclass
class Counts:
    correct: int = 0
    predicted: int = 0
    gold: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.correct + other.correct, self.predicted + other.predicted, self.gold + other.gold)

    def as_data(self) -> dict[str, Any]:
        precision = self.correct / self.predicted if self.predicted else 0.0
        recall = self.correct / self.gold if self.gold else 0.0
        return {"precision": precision, "recall": recall, "f1": f1(precision, recall), **vars(self)}


class LabelCounts:
    """Counts by label, over items that end in their label and are right only if they match exactly."""

    def __init__(self) -> None:
        self._by_label: dict[str, Counts] = {}

    def add(self, gold: Iterable[tuple[Any, ...]], predicted: Iterable[tuple[Any, ...]]) -> None:
        gold, predicted = set(gold), set(predicted)
        for item in gold | predicted:
            counts = self._by_label.setdefault(item[-1], Counts())
            counts.gold += item in gold
            counts.predicted += item in predicted
            counts.correct += item in gold and item in predicted

    def total(self) -> Counts:
        return sum(self._by_label.values(), Counts())

    def as_data(self) -> dict[str, Any]:
        labels = {label: counts.as_data() for label, counts in sorted(self._by_label.items())}
        return self.total().as_data() | {"labels": labels}
