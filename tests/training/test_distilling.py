import shutil

import pytest
from support import PEOPLE, PLACES, QUICK, SMALL, linked, marked

import spanlore
from spanlore import Document, SpanloreError


@pytest.fixture(scope="module")
def notes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notes")
    forms = ("Then {} moved to {}.", "Last year {} moved to {}.", "In {1}, they hired {0} again.")
    texts = [form.format(who, where) for form in forms for who in PEOPLE for where in PLACES]
    spanlore.write(map(Document, texts), folder / "notes.jsonl")
    spanlore.KnowledgeBase(folder / "notes.kb").add(folder / "notes.jsonl")
    return folder / "notes.kb"


@pytest.mark.parametrize("method", ["span", "tagger"])
def test_a_student_learns_what_its_teacher_finds(train, notes, method, tmp_path):
    options = {"epochs": 20, "progress": False} | QUICK
    spanlore.distill(train(method=method), notes, output=tmp_path / "student", **options)
    student = spanlore.load(tmp_path / "student")
    report = student.measurements["distillation"]
    assert student._model.method.encoder.model.config.num_hidden_layers == 1
    assert report["against"] == "teacher"
    assert report["student"]["f1"]["entities"] > 0.7
    assert student.evaluate(SMALL)["entities"]["f1"] > 0.9


def test_the_command_reports_both_models(cli, model_folder, notes, tmp_path):
    spanlore.write(SMALL, tmp_path / "dev.jsonl")
    options = ("--kb", notes, "--dev", tmp_path / "dev.jsonl", "--epochs", 1)
    outcome = cli("distill", model_folder, "-o", tmp_path / "student", *options)
    assert outcome.code == 0
    assert "words a second" in outcome.err
    assert "100.0" in outcome.err


def test_a_student_is_no_deeper_than_its_teacher(model, notes):
    with pytest.raises(SpanloreError, match="from 1 to the encoder's 2"):
        spanlore.distill(model, notes, layers=3)


@pytest.fixture(scope="module")
def cascade(model, notes, tmp_path_factory):
    """Its student has learnt nothing, so that it shows who answered."""
    folder = tmp_path_factory.mktemp("cascade") / "model"
    options = QUICK | {"epochs": 1, "head_learning_rate": 1e-9, "seed": 1, "progress": False}
    spanlore.distill(model, notes, dev=SMALL, cascade=True, output=folder, **options)
    return folder


def test_a_cascade_runs_from_its_student_to_its_teacher(cascade, model):
    report = spanlore.load(cascade).measurements["distillation"]
    first, *_, last = report["curve"]
    assert (first["reread"], first["f1"]) == (0, report["student"]["f1"])
    assert first["f1"]["entities"] < last["f1"]["entities"] == 1
    for point in (first, last):
        scores = spanlore.load(cascade, reread_below=point["reread_below"]).evaluate(SMALL)
        assert scores["entities"]["f1"] == point["f1"]["entities"]


def test_a_cascade_rereads_sentences_in_their_places_and_exports(cascade, tmp_path):
    expected = marked(
        "[Ines|PER] moved to [Lulea|LOC].\n\nNothing happened. In [Bergen|LOC], they hired [Ada Roe|PER]."
    )
    spanlore.export(cascade, tmp_path / "fast")
    for folder in (cascade, tmp_path / "fast"):
        careful = spanlore.load(folder, reread_below=1)
        assert (
            careful.extract(expected.text)
            == list(careful.extract_many(["", "Ben", expected.text]))[2]
            == expected
        )
    assert not list((tmp_path / "fast").rglob("*.safetensors"))


def test_a_cascade_takes_the_relations_of_a_reread_sentence_from_its_teacher(train, notes):
    stories = [
        linked(f"[{who}|PER] moved to [{where}|LOC].", [(who, "in", where)])
        for who in PEOPLE
        for where in PLACES
    ]
    options = QUICK | {
        "epochs": 1,
        "head_learning_rate": 1e-9,
        "seed": 1,
        "reread_below": 1,
        "progress": False,
    }
    both = spanlore.distill(train(stories, epochs=12), notes, cascade=True, **options)
    assert both.measurements["distillation"]["student"]["f1"]["relations"] < 0.5
    assert both.evaluate(stories)["relations"]["f1"] == 1


def test_what_a_cascade_cannot_do_is_said(cascade, model_folder):
    with pytest.raises(SpanloreError, match="cannot be taught"):
        spanlore.teach(cascade, SMALL)
    with pytest.raises(SpanloreError, match="distill --cascade"):
        spanlore.load(model_folder, reread_below=0.5)


def test_a_base_distilled_once_starts_later_students(encoder, model, notes, tmp_path):
    options = QUICK | {"progress": False}
    base = spanlore.pretrain(SMALL, encoder=encoder, epochs=30, **options)
    spanlore.distill(base, notes, output=tmp_path / "small", epochs=20, **options)
    unmoved = options | {"epochs": 1, "learning_rate": 1e-9, "head_learning_rate": 1e-9, "seed": 1}
    students = [
        spanlore.distill(model, notes, start_from=own, **unmoved) for own in (None, tmp_path / "small")
    ]
    fresh, started = (own.evaluate(SMALL)["entities"]["f1"] for own in students)
    assert fresh < 0.5 < 0.9 < started
    with pytest.raises(SpanloreError, match="its own encoder"):
        spanlore.distill(model, notes, start_from=base, encoder=encoder)


@pytest.mark.parametrize("cascade", [False, True])
def test_a_student_uses_the_term_list(model, notes, file, tmp_path, cascade):
    kb = spanlore.KnowledgeBase(shutil.copy(notes, tmp_path / "terms.kb"))
    kb.add(file("places.csv", "\n".join(["name,label", *(f"{place},LOC" for place in PLACES)])), terms=True)
    options = QUICK | {"epochs": 5, "reread_below": 0, "progress": False}
    spanlore.distill(model, kb, cascade=cascade, output=tmp_path / "student", **options)
    listed, unlisted = (
        spanlore.load(tmp_path / "student", kb=own).extract("Ben moved to Lulea.").entities[1]
        for own in (None, False)
    )
    assert listed.score > unlisted.score
    assert listed.links[0].name == "Lulea"
