import random
from dataclasses import replace

import pytest
from support import SMALL, linked, marked, named

import spanlore
from spanlore.scoring.calibration import fit_layers
from spanlore.stages.calibration import calibrated


def overconfident(seed):
    """Right as often as the fourth power of its score."""
    rng, found = random.Random(seed), marked("[Ada|PER]")
    for _ in range(2000):
        score = rng.uniform(0.6, 1)
        gold = found if rng.random() < score**4 else marked("Ada")
        yield gold, replace(found, entities=[replace(found.entities[0], score=score)])


def error(pairs):
    return spanlore.score(*zip(*pairs, strict=True))["entities"]["calibration_error"]


def test_calibration_holds_on_other_data():
    maps, pairs = fit_layers(overconfident(0)), list(overconfident(1))
    assert error(pairs) == pytest.approx(0.34, abs=0.03)
    assert error((gold, calibrated(found, maps)) for gold, found in pairs) < 0.05


def test_a_dev_file_calibrates(train, model):
    assert train(dev=SMALL[:5]).calibrated
    assert not model.calibrated


def test_calibration_is_of_the_weights_that_were_kept(train):
    # With no labels to match, a dev file's F1 is best while the model still finds little.
    dev = [
        *(replace(d, entities=d.entities[:1]) for d in SMALL[:3]),
        *(replace(d, entities=[]) for d in SMALL[3:]),
    ]
    model = train(dev=dev, dev_checks=10)
    uncalibrated = model._model.predictor.predict(dev)
    assert model._model.calibration == fit_layers(zip(dev, uncalibrated, strict=True)) != {}


def test_a_least_score_takes_relations_along():
    document = linked("[Ada|PER] runs [Orvo|ORG].", [("Ada", "runs", "Orvo")])
    scored = [replace(e, score=score) for e, score in zip(document.entities, (0.9, 0.2), strict=True)]
    kept = replace(document, entities=scored).at_least(0.5)
    assert (named(kept), kept.relations) == ([("Ada", "PER")], ())
