"""Intervals from resampling test documents."""

import numpy as np

import spanlore
from spanlore.scoring import score_pairs

RESAMPLES = 2000


def document_counts(gold, predicted, counted=lambda _: True):
    """[documents, 3] of correct, predicted and gold entities, of those whose text is `counted`."""
    rows = []
    for pair in zip(spanlore.read(gold), spanlore.read(predicted), strict=True):
        expected, found = ({own for own in document.entities if counted(own.text)} for document in pair)
        rows.append((len(expected & found), len(found), len(expected)))
    return np.array(rows)


def layer_counts(gold, predicted, layer):
    """The same, as the scorer counts the entities or the relations."""
    pairs = zip(spanlore.read(gold), spanlore.read(predicted), strict=True)
    scores = [score_pairs([pair], spanlore.Notices())[layer] for pair in pairs]
    return np.array([(own["correct"], own["predicted"], own["gold"]) for own in scores])


def as_text(counts):
    return " ".join(",".join(map(str, row)) for row in counts)


def from_text(text):
    return np.array([row.split(",") for row in text.split()], dtype=int)


def f1(counts):
    correct, predicted, gold = counts.sum(0)
    return 2 * correct / max(1, predicted + gold)


def paired_gain(pairs):
    """The mean over data sets of F1(after) - F1(before), with a 95% interval. Both sides share each resample."""
    rng = np.random.default_rng(0)

    def gain(draw):
        drawn = ((before, after, draw(len(before))) for before, after in pairs)
        return float(np.mean([f1(after[rows]) - f1(before[rows]) for before, after, rows in drawn]))

    samples = [gain(lambda size: rng.integers(size, size=size)) for _ in range(RESAMPLES)]
    return {"gain": gain(np.arange), "interval": np.percentile(samples, [2.5, 97.5]).tolist()}


def f1_intervals(gold, predicted, resamples=300):
    """A 95% interval for each layer's F1. Coreference is no ratio of two counts, so each resample is scored."""
    pairs, rng = (
        list(zip(spanlore.read(gold), spanlore.read(predicted), strict=True)),
        np.random.default_rng(0),
    )
    draws = ([pairs[row] for row in rng.integers(len(pairs), size=len(pairs))] for _ in range(resamples))
    samples = [score_pairs(draw, spanlore.Notices()) for draw in draws]
    return {
        layer: np.percentile([s[layer]["f1"] for s in samples], [2.5, 97.5]).tolist() for layer in samples[0]
    }
