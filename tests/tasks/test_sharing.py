"""What is made to be handed on holds no private text, and gives the results of its model."""

import json
import random
import shutil
from dataclasses import replace

import pytest
from support import PEOPLE, PLACES, SMALL, assert_same_results, marked, named

import spanlore
from spanlore import SpanloreError
from spanlore.stages.corrections import Corrections
from spanlore.stages.taught_text import masked

TEXTS = ["Ben moved to Lulea.", "In Ostby, they hired Tove Lind.", "Nothing happened. Zorvane  has gout."]
CORRECTION = marked("[Zorvane|PER] has gout.", id="patient-7", extra={"ssn": "078-05-1120"})


def content(folder):
    return b"\0".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())


def assert_alike(exported, model):
    found, expected = (list(side.extract_many(TEXTS)) for side in (exported, model))
    assert_same_results(found, expected)
    assert [(e.links, e.evidence) for d in found for e in d.entities] == [
        (e.links, e.evidence) for d in expected for e in d.entities
    ]


@pytest.fixture
def places(file, tmp_path):
    kb = spanlore.KnowledgeBase(tmp_path / "home" / "annroe" / "places.kb")
    kb.add(file("places.csv", "id,name\n1,Ostby\n2,Lulea\n3,moved\n"), terms=True, label="LOC")
    return kb


@pytest.mark.parametrize("trainable", [False, True])
@pytest.mark.parametrize("seed", [0, 1])
def test_no_sentence_name_column_or_path_is_in_the_bytes_of_an_export(
    train, encoder, places, tmp_path, seed, trainable
):
    rng = random.Random(seed)
    names = ["".join(rng.choices("aeioukrstz", k=9)).title() for _ in range(8)]
    data = [
        marked(f"[{name}|PER] moved to [{rng.choice(PLACES)}|LOC].", extra={"ssn": "078-05-1120"})
        for name in names
    ]
    places.add(titled_notes(tmp_path))
    model = train([*SMALL, *data], kb=places, sentence_encoder=encoder, unsure_below=1.1, epochs=15)
    taught = spanlore.teach(model, [CORRECTION], progress=False)
    spanlore.export(taught, tmp_path / "out", **{"trainable": True} if trainable else {})
    private = [
        *(d.text for d in (*SMALL, *data)),
        *names,
        "Zorvane",
        "has gout",
        "078-05",
        "patient-7",
        "annroe",
    ]
    stored = content(tmp_path / "out")
    assert [text for text in (*private, tmp_path.name, str(encoder.parent)) if text.encode() in stored] == []
    exported = spanlore.load(tmp_path / "out")
    assert_alike(exported, taught)
    assert named(exported.extract(TEXTS[2])) == [("Zorvane", "PER")]


def titled_notes(folder):
    notes = [spanlore.Document(f"{who} is a driver.", extra={"title": who}) for who in PEOPLE]
    spanlore.write(notes, folder / "notes.jsonl")
    return folder / "notes.jsonl"


def test_a_model_keeps_text_and_labels_alone_and_no_path(train, places, tmp_path):
    train([*SMALL, CORRECTION], kb=places, epochs=1, output=tmp_path / "model")
    stored = content(tmp_path / "model")
    assert [text in stored for text in (b"has gout", b"078-05", b"patient-7", b"annroe")] == [
        True,
        False,
        False,
        False,
    ]


def test_a_term_list_given_later_counts_the_same_without_the_examples(model, model_folder, places, tmp_path):
    spanlore.export(model, tmp_path / "fast")
    (shutil.copytree(model_folder, tmp_path / "bare") / "examples.jsonl").unlink()
    for folder in ("fast", "bare"):
        assert_alike(spanlore.load(tmp_path / folder, kb=places), spanlore.load(model_folder, kb=places))


def test_documents_given_later_count_the_same_without_the_examples(model, model_folder, kb, tmp_path):
    spanlore.export(model, tmp_path / "fast")
    assert_alike(spanlore.load(tmp_path / "fast", kb=kb), spanlore.load(model_folder, kb=kb))


def test_a_trainable_export_is_a_base_to_start_from(cli, train, model_folder, tmp_path):
    assert cli("export", model_folder, "-o", tmp_path / "base", "--trainable").code == 0
    unmoved = {"epochs": 1, "learning_rate": 1e-9, "head_learning_rate": 1e-9}
    assert train(start_from=tmp_path / "base", encoder=None, **unmoved).evaluate(SMALL)["entities"]["f1"] == 1


def test_the_examples_go_along_if_asked(cli, model_folder, tmp_path):
    assert cli("export", model_folder, "-o", tmp_path / "out", "--examples").code == 0
    assert len(spanlore.read(tmp_path / "out" / "examples.jsonl")) == len(SMALL)


@pytest.mark.parametrize("settings", [{}, {"examples_as_knowledge": True}])
def test_a_tagger_quotes_no_training_sentence(train, kb, tmp_path, settings):
    model = train(method="tagger", kb=kb, unsure_below=1.1, epochs=12, **settings)
    found = model.extract("Ines saw Upper Tarn, and Omar Selby moved to Lulea.")
    quoted = json.dumps([evidence.text for entity in found.entities for evidence in entity.evidence])
    assert quoted != "[]"
    assert not any(document.text[:-1] in quoted for document in SMALL)
    if settings:
        with pytest.raises(SpanloreError, match="reads its training sentences"):
            spanlore.export(model, tmp_path / "fast")


def test_a_masked_correction_keeps_its_relations_and_links():
    taught = marked("[Ada Roe|PER] runs [Orvo|ORG].", relations=[spanlore.Relation((0, 7), (13, 17), "runs")])
    taught = replace(taught, entities=[replace(e, links=(spanlore.Link("7"),)) for e in taught.entities])
    found = Corrections([masked(taught)], False)(spanlore.Document(taught.text))
    assert masked(taught).text == "xxx xxx xxxx xxxxx"
    assert (found, found.entities[0].links) == (taught, taught.entities[0].links)
