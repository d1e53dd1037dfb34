"""Fitting the maps that make scores probabilities."""

from collections.abc import Collection, Iterable, Sequence

from spanlore.core.document import Document
from spanlore.core.errors import Notices
from spanlore.scoring.calibration import Calibration
from spanlore.scoring.partial import judged
from spanlore.scoring.records import scored_fields
from spanlore.scoring.relations import relation_key
from spanlore.text.layout import Layout

_LEAST_PREDICTIONS, _LEAST_SENTENCES = 50, 30


def fit_layers(
    pairs: Iterable[Sequence[Document]], symmetric: Collection[str], notices: Notices
) -> dict[str, Calibration]:
    """From gold and uncalibrated predictions, a map for each layer that has enough of both."""
    outcomes: dict[str, list[tuple[float, bool]]] = {}
    sentences = 0
    for gold, whole in pairs:
        predicted = judged(gold, whole)
        sentences += len(Layout.of(gold).sentence_ranges())
        if gold.entities is not None and predicted.entities is not None:
            entities = set(gold.entities)
            outcomes.setdefault("entities", []).extend(
                (e.score or 0, e in entities) for e in predicted.entities
            )
        if gold.relations is not None and predicted.relations is not None:
            relations = {relation_key(relation, symmetric) for relation in gold.relations}
            outcomes.setdefault("relations", []).extend(
                (r.score or 0, relation_key(r, symmetric) in relations) for r in predicted.relations
            )
        if gold.records is not None and predicted.records is not None:
            fields = scored_fields(gold.records)
            outcomes.setdefault("records", []).extend(
                (score or 0, found in fields) for found, score in scored_fields(predicted.records).items()
            )
    maps = {}
    for layer, scored in outcomes.items():
        if len(scored) >= _LEAST_PREDICTIONS and sentences >= _LEAST_SENTENCES:
            maps[layer] = Calibration.fit(scored)
        else:
            notices.add(
                f"too-few-{layer}",
                f"Too few to calibrate by: the model found {len(scored)} {layer} in {sentences} held-out sentences, "
                f"and that takes {_LEAST_PREDICTIONS} in {_LEAST_SENTENCES}.",
            )
    return maps
