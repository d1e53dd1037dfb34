"""For rescorers that have a say in a name's label, but none in whether it is a name."""

import numpy as np

from spanlore.backends.network import Vectors, softmax
from spanlore.core.document import Span
from spanlore.methods.candidates import Found, compatible
from spanlore.methods.span.decoding import Findings, Scored
from spanlore.methods.span.pairing import as_spans

NAMES_REMEMBERED = 5000


def unsure_names(findings: Findings, scored: Scored, below: float) -> list[tuple[int, Span, float]]:
    """The rows, spans and sureness of the entities whose label is in doubt, the least sure first."""
    presence = 1 - softmax(scored.logits)[:, 0]
    rows = np.flatnonzero(presence > findings.threshold)
    places = dict(zip(as_spans(scored.spans[rows]), rows.tolist(), strict=True))
    sureness = softmax(scored.logits[rows, 1:]).max(1).tolist()
    likely = [
        Found(span, "", sure, presence[places[span]]) for span, sure in zip(places, sureness, strict=True)
    ]
    ranked = sorted(compatible(likely, findings.inventory.overlap), key=lambda item: round(item.score, 3))
    return [(places[item.words], item.words, item.score) for item in ranked if item.score < below]


def relabel(logits: Vectors, labels: Vectors) -> None:
    """Puts new logits in place of those of one span's labels, and keeps their sum of probabilities."""
    logits[1:] = labels + np.logaddexp.reduce(logits[1:]) - np.logaddexp.reduce(labels)
