"""A peer for speed alone: an untrained SpanMarker, whose encoder does the same work as a trained one's.

`python -m benchmarks.scripts.span_marker_peer ENCODER` times it on texts. It pads every text to its limits, so they are
set as low as CoNLL's sentences allow.
"""

import sys

import torch
from datasets import Dataset
from span_marker import SpanMarkerModel

from benchmarks.scripts.answering import answer
from benchmarks.scripts.hardware import has_bfloat16

LABELS = ["O", "person", "organisation", "location", "misc"]
LIMITS = {"model_max_length": 96, "marker_max_length": 32, "entity_max_length": 5}


def main(encoder):
    model = SpanMarkerModel.from_pretrained(encoder, labels=LABELS, **LIMITS)
    model.to(torch.bfloat16 if has_bfloat16() else torch.float32)

    def extract(texts):
        model.predict(Dataset.from_dict({"tokens": texts}), batch_size=16)
        return [[] for _ in texts]  # what it finds untrained is noise

    answer(extract)


if __name__ == "__main__":
    main(*sys.argv[1:])
