import json
import shutil

import numpy as np
import pytest
from support import FAMILIES, SMALL, assert_same_results, marked, named

import spanlore
from spanlore import Document, Span
from spanlore.methods.candidates import Found, compatible, overlap_in
from spanlore.methods.catalogue import KINDS
from spanlore.methods.span.decoding import Findings
from spanlore.methods.span.settings import SpanInventory, SpanSettings
from spanlore.model.folder import read_manifest
from spanlore.text.layout import Layout


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_learns_and_survives_a_save(train, encoder_of, family, tmp_path):
    model = train(encoder=encoder_of(family), output=tmp_path / "model")
    assert model.evaluate(SMALL)["entities"]["f1"] > 0.95
    assert_same_results(
        list(spanlore.load(tmp_path / "model").extract_many(SMALL)), [model.extract(d) for d in SMALL]
    )


def test_a_preset_says_when_its_encoder_is_not_used(model):
    def said(**options):
        return "\n".join(map(str, spanlore.train(SMALL, start_from=model, epochs=1, **options).notices))

    assert "which --from brings, and not roberta-large" in said(preset="accurate")
    assert "--from brings" not in said()


def test_nested_data_gives_nested_entities(train):
    data = [
        marked(f"[[{place}|LOC] Credit Union|ORG] opened.") for place in ("Tarn Valley", "Ostby", "Lulea")
    ]
    assert train(data, epochs=60).extract(data[0].text).entities == data[0].entities


@pytest.mark.parametrize(
    ("gold", "kept"),
    [
        ([(0, 1), (1, 2)], [(0, 3)]),
        ([(0, 3), (0, 1), (2, 3)], [(0, 3), (0, 1)]),
        ([(0, 9), (1, 3), (2, 4)], [(0, 3), (0, 1), (2, 5)]),
    ],
)
def test_entities_overlap_only_as_the_training_data_does(gold, kept):
    guesses = {(0, 3): 0.9, (0, 1): 0.8, (2, 5): 0.7, (1, 3): 0.45}
    found = [Found(Span(*span), "X", score, score) for span, score in guesses.items()]
    assert [item.words for item in compatible(found, overlap_in(Span(*span) for span in gold))] == kept


@pytest.mark.parametrize(
    ("facts", "chosen", "found"),
    [
        ({"entities_seen": 20}, {}, ["Ada", "Ben", "Cai"]),
        ({"entities_seen": 500}, {}, ["Ada", "Ben"]),
        ({"entities_seen": 5000, "by_words": True}, {}, ["Ada", "Ben"]),
        ({"entities_seen": 5000}, {}, ["Ada"]),
        ({"entities_seen": 20, "overlap": "nested"}, {}, ["Ada"]),
        ({"entities_seen": 20, "coreference": True}, {}, ["Ada"]),
        ({"entities_seen": 20}, {"sampler": "hard"}, ["Ada"]),
        ({"entities_seen": 20}, {"threshold": 0.1}, ["Ada", "Ben"]),
        ({}, {}, ["Ada"]),  # a folder that does not hold the count
    ],
)
def test_few_examples_lower_the_threshold(facts, chosen, found):
    inventory = SpanInventory(
        **{"labels": ["PER"], "max_width": 6, "overlap": "flat", "lone_sentences": True} | facts
    )
    findings = Findings(Layout.of(Document("Ada Ben Cai Dov")), SpanSettings(**chosen), inventory)
    likely = np.array([0.5, 0.2, 0.04, 0.02])
    findings.add_spans(None, np.array([(n, n + 1) for n in range(4)]), np.log([1 - likely, likely]).T, None)
    assert [entity.text for entity in findings.document().entities] == found


def test_the_entities_of_a_source_model_count_as_seen(train, tmp_path):
    count = sum(len(document.entities) for document in SMALL)
    train(epochs=1, output=tmp_path / "base")
    spanlore.train(SMALL, start_from=tmp_path / "base", epochs=1, output=tmp_path / "model")
    seen = [read_manifest(tmp_path / name).inventory["entities_seen"] for name in ("base", "model")]
    assert seen == [count, 2 * count]


def test_gold_that_cannot_be_learnt_is_reported_and_still_counts(train):
    data = [
        marked("[Ada Roe Ben|ORG] met [Ines|PER]."),
        marked("[Ost|LOC]by. [Upper\n\nTarn|LOC] [[Ben|A]|B]"),
    ]
    model = train(data, max_width=2, epochs=1)
    assert {n.kind: n.count for n in model.notices} == {
        "too-wide": 1,
        "misaligned": 1,
        "crosses": 1,
        "second-label": 1,
    }
    assert model.evaluate(data)["entities"]["gold"] == 6


def test_an_entity_may_cross_a_guessed_sentence_end(train):
    data = [marked("They saw [Panic! The Band|BAND] play."), marked("They saw rain. The shop closed.")]
    assert named(train(data, epochs=60).extract(data[0].text)) == [("Panic! The Band", "BAND")]


@pytest.mark.parametrize("family", ["bert", "roberta"])
def test_an_unreadable_script_is_named_with_an_encoder_that_reads_it(train, encoder_of, family):
    (notice,) = train([marked("[林美玲|PER]在杭州工作。")], encoder=encoder_of(family), epochs=1).notices
    assert "cannot read the script of 100%" in notice.message
    assert "--encoder xlm-roberta-base" in notice.message


def test_with_no_encoder_named_an_unreadable_script_gets_the_multilingual_one(train, encoder_of, monkeypatch):
    tiny = KINDS["span"]._replace(
        encoder=str(encoder_of("bert")), multilingual_encoder=str(encoder_of("xlm-roberta"))
    )
    monkeypatch.setitem(KINDS, "span", tiny)
    for text, family in (("[Иван|PER] уехал.", "xlm-roberta"), ("[Ivan|PER] left.", "bert")):
        assert (
            train([marked(text)], encoder=None, epochs=1)._model.method.encoder.model.config.model_type
            == family
        )


def test_an_encoder_without_letter_case_is_told_of_capitals(train, encoder, tmp_path):
    uncased = shutil.copytree(encoder, tmp_path / "uncased")
    stored = json.loads((uncased / "tokenizer.json").read_text())
    stored["normalizer"]["lowercase"] = True
    (uncased / "tokenizer.json").write_text(json.dumps(stored))
    data = [marked("They saw the [Plant|ORG] there."), marked("They saw the plant there.")] * 4
    told, untold = (
        train(data, encoder=uncased, caseless_share=0, mark_capitals=own) for own in (True, False)
    )
    assert untold.evaluate(data)["entities"]["f1"] < 0.7
    told.save(tmp_path / "model")
    for model in (spanlore.load(tmp_path / "model"), spanlore.export(told, tmp_path / "fast")):
        assert list(model.extract_many(own.text for own in data)) == data
