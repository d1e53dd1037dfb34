"""Predictions against gold."""

from collections.abc import Collection, Container, Iterable, Iterator, Mapping
from itertools import zip_longest
from typing import Any

from spanlore.core.document import Document, as_gold, is_linked
from spanlore.core.errors import Notices, SpanloreError
from spanlore.scoring.attributes import AttributeScores
from spanlore.scoring.coreference import CoreferenceScores
from spanlore.scoring.entities import EntityScores
from spanlore.scoring.links import LinkScores
from spanlore.scoring.partial import judged
from spanlore.scoring.records import RecordScores
from spanlore.scoring.relations import RelationScores

Pair = tuple[Document, ...]  # gold, predicted
Seen = Mapping[str, Container[str]]
_SAME_ORDER = "Give the same documents in the same order."


class Scores(dict[str, dict[str, Any]]):
    """Scores by layer, with `notices` of what was not scored or may flatter the result."""

    notices: Notices


def score_pairs(
    pairs: Iterable[Pair],
    notices: Notices,
    seen: Seen | None = None,
    symmetric: Collection[str] = (),
    calibrated: Collection[str] | None = None,
) -> Scores:
    """A layer is scored on the documents whose gold has it, provided that some prediction has it too."""
    scorers: dict[str, tuple[str, EntityScores | RelationScores | CoreferenceScores | RecordScores]] = {
        "entities": ("entities", EntityScores(seen or {})),
        "relations": ("relations", RelationScores(symmetric)),
        "coreference": ("clusters", CoreferenceScores()),
        "records": ("records", RecordScores()),
    }
    links, attributes, scored = LinkScores(), AttributeScores(), set[str]()
    for gold, whole in pairs:
        predicted = judged(as_gold(gold), whole)
        if predicted.entities != whole.entities:
            message = "Documents with predictions not scored, since the gold did not look for their labels"
            notices.add("not-looked-for", message, gold.place)
        if predicted.records != whole.records:
            message = "Documents with records or fields not scored, since the gold has only some"
            notices.add("partial-records", message, gold.place)
        if is_linked(gold) or gold.entities == ():  # where there is no entity, any link is wrong
            links.add(gold, predicted)
            scored.update(["links"] if is_linked(gold) and is_linked(predicted) else [])
        attributes.add(gold, predicted)
        for name, (layer, scorer) in scorers.items():
            if getattr(gold, layer) is not None:
                scorer.add(gold, predicted)
                if getattr(predicted, layer) is not None:
                    scored.add(name)
            elif getattr(predicted, layer) is not None:
                notices.add(f"no-gold-{layer}", f"Documents not scored for lack of gold {layer}", gold.place)
    if not scored:
        raise SpanloreError(
            "nothing to score: the gold and the predictions share no annotated layer. "
            'Give labelled documents, with "entities" or "records" in JSONL, or tags in CoNLL.'
        )
    scores = Scores({name: scorer.as_data() for name, (_, scorer) in scorers.items() if name in scored})
    if "links" in scored:
        scores["links"] = links.as_data()
    if marks := attributes.as_data():
        scores["attributes"] = marks
    for layer in scores.keys() & {"entities", "relations", "records"} if calibrated is not None else ():
        scores[layer]["calibrated"] = layer in (calibrated or ())
    scores.notices = notices
    return scores


def f1_by_layer(scores: Mapping[str, Mapping[str, Any]]) -> dict[str, float]:
    return {layer: result["f1"] for layer, result in scores.items()}


def measured_f1(
    gold: Iterable[Document], predicted: Iterable[Document], symmetric: Collection[str] = ()
) -> dict[str, float]:
    """By layer, for a check of a network, which has no use for notices and sets no attributes."""
    scores = score_pairs(zip(gold, predicted, strict=True), Notices(), symmetric=symmetric)
    return {layer: f1 for layer, f1 in f1_by_layer(scores).items() if layer != "attributes"}


def aligned(*sources: Iterable[Document]) -> Iterator[tuple[Document, ...]]:
    """The sources' documents side by side, each row with one text."""
    for number, row in enumerate(zip_longest(*sources), start=1):
        first, *others = (document for document in row if document is not None)
        if len(others) + 1 < len(row):
            raise SpanloreError(
                f"document {number} has no counterpart in another input. {_SAME_ORDER}", first.place
            )
        for other in others:
            if other.text != first.text:
                at = next(at for at, (a, b) in enumerate(zip_longest(first.text, other.text)) if a != b)
                raise SpanloreError(
                    f"from character {at} the text is {other.text[at : at + 30]!r}, but "
                    f"{first.place} has {first.text[at : at + 30]!r}. {_SAME_ORDER}",
                    other.place,
                )
        yield row
