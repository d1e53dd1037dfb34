"""Prints a span model's best thresholds: `python -m benchmarks.best_thresholds MODEL DEV`."""

import json
import sys

import spanlore
from spanlore.model.extractor import model_of
from spanlore.model.model import batches
from spanlore.training.thresholds import f1_by_threshold

model, dev = model_of(sys.argv[1], kb=False), spanlore.read(sys.argv[2])
findings = [own for batch in batches(dev) for own in model.predictor.findings(batch)]
curves = {name: f1_by_threshold(model, findings, dev, name) for name in ("threshold", "relation_threshold")}
print(json.dumps({name: max(curve, key=curve.get) for name, curve in curves.items()}))
