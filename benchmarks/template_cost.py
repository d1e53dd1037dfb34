"""The template method's three scorers on the same sentences: `python -m benchmarks.template_cost MODEL TEST`."""

import json
import math
import random
import sys
import time

import torch

import spanlore
from spanlore.methods.template.plain import plain_scores
from spanlore.model.extractor import model_of
from spanlore.text.layout import Layout

SENTENCES = 50
# The plain scorer takes about a second a span, whatever the span. It does this share, and is scaled up.
PLAIN_SHARE = 0.2


def timed(work):
    began = time.perf_counter()
    return work(), time.perf_counter() - began


def plain(method, window, spans):
    return {span: plain_scores(method.encoder, window.ids, method.statements(window, span)) for span in spans}


def compare(method, window, rng):
    """The scorers take turns on each sentence, so that a slow spell of the machine falls on all."""
    _, pruned_seconds = timed(lambda: method.scores([window]))
    (tree,), tree_seconds = timed(lambda: method.scores([window], every=True))
    spans = rng.sample(list(tree), math.ceil(PLAIN_SHARE * len(tree)))
    slow, plain_seconds = timed(lambda: plain(method, window, spans))
    totals = {
        "spans": len(tree),
        "spans that plain scored": len(spans),
        "pruned seconds": pruned_seconds,
        "tree seconds": tree_seconds,
        "plain seconds": plain_seconds * len(tree) / len(spans),
    }
    return totals, max(abs(a - b) for span in spans for a, b in zip(tree[span], slow[span], strict=True))


@torch.inference_mode()
def main(model, test):
    method, documents = model_of(model).method, spanlore.read(test)[:SENTENCES]
    windows = [window for document in documents for window in method.windows(Layout.of(document))]
    method.encoder.set_precision("float32")  # bfloat16 alone would move scores by more than 1e-3
    method.scores(windows[:1])
    rng = random.Random(0)
    rows, differences = zip(*(compare(method, window, rng) for window in windows), strict=True)
    totals = {name: round(sum(row[name] for row in rows), 2) for name in rows[0]}
    print(json.dumps(totals | {"largest difference": max(differences)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
