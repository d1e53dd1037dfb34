"""Prints where a span model loses the gold relations: `python -m benchmarks.missed_relations MODEL DEV`."""

import json
import sys
from collections import Counter
from dataclasses import replace

import spanlore
from spanlore.methods.catalogue import with_labels
from spanlore.model.extractor import model_of
from spanlore.model.model import batches

model, dev = model_of(sys.argv[1], kb=False), spanlore.read(sys.argv[2])
# Below zero, since a scored pair's probability can round to zero.
lenient = replace(model, weights=with_labels(model.method, {}, relation_threshold=-1))
findings = [own for batch in batches(dev) for own in lenient.predictor.findings(batch)]
fates = Counter()
for gold, own in zip(dev, findings, strict=True):
    scored = {tuple(map(own.layout.characters, pair)) for pair in own.pairs}
    found = {(r.head, r.tail): r.label for r in replace(own, settings=model.settings).document().relations}
    for relation in gold.relations:
        pair = relation.head, relation.tail
        if pair in found:
            fates["found" if found[pair] == relation.label else "wrong label"] += 1
        else:
            fates["under the threshold" if pair in scored else "pruned"] += 1
print(json.dumps(fates))
