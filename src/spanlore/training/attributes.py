"""Learning the attributes that are true or false, where that does better than the cues."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse, special

from spanlore.core.document import Document
from spanlore.core.errors import Notices
from spanlore.methods.settings import TrainingSettings
from spanlore.scoring.attributes import MARKED_LAYERS, boolean_attributes
from spanlore.stages.attribute_classifier import BUCKETS, AttributeClassifier, Contexts
from spanlore.stages.attributes import cue_marks, marks_of
from spanlore.text.scopes import Scopes

_FOLDS, _RESAMPLES, _SURE = 4, 200, 0.9
# The L2 penalty, and the count that smooths a feature's odds: for noisy data, and for little and regular data.
_PRIORS = ((40.0, 15.0), (2.0, 4.0))
_CUE_SCALE, _BIAS_SCALE = 3, 10  # these two weights are penalised less
_BALANCE = 0.7  # at 1, the true examples together would weigh as much as the false
Flags = NDArray[np.bool_]


class _Example(NamedTuple):
    features: NDArray[np.int32]
    is_cued: bool
    is_true: bool
    label: str
    sentence: str


def with_false_marks(documents: Sequence[Document], unless_given: bool = False) -> list[Document]:
    """One data set, in which an attribute that some annotation has is false wherever it is left out.

    Saying so lets these documents be stored among others, which are silent on it.
    With `unless_given`, a set in which the attribute is anywhere false has been through this already.
    """
    values = {(layer, name, value) for d in documents for layer, _, name, value in boolean_attributes(d)}
    used = {(layer, name) for layer, name, value in values if value}
    used -= {(layer, name) for layer, name, value in values if unless_given and not value}

    def completed(document: Document) -> Document:
        layers: dict[str, Any] = {}
        for layer in MARKED_LAYERS:
            false = {name: False for where, name in sorted(used) if where == layer}
            items = getattr(document, layer)
            layers[layer] = items and [
                replace(item, attributes=false | dict(item.attributes)) for item in items
            ]
        return replace(document, **layers)

    return list(map(completed, documents) if used else documents)


def learnt_attributes(
    documents: Iterable[Document],
    settings: TrainingSettings,
    earlier: Sequence[AttributeClassifier],
    notices: Notices,
) -> list[AttributeClassifier]:
    """From the values that checked documents give. One of the `earlier` with more examples stays, unless beaten."""
    if not settings.attributes:
        return []
    learnt = {(one.layer, one.name): one for one in earlier}
    for (layer, name), examples in sorted(_examples(documents, Scopes(settings.cues)).items()):
        if not (count := sum(example.is_true for example in examples)):
            continue
        rival = learnt.pop((layer, name), None)
        rival = rival if rival and rival.examples > len(examples) else None
        if best := _if_better(layer, name, examples, rival) or rival:
            learnt[layer, name] = best
        else:
            message = "Attributes not learnt, as their marks gave no sure gain over the cues or a guess"
            notices.add("attribute-not-learnt", message, f"{name} ({count} of {len(examples)} {layer})")
    return list(learnt.values())


def _examples(documents: Iterable[Document], scopes: Scopes) -> dict[tuple[str, str], list[_Example]]:
    examples = defaultdict[tuple[str, str], list[_Example]](list)
    for document in documents:
        if given := list(boolean_attributes(document)):
            contexts, marks = Contexts(document), cue_marks(scopes, document)
            features = {
                item: np.array(contexts.features(item), np.int32) for item in {row[1] for row in given}
            }
            for layer, item, name, value in given:
                is_cued = name in marks_of(item, marks[layer])
                example = _Example(features[item], is_cued, value, item.label, contexts.sentence(item))
                examples[layer, name].append(example)
    return examples


def _if_better(
    layer: str, name: str, examples: Sequence[_Example], rival: AttributeClassifier | None
) -> AttributeClassifier | None:
    """By cross-validation, against the `rival` or else the cues, and against marking all of each marked label."""
    rows, cues, truths, labels, texts = zip(*examples, strict=True)
    cued, truth, buckets = np.array(cues), np.array(truths), np.concatenate(rows)
    ends = np.cumsum([0, *map(len, rows)])
    counts = sparse.csr_array((np.ones(len(buckets)), buckets, ends), (len(rows), BUCKETS))
    counts.sum_duplicates()
    numbers = {text: number for number, text in enumerate(dict.fromkeys(texts))}
    sentence, rng = np.array([numbers[text] for text in texts]), np.random.default_rng(0)
    fold = rng.permutation(len(numbers))[sentence] % _FOLDS
    if len(numbers) < _FOLDS:
        return None

    def held_out(prior: tuple[float, float]) -> Flags:
        said = np.zeros_like(truth)
        for out in (fold == number for number in range(_FOLDS)):
            weights, cue_weight, bias = _fitted(counts[~out], cued[~out], truth[~out], *prior)
            said[out] = counts[out] @ weights + cue_weight * cued[out] + bias > 0
        return said

    def f1(said: Flags, times: Any) -> float:
        return float(2 * (times * (said & truth)).sum() / max(1, (times * said + times * truth).sum()))

    said, prior = max(((held_out(prior), prior) for prior in _PRIORS), key=lambda pair: f1(pair[0], 1))
    old = np.array([rival.says(e.features.tolist(), e.is_cued) for e in examples]) if rival else cued
    guess = np.isin(labels, np.array(labels)[truth])
    resamples = (rng.poisson(1, len(numbers))[sentence] for _ in range(_RESAMPLES))
    wins = sum(f1(said, times) > max(f1(old, times), f1(guess, times)) for times in resamples)
    if wins < _SURE * _RESAMPLES:
        return None
    weights, cue_weight, bias = _fitted(counts, cued, truth, *prior)
    weights = weights.round(4)
    kept = {int(at): float(weights[at]) for at in np.flatnonzero(weights)}
    return AttributeClassifier(
        layer=layer, name=name, examples=len(examples), bias=bias, cue_weight=cue_weight, weights=kept
    )


def _fitted(
    counts: Any, cued: Flags, truth: Flags, penalty: float, smoothing: float
) -> tuple[NDArray[np.float64], float, float]:
    """Logistic regression, in which a feature that is alike in both classes is penalised more (Wang and Manning)."""
    true, false = (np.bincount(counts[side].indices, minlength=BUCKETS) for side in (truth, ~truth))
    used, share = np.flatnonzero(true + false > 1), (truth.sum() + 1) / (len(truth) + 2)
    scales = np.abs(np.log((true[used] / share + smoothing) / (false[used] / (1 - share) + smoothing)))
    fixed = np.column_stack([_CUE_SCALE * cued, np.full(len(cued), _BIAS_SCALE)])
    inputs = sparse.hstack([counts[:, used] * scales, fixed], "csr")
    signs, importance = 2 * truth - 1, np.where(truth, (1 / share - 1) ** _BALANCE, 1)

    def loss_and_gradient(solution: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        margins = signs * (inputs @ solution)
        loss = importance @ np.logaddexp(0, -margins) + penalty / 2 * solution @ solution
        return loss, penalty * solution - inputs.T @ (signs * importance * special.expit(-margins))

    solution = optimize.minimize(
        loss_and_gradient, np.zeros(inputs.shape[1]), jac=True, method="L-BFGS-B", options={"maxiter": 60}
    ).x
    weights = np.zeros(BUCKETS)
    weights[used] = solution[:-2] * scales
    return weights, _CUE_SCALE * float(solution[-2]), _BIAS_SCALE * float(solution[-1])
