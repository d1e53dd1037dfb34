"""Scores of the attributes that are true or false, such as `negated`."""

from collections.abc import Iterator
from typing import Any

from spanlore.core.document import Document, Entity, Record, Relation
from spanlore.scoring.counts import Counts, LabelCounts
from spanlore.scoring.matching import matched, record_parts

MARKED_LAYERS = ("entities", "relations", "records")


class AttributeScores:
    """Counts the marks that are true. One is right on the right annotation, so a missed entity loses its marks too.

    Only what the gold uses is scored, and there an attribute that is left out is false. A record is the right one
    if it is the most like the gold's, whatever its anchor.
    """

    def __init__(self) -> None:
        self._counts, self._used = LabelCounts(), set[str]()

    def add(self, gold: Document, predicted: Document) -> None:
        ours, theirs = gold.records or (), predicted.records or ()
        golds: dict[int, Any] = {
            id(theirs[b]): ours[a] for a, b in matched(ours, theirs, record_parts).items()
        }
        expected, found = (
            [
                (value, stand_ins.get(id(item), item), name if layer == "entities" else f"{name} ({layer})")
                for layer, item, name, value in boolean_attributes(document)
                if None not in (getattr(gold, layer), getattr(predicted, layer))
            ]
            for document, stand_ins in ((gold, {}), (predicted, golds))
        )
        self._used.update(name for _, _, name in expected)
        self._counts.add(*([row for row in rows if row[0]] for rows in (expected, found)))

    def as_data(self) -> dict[str, Any] | None:
        labels = {name: row for name, row in self._counts.as_data()["labels"].items() if name in self._used}
        total = Counts(*(sum(row[key] for row in labels.values()) for key in vars(Counts())))
        return total.as_data() | {"labels": labels} if labels else None


def boolean_attributes(document: Document) -> Iterator[tuple[str, Entity | Relation | Record, str, bool]]:
    """The layer, the annotation, the name and the value of each."""
    for layer in MARKED_LAYERS:
        for item in getattr(document, layer) or ():
            for name, value in item.attributes.items():
                if isinstance(value, bool):
                    yield layer, item, name, value
