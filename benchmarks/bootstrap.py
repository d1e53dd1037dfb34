"""Intervals from resampling test documents."""

import numpy as np

import spanlore

RESAMPLES = 2000


def document_counts(gold, predicted):
    """[documents, 3] of correct, predicted and gold entities."""
    rows = []
    for expected, found in zip(spanlore.read(gold), spanlore.read(predicted), strict=True):
        rows.append(
            (len({*expected.entities} & {*found.entities}), len(found.entities), len(expected.entities))
        )
    return np.array(rows)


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
