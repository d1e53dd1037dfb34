import random
from dataclasses import replace

import pytest
from support import PEOPLE, SMALL, linked, marked, named

import spanlore
from spanlore.scoring.platt import fit_layers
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
    maps, pairs = fit_layers(overconfident(0), (), spanlore.Notices()), list(overconfident(1))
    assert error(pairs) == pytest.approx(0.34, abs=0.03)
    assert error((gold, calibrated(found, maps)) for gold, found in pairs) < 0.05


def test_a_span_model_has_a_fixed_map_and_a_dev_file_fits_another(train, model):
    assert model.calibrated
    assert train(dev=SMALL * 2)._model.calibration != model._model.calibration
    assert not train(method="tagger", epochs=1).calibrated


def test_the_fixed_map_tempers_a_sure_network(model):
    (findings,) = model._model.predictor.findings([spanlore.Document(SMALL[0].text)])
    raw = [found.score for found in findings.entities(findings.plausible())]
    mapped = [entity.score for entity in model.extract(SMALL[0].text).entities]
    assert 0.5 < min(mapped) <= max(mapped) < min(raw)


def test_relations_have_a_fixed_map_too(train):
    data = [linked(f"[{who}|PER] left [Ostby|LOC].", [(who, "left", "Ostby")]) for who in PEOPLE]
    model = train(data)
    (raw,) = model._model.predictor.predict([data[0].unannotated()])[0].relations
    (mapped,) = model.extract(data[0].text).relations
    assert model._model.uncalibrated_layers == []
    assert 0 < mapped.score < raw.score


def test_calibration_is_of_the_weights_that_were_kept(train):
    # With no labels to match, a dev file's F1 is best while the model still finds little.
    dev = [
        *(replace(d, entities=d.entities[:1]) for d in SMALL[:3]),
        *(replace(d, entities=[]) for d in SMALL[3:]),
    ] * 20
    model = train(dev=dev, dev_checks=10)
    uncalibrated = model._model.predictor.predict(dev)
    assert (
        model._model.calibration
        == fit_layers(zip(dev, uncalibrated, strict=True), (), spanlore.Notices())
        != {}
    )


def test_a_least_score_takes_relations_along():
    document = linked("[Ada|PER] runs [Orvo|ORG].", [("Ada", "runs", "Orvo")])
    scored = [replace(e, score=score) for e, score in zip(document.entities, (0.9, 0.2), strict=True)]
    kept = replace(document, entities=scored).at_least(0.5)
    assert (named(kept), kept.relations) == ([("Ada", "PER")], ())


def test_a_symmetric_relation_is_right_in_either_direction():
    gold = linked("[Bob|PER] met [Ada|PER]", [("Bob", "met", "Ada")])
    (stated,) = gold.relations
    found = replace(gold, relations=[spanlore.Relation(stated.tail, stated.head, "met", 0.9)])
    assert fit_layers([(gold, found)] * 50, ["met"], spanlore.Notices())["relations"](0.9) > 0.95


@pytest.mark.parametrize(("sentences", "threshold"), [(1, 0.01), (20, 0.01), (49, 0.99)])
def test_too_little_on_dev_calibrates_nothing_and_says_why(
    cli, encoder, file, tmp_path, sentences, threshold
):
    spanlore.write(SMALL, tmp_path / "a.jsonl")
    spanlore.write((SMALL * 2)[:sentences], tmp_path / "dev.jsonl")
    options = ("--dev", tmp_path / "dev.jsonl", "--encoder", encoder, "--epochs", 1)
    options += ("--config", file("a.toml", f"threshold = {threshold}"))
    outcome = cli("train", tmp_path / "a.jsonl", "-o", tmp_path / "model", *options)
    assert f"entities in {sentences} held-out sentences" in outcome.err
    assert "--dev" not in outcome.err
    assert spanlore.load(tmp_path / "model")._model.calibration == {"entities": (1, 0)}
