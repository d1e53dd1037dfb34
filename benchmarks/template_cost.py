"""The template method's three scorers on the same sentences: `python -m benchmarks.template_cost MODEL TEST`."""

import json
import sys

import torch

import spanlore
from benchmarks.knowledge_cost import seconds
from spanlore.methods.template.method import PIECES_AT_ONCE
from spanlore.methods.template.plain import plain_scores
from spanlore.text.budget import within_budget
from spanlore.text.layout import Layout

SENTENCES = 50


@torch.inference_mode()
def main(model, test):
    method = spanlore.load(model)._method
    method.encoder.set_precision("float32")  # bfloat16 alone would move scores by more than 1e-3
    windows = [
        window
        for document in spanlore.read(test)[:SENTENCES]
        for window in method.windows(Layout.of(document))
    ]
    groups, scores = list(within_budget(windows, PIECES_AT_ONCE)), {}

    def timed(name, work):
        return round(seconds(lambda: scores.update({name: work()})), 1)

    def fast(every=False):
        return [own for group in groups for own in method.scores(group, every)]

    def plain(window):
        spans = filter(window.layout.respects_given_words, method._spans(window))
        return {
            span: plain_scores(method.encoder, window.ids, method.statements(window, span)) for span in spans
        }

    result = {"pruned seconds": timed("pruned", fast)}
    result["tree seconds"] = timed("tree", lambda: fast(every=True))
    result["plain seconds"] = timed("plain", lambda: [plain(window) for group in groups for window in group])
    result["largest difference"] = max(
        abs(fast - slow)
        for tree, reference in zip(scores["tree"], scores["plain"], strict=True)
        for span in reference
        for fast, slow in zip(tree[span], reference[span], strict=True)
    )
    print(json.dumps(result))


if __name__ == "__main__":
    main(*sys.argv[1:])
