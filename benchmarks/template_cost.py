"""The template method's three scorers on the same sentences: `python -m benchmarks.template_cost MODEL TEST`."""

import json
import random
import sys
from functools import partial

import torch

import spanlore
from benchmarks.knowledge_cost import seconds
from spanlore.methods.template.plain import plain_scores
from spanlore.text.layout import Layout

SENTENCES = 50
CHECKED_SPANS = 2  # a sentence


def plain(method, window, spans):
    return {span: plain_scores(method.encoder, window.ids, method.statements(window, span)) for span in spans}


def timings(method, windows):
    """The scorers take turns on each sentence, so that a slow spell of the machine falls on all."""
    totals = dict.fromkeys(("pruned", "tree", "plain"), 0.0)
    method.scores(windows[:1])
    for window in windows:
        spans = filter(window.layout.respects_given_words, method._spans(window))
        totals["pruned"] += seconds(partial(method.scores, [window]))
        totals["tree"] += seconds(partial(method.scores, [window], every=True))
        totals["plain"] += seconds(partial(plain, method, window, spans))
    return {f"{name} seconds": round(total, 2) for name, total in totals.items()}


def differences(method, windows):
    method.encoder.set_precision("float32")  # bfloat16 alone would move scores by more than 1e-3
    rng = random.Random(0)
    for window in windows:
        tree = method.scores([window], every=True)[0]
        for span, slow in plain(method, window, rng.choices(list(tree), k=CHECKED_SPANS)).items():
            yield from (abs(one - other) for one, other in zip(tree[span], slow, strict=True))


@torch.inference_mode()
def main(model, test):
    method, documents = spanlore.load(model)._method, spanlore.read(test)[:SENTENCES]
    windows = [window for document in documents for window in method.windows(Layout.of(document))]
    print(json.dumps(timings(method, windows) | {"largest difference": max(differences(method, windows))}))


if __name__ == "__main__":
    main(*sys.argv[1:])
