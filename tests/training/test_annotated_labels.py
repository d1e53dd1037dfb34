import json
from dataclasses import replace

import pytest
import torch
from support import SMALL, linked, marked

import spanlore
from spanlore import Notices
from spanlore.text.layout import Layout

PEOPLE_ONLY = marked("[Ben|PER] moved to Lulea.", annotated_labels=["PER"])


def loss(method, document):
    torch.manual_seed(0)
    return method(method.examples([Layout.of(document)], Notices(), False)).item()


@pytest.mark.parametrize("name", ["span", "tagger"])
def test_a_label_that_was_not_looked_for_is_no_negative(train, name):
    method = train(method=name)._model.method
    assert loss(method, PEOPLE_ONLY) < loss(method, replace(PEOPLE_ONLY, annotated_labels=None))


def test_a_template_may_say_it_of_any_other_span(train, encoder_of):
    method = train(SMALL[:2], method="template", encoder=encoder_of("bart"), epochs=1)._model.method
    examples = method.examples([Layout.of(PEOPLE_ONLY), Layout.of(SMALL[0])], Notices(), False)
    assert [example.none for example in examples] == [[0, 1], [0]]


def test_nor_are_its_relations_and_mentions(train):
    data = [linked("[Ben|PER] moved to [Lulea|LOC]. He left.", [("Ben", "to", "Lulea")], [["Ben", "He"]])]
    method = train(data, epochs=60)._model.method
    partial = linked("[Ben|PER] moved to Lulea. He left.", [], [["Ben", "He"]], annotated_labels=["PER"])
    assert (
        loss(method, partial)
        < 1.5 * loss(method, data[0])
        < loss(method, replace(partial, annotated_labels=None))
    )


def test_scores_leave_out_what_the_gold_did_not_look_for(model):
    scores = model.evaluate([PEOPLE_ONLY])
    assert (scores["entities"]["f1"], scores.notices.count("not-looked-for")) == (1, 1)
    assert model.extract(PEOPLE_ONLY).annotated_labels is None
    found = linked("[Ben|PER] moved to [Lulea|LOC].", [("Ben", "to", "Lulea")])
    assert spanlore.score([replace(PEOPLE_ONLY, relations=[])], [found])["relations"]["predicted"] == 0


@pytest.mark.parametrize(("suffix", "lost"), [(".jsonl", 0), (".parquet", 0), (".conll", 1)])
def test_a_format_keeps_them_or_says_that_it_cannot(tmp_path, suffix, lost):
    assert spanlore.write([PEOPLE_ONLY], tmp_path / f"a{suffix}").count("annotated-lost") == lost
    assert spanlore.read(tmp_path / f"a{suffix}")[0].annotated_labels == (None if lost else ("PER",))


def test_the_flag_speaks_for_a_whole_file(cli, model_folder, tmp_path):
    spanlore.write([PEOPLE_ONLY], tmp_path / "a.conll")
    outcome = cli("evaluate", model_folder, tmp_path / "a.conll", "--annotated", "PER", "--json")
    assert json.loads(outcome.out)["entities"]["f1"] == 1
    spanlore.write(SMALL, tmp_path / "b.jsonl")
    report = json.loads(cli("check", tmp_path / "b.jsonl", "--annotated", "PER", "--json").out)
    assert report["partly_annotated"] == len(SMALL)
    assert "not-annotated" in {finding["kind"] for finding in report["findings"]}
