"""Prints a tagger's F1 when its passages give the answers: `python -m benchmarks.perfect_passages MODEL DEV`."""

import json
import sys

import spanlore
from spanlore.knowledge.passages import Passage
from spanlore.knowledge.retrieval.retriever import Retrieved
from spanlore.methods.tagger.prediction import TaggerPredictor
from spanlore.model.extractor import model_of
from spanlore.scoring import score_pairs


def defined(entity):
    return Passage("gold", f"{entity.text} is a {entity.label}.")


def labelled(entity):
    return Passage("gold", entity.text, (spanlore.Entity(0, len(entity.text), entity.label),))


class Perfect:
    """A retriever that writes a passage for each gold entity under an unsure name."""

    def __init__(self, passage_of):
        self.passage_of = passage_of

    def retrieve(self, window, unsure, training):
        places = list(map(window.layout.characters, unsure))
        asked = [own for own in window.layout.document.entities if any(map(own.span.overlaps, places))]
        return [Retrieved(self.passage_of(entity), [entity.text]) for entity in asked]


def f1_with(model, dev, passage_of, **changes):
    network, settings = model.weights.predictor_for(None).network, model.settings.model_copy(update=changes)
    predictor = TaggerPredictor(network, settings, model.inventory, model.knowledge)
    if passage_of:
        predictor.retriever = Perfect(passage_of)
    pairs = list(zip(dev, predictor.predict(dev), strict=True))
    return score_pairs(pairs, spanlore.Notices())["entities"]["f1"]


if __name__ == "__main__":
    model, dev = model_of(sys.argv[1]), spanlore.read(sys.argv[2])
    passages = {"retrieved": None, "a definition": defined, "the name with its label": labelled}
    names = {"unsure names": {}, "every name": {"unsure_below": 1.1}}
    result = {
        which: {kind: f1_with(model, dev, own, **changes) for kind, own in passages.items()}
        for which, changes in names.items()
    }
    print(json.dumps(result))
