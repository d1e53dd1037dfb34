"""Prints a tagger's F1 on useless and on perfect passages: `python -m benchmarks.reading_range MODEL DEV`."""

import json
import random
import sys
from functools import partial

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
    """Puts a passage for each gold entity under an unsure name ahead of those that `retriever` finds.

    Those stay, since the model is used to a full set of passages.
    """

    def __init__(self, retriever, passage_of, most):
        self.retriever, self.passage_of, self.most = retriever, passage_of, most

    def retrieve(self, window, unsure, training):
        places = list(map(window.layout.characters, unsure))
        asked = [own for own in window.layout.document.entities if any(map(own.span.overlaps, places))]
        answers = [Retrieved(self.passage_of(entity), [entity.text]) for entity in asked]
        return [*answers, *self.retriever.retrieve(window, unsure, training)][: self.most]


class Stale:
    """Gives each window the passages that were found for the one before it."""

    def __init__(self, retriever):
        self.retriever, self.last = retriever, []

    def retrieve(self, window, unsure, training):
        stale, self.last = self.last, self.retriever.retrieve(window, unsure, training)
        return stale


def f1_with(model, dev, altered):
    network = model.weights.predictor_for(None).network
    predictor = TaggerPredictor(network, model.settings, model.inventory, model.knowledge)
    predictor.retriever = altered(predictor.retriever)
    pairs = list(zip(dev, predictor.predict(dev), strict=True))
    return score_pairs(pairs, spanlore.Notices())["entities"]["f1"]


if __name__ == "__main__":
    model, dev = model_of(sys.argv[1]), spanlore.read(sys.argv[2])
    random.Random(0).shuffle(dev)  # neighbours may come from one article
    perfect = partial(Perfect, most=model.settings.passages)
    retrievers = {
        "another sentence's passages": Stale,
        "with a definition": partial(perfect, passage_of=defined),
        "with the name and its label": partial(perfect, passage_of=labelled),
    }
    print(json.dumps({name: f1_with(model, dev, altered) for name, altered in retrievers.items()}))
