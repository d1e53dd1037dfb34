"""What a prediction got wrong, item by item."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from spanlore.core.document import Document, Entity, Record, Relation, Span, is_linked
from spanlore.scoring.matching import matched, record_parts
from spanlore.scoring.relations import relation_key

ERROR_KINDS = ("missed", "spurious", "wrong_boundary", "wrong_label")
Cluster = tuple[Span, ...]
Item = TypeVar("Item", Entity, Relation, Cluster, Record)


class Mistake(NamedTuple):
    kind: str
    gold: Entity | Relation | Cluster | Record | None
    predicted: Entity | Relation | Cluster | Record | None


def mistakes_in(gold: Document, predicted: Document, symmetric: Collection[str] = ()) -> Iterator[Mistake]:
    """In the layers that both have."""
    if gold.entities is not None and predicted.entities is not None:
        yield from mistakes(gold.entities, predicted.entities)
    if is_linked(gold) and is_linked(predicted):
        yield from _link_mistakes(gold.entities or (), predicted.entities or ())
    if gold.relations is not None and predicted.relations is not None:
        yield from _relation_mistakes(gold.relations, predicted.relations, symmetric)
    if gold.clusters is not None and predicted.clusters is not None:
        right, found = (
            {tuple(sorted(cluster)) for cluster in each.clusters or ()} for each in (gold, predicted)
        )
        yield from _paired(
            sorted(right - found), sorted(found - right), "wrong_mentions", lambda cluster: cluster
        )
    if gold.records is not None and predicted.records is not None:
        yield from _record_mistakes(gold.records, predicted.records)


def mistakes(gold: Iterable[Entity], predicted: Iterable[Entity]) -> Iterator[Mistake]:
    """Each entity without an exact match is in exactly one mistake, with the rival that is most like it."""
    gold, predicted = set(gold), set(predicted)
    missing, extra = (
        sorted(side, key=lambda e: (e.span, e.label)) for side in (gold - predicted, predicted - gold)
    )
    for kind, right, guess in _paired(missing, extra, "wrong_boundary", lambda e: range(*e.span)):
        same_span = isinstance(right, Entity) and isinstance(guess, Entity) and right.span == guess.span
        yield Mistake("wrong_label" if same_span else kind, right, guess)


def _link_mistakes(gold: Iterable[Entity], predicted: Iterable[Entity]) -> Iterator[Mistake]:
    """Those that lower the accuracy of links: at spans that were found, and whose terms the gold looked for."""
    expected = {entity.span: entity for entity in gold}
    for span, found in {entity.span: entity for entity in predicted}.items():
        if (right := expected.get(span)) is None or right.links is None:
            continue
        if not found.links and right.links:
            yield Mistake("missed_link", right, found)
        elif found.links and found.links[0] not in right.links:
            yield Mistake("wrong_link" if right.links else "spurious_link", right, found)


def _relation_mistakes(
    gold: Iterable[Relation], predicted: Iterable[Relation], symmetric: Collection[str]
) -> Iterator[Mistake]:
    right, found = ({relation_key(r, symmetric): r for r in relations} for relations in (gold, predicted))
    missing, extra = (
        [ours[key] for key in ours if key not in theirs] for ours, theirs in ((right, found), (found, right))
    )
    return _paired(missing, extra, "wrong_label_or_direction", lambda r: [frozenset((r.head, r.tail))])


def _record_mistakes(gold: Sequence[Record], predicted: Sequence[Record]) -> Iterator[Mistake]:
    same = set(gold) & set(predicted)
    missing, extra = ([record for record in side if record not in same] for side in (gold, predicted))
    for kind, right, guess in _paired(missing, extra, "wrong_fields", record_parts):
        same_fields = (
            isinstance(right, Record) and isinstance(guess, Record) and {*right.fields} == {*guess.fields}
        )
        yield Mistake("wrong_anchor" if same_fields else kind, right, guess)


def _paired(
    missing: Sequence[Item], extra: Sequence[Item], kind: str, parts: Callable[[Item], Collection[Hashable]]
) -> Iterator[Mistake]:
    """Those that share the largest part are paired first, as a mistake of this `kind`."""
    partners = matched(missing, extra, parts)
    taken = set(partners.values())
    for number, item in enumerate(missing):
        yield (
            Mistake(kind, item, extra[partners[number]])
            if number in partners
            else Mistake("missed", item, None)
        )
    yield from (Mistake("spurious", None, item) for guess, item in enumerate(extra) if guess not in taken)
