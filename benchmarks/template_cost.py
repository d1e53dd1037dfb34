"""The template method's three scorers on the same sentences: `python -m benchmarks.template_cost MODEL TEST`."""

import json
import sys

import torch

import spanlore
from benchmarks.knowledge_cost import seconds
from spanlore.methods.template.plain import plain_scores
from spanlore.text.layout import Layout

SENTENCES = 50


@torch.inference_mode()
def main(model, test):
    method = spanlore.load(model)._method
    method.encoder.set_precision("float32")  # bfloat16 alone would move scores by more than 1e-3
    default = method.settings
    windows = [
        window
        for document in spanlore.read(test)[:SENTENCES]
        for window in method.windows(Layout.of(document))
    ]
    scores = {}

    def timed(name, work):
        return round(seconds(lambda: scores.update({name: list(map(work, windows))})), 1)

    def plain(window):
        spans = filter(window.layout.respects_given_words, method._spans(window))
        return {
            span: plain_scores(method.encoder, window.ids, method.statements(window, span)) for span in spans
        }

    result = {"pruned seconds": timed("pruned", lambda window: dict(method.scores(window)))}
    method.settings = default.model_copy(update={"prune_below": 0})
    result["tree seconds"] = timed("tree", lambda window: dict(method.scores(window)))
    result["plain seconds"] = timed("plain", plain)
    result["largest difference"] = max(
        abs(fast - slow)
        for tree, reference in zip(scores["tree"], scores["plain"], strict=True)
        for span in reference
        for fast, slow in zip(tree[span], reference[span], strict=True)
    )
    print(json.dumps(result))


if __name__ == "__main__":
    main(*sys.argv[1:])
