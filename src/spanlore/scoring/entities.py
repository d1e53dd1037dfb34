"""Entity scores: exact span and label, with the errors sorted into four kinds."""

from collections import defaultdict, deque
from collections.abc import Container, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from spanlore.core.document import Document, Entity, Span
from spanlore.scoring.calibration import ScoreHistogram
from spanlore.scoring.counts import LabelCounts

ERROR_KINDS = ("missed", "spurious", "wrong_boundary", "wrong_label")


class Mistake(NamedTuple):
    kind: str
    gold: Entity | None
    predicted: Entity | None


def mistakes(gold: Iterable[Entity], predicted: Iterable[Entity]) -> Iterator[Mistake]:
    """Each entity without an exact match is in exactly one mistake."""
    gold, predicted = set(gold), set(predicted)
    unmatched: defaultdict[Span, list[Entity]] = defaultdict(list)
    for entity in _in_order(gold - predicted):
        unmatched[entity.span].append(entity)
    guesses = []
    for guess in _in_order(predicted - gold):
        if unmatched.get(guess.span):
            yield Mistake("wrong_label", unmatched[guess.span].pop(), guess)
        else:
            guesses.append(guess)

    waiting = deque(entity for entities in unmatched.values() for entity in entities)
    for guess in guesses:
        while waiting and waiting[0].end <= guess.start:
            yield Mistake("missed", waiting.popleft(), None)
        if waiting and waiting[0].span.overlaps(guess.span):
            yield Mistake("wrong_boundary", waiting.popleft(), guess)
        else:
            yield Mistake("spurious", None, guess)
    yield from (Mistake("missed", entity, None) for entity in waiting)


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


def _in_order(entities: Iterable[Entity]) -> list[Entity]:
    return sorted(entities, key=lambda entity: (entity.span, entity.label))
