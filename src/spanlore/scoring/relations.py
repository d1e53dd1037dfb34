"""Relation scores: by the two spans, direction and label; and strictly, by the spans' entity labels too."""

from collections.abc import Collection, Iterator
from typing import Any

from spanlore.core.document import Document
from spanlore.scoring.counts import LabelCounts


class RelationScores:
    def __init__(self, symmetric: Collection[str]) -> None:
        self._symmetric = symmetric
        self._loose, self._strict = LabelCounts(), LabelCounts()

    def add(self, gold: Document, predicted: Document) -> None:
        self._loose.add(self._items(gold, False), self._items(predicted, False))
        self._strict.add(self._items(gold, True), self._items(predicted, True))

    def as_data(self) -> dict[str, Any]:
        return self._loose.as_data() | {"strict": self._strict.total().as_data()}

    def _items(self, document: Document, typed: bool) -> Iterator[tuple[Any, ...]]:
        entities = sorted(document.entities or (), key=lambda entity: entity.label)
        types = {entity.span: entity.label for entity in entities if typed}
        for relation in document.relations or ():
            ends = [relation.head, relation.tail]
            if relation.label in self._symmetric:
                ends.sort()
            yield *ends, *map(types.get, ends), relation.label
