import json
import shutil

import pytest
from support import PEOPLE, QUICK, SMALL, assert_same_results, marked, named

import spanlore
from spanlore import SpanloreError

TEXTS = [document.text for document in SMALL]
TRUCKS = [marked(f"[{who}|PER] drove the [truck|TOOL].") for who in PEOPLE]


@pytest.fixture(scope="module")
def taught(model):
    return spanlore.teach(model, TRUCKS[:4], progress=False)


def test_a_new_label_reaches_other_sentences_and_old_ones_stay(taught):
    assert ("truck", "TOOL") in named(taught.extract(TRUCKS[4].text))
    assert taught.evaluate(SMALL)["entities"]["f1"] == 1


def test_the_old_model_and_the_encoder_are_untouched(model):
    before, weights = list(model.extract_many(TEXTS)), model._model.method.encoder.fingerprint()
    new = spanlore.teach(model, [marked("Ben moved to [Lulea|PER].")], progress=False)
    assert new._model.method.encoder.fingerprint() == weights
    assert_same_results(list(model.extract_many(TEXTS)), before, tolerance=0)


@pytest.mark.parametrize("epochs", [0, 3])
def test_many_corrections_move_the_upper_layers_of_a_copy(train, epochs):
    old = train(teaching_epochs=epochs)
    before, weights = list(old.extract_many(TEXTS)), old._model.method.encoder.fingerprint()
    pairs = [(who, day) for who in PEOPLE for day in range(9)]
    corrections = [marked(f"[{who}|PER] saw the [depot|LOC] on day {day}.") for who, day in pairs]
    new = spanlore.teach(old, corrections, progress=False)
    assert (new._model.method.encoder.fingerprint() != weights) == bool(epochs)
    assert ("depot", "LOC") in named(new.extract("Ben saw the depot on day 9."))
    assert new.evaluate(SMALL)["entities"]["f1"] == 1
    assert_same_results(list(old.extract_many(TEXTS)), before, tolerance=0)


def test_a_taught_sentence_comes_out_as_corrected_after_saving(cli, model_folder, tmp_path):
    spanlore.write([marked("Ben moved to [Lulea|PER].")], tmp_path / "a.jsonl")
    assert cli("teach", model_folder, tmp_path / "a.jsonl", "-o", tmp_path / "new").code == 0
    found = spanlore.load(tmp_path / "new").extract("Nothing happened. Ben  moved to Lulea.")
    assert named(found) == [("Lulea", "PER")]


def test_only_a_span_model_is_taught(train):
    with pytest.raises(SpanloreError, match="teach refits a span model"):
        spanlore.teach(train(method="tagger", epochs=1), TRUCKS)


def test_keep_labels_does_not_forget(train, model):
    """Field case forgetting."""
    tools = [marked(f"{who} drove the [truck|TOOL].") for who in PEOPLE]
    new = train(tools, start_from=model, encoder=None, keep_labels=True)
    assert new.labels == ("LOC", "PER", "TOOL")
    assert new.evaluate(SMALL)["entities"]["f1"] == 1
    assert ("truck", "TOOL") in named(new.extract(tools[0].text))


def test_folds_give_an_interval_and_calibrated_scores(cli, encoder, file, tmp_path):
    spanlore.write(SMALL * 2, tmp_path / "a.jsonl")
    config = file("a.toml", "".join(f"{name} = {json.dumps(value)}\n" for name, value in QUICK.items()))
    options = ("--encoder", encoder, "--config", config, "--epochs", 13, "--folds", 2)
    assert cli("train", tmp_path / "a.jsonl", "-o", tmp_path / "model", *options).code == 0
    model = spanlore.load(tmp_path / "model")
    scores = model.measurements["cross_validation"]["entities"]
    low, high = scores["labels"]["PER"]["interval"]
    assert (scores["gold"], model.calibrated) == (96, True)
    assert low <= scores["labels"]["PER"]["f1"] <= high


def test_suggest_gives_new_varied_sentences_with_annotations(cli, model_folder, file, tmp_path):
    pool = "Ben moved to Lulea. Nothing was found. Halvex moved to Tessaro. Halvex moved to Tessaro."
    outcome = cli("suggest", model_folder, file("a.txt", pool), "-o", tmp_path / "next.jsonl")
    chosen = spanlore.read(tmp_path / "next.jsonl")
    assert outcome.code == 0
    assert sorted(d.text for d in chosen) == ["Halvex moved to Tessaro.", "Nothing was found."]
    assert all(d.entities is not None for d in chosen)


def test_suggest_prefers_names_that_it_has_not_met(train):
    model = train(caseless_share=0)
    pool = ["Ben moved to Bergen.", "Ines Roe moved to Upper Bergen."]
    assert [d.text for d in spanlore.suggest(model, pool, 1)] == pool[1:]


def test_corrections_with_only_a_new_label_say_nothing_of_the_old_ones(model):
    first, second = (marked(f"{who} moved to Lulea by [truck|TOOL].") for who in ("Ben", "Ines"))
    once = spanlore.teach(model, [first, marked("Ben moved to [Ostby|PER].")], progress=False)
    twice = spanlore.teach(once, [second], progress=False)
    assert (once.notices.count("new-labels-alone"), twice.notices.count("new-labels-alone")) == (1, 1)
    for document in twice.extract_many([first.text, second.text]):
        assert [label for _, label in named(document)] == ["PER", "LOC", "TOOL"]


def test_annotated_says_that_the_old_labels_were_looked_for(model):
    correction = marked("Ben drove the [truck|TOOL].", annotated_labels=["PER", "LOC", "TOOL"])
    new = spanlore.teach(model, [correction], progress=False)
    assert (named(new.extract(correction.text)), len(new.notices)) == ([("truck", "TOOL")], 0)


def test_teaching_a_text_again_for_another_label_keeps_what_was_known_of_it(taught):
    new = spanlore.teach(taught, [marked("Ben [drove|ACT] the truck.")], progress=False)
    (stored,) = [own for own in new._model.provenance.examples if own.text == "Ben drove the truck."]
    assert named(stored) == [("Ben", "PER"), ("drove", "ACT"), ("truck", "TOOL")]
    assert stored.annotated_labels is None or set(stored.annotated_labels) == set(new.labels)
    assert new._model.provenance.examples[0].annotated_labels == ("LOC", "PER")


def ruined(by):
    def refit(method, *_):
        method.heads.spans.classify[-1].bias.data[0] += by  # every span leans to "none"

    return refit


def test_a_model_that_lost_what_it_knew_is_not_saved(cli, model_folder, tmp_path, monkeypatch):
    monkeypatch.setattr("spanlore.training.teaching.refit_heads", ruined(1000))
    spanlore.write(TRUCKS[:1], tmp_path / "a.jsonl")
    outcome = cli("teach", model_folder, tmp_path / "a.jsonl", "-o", tmp_path / "new")
    assert (outcome.code, (tmp_path / "new").exists()) == (2, False)
    assert "earlier examples would fall from 100.0 to 0.0" in outcome.err
    assert cli("teach", model_folder, tmp_path / "a.jsonl", "-o", tmp_path / "new", "--max-loss", 1).code == 0


def test_a_small_loss_is_mended_by_keeping_part_of_the_change(model, monkeypatch):
    monkeypatch.setattr("spanlore.training.teaching.refit_heads", ruined(20))
    new = spanlore.teach(model, [marked("Ben left [Lulea|LOC].")], dev=SMALL, progress=False)
    assert new.notices.count("held-back") == 1
    assert new.evaluate(SMALL)["entities"]["f1"] == 1


def test_a_model_without_its_examples_is_not_taught_unchecked(model_folder, tmp_path):
    (shutil.copytree(model_folder, tmp_path / "bare") / "examples.jsonl").unlink()
    with pytest.raises(SpanloreError, match="holds no training examples"):
        spanlore.teach(tmp_path / "bare", TRUCKS, progress=False)
