"""The span model's thresholds that do best on a dev file."""

from collections.abc import Sequence
from dataclasses import replace

from spanlore.core.document import Document
from spanlore.core.errors import Notices
from spanlore.methods.catalogue import with_labels
from spanlore.methods.span.decoding import Findings
from spanlore.methods.span.prediction import SpanPredictor
from spanlore.model.model import Model, batches
from spanlore.scoring import score_pairs

_TRIED = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
_LEAST_RELATIONS = 100  # on fewer, the best threshold is mostly chance
_LAYERS = {"threshold": "entities", "relation_threshold": "relations"}


def with_relation_threshold(model: Model, dev: list[Document]) -> Model | None:
    """`None` if the threshold was given, or `dev` cannot choose one."""
    if (
        not isinstance(predictor := model.predictor, SpanPredictor)
        or not model.inventory.relation_labels
        or "relation_threshold" in model.settings.model_fields_set
        or sum(len(document.relations or ()) for document in dev) < _LEAST_RELATIONS
    ):
        return None
    findings = [own for batch in batches(dev) for own in predictor.findings(batch)]
    f1s = f1_by_threshold(model, findings, dev, "relation_threshold")
    best = max(f1s, key=lambda own: (f1s[own], -abs(own - model.settings.relation_threshold)))
    return replace(model, weights=with_labels(model.method, {}, relation_threshold=best))


def f1_by_threshold(
    model: Model, findings: Sequence[Findings], gold: list[Document], setting: str
) -> dict[float, float]:
    def f1(value: float) -> float:
        settings = model.settings.model_copy(update={setting: value})
        found = (model.staged(replace(own, settings=settings).document()) for own in findings)
        scores = score_pairs(zip(gold, found, strict=True), Notices(), symmetric=settings.symmetric)
        return float(scores[_LAYERS[setting]]["f1"])

    return {value: f1(value) for value in _TRIED}
