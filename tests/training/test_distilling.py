import shutil
from dataclasses import replace

import pytest
from support import PEOPLE, PLACES, QUICK, SMALL, linked, marked, named

import spanlore
from spanlore import Document, Field, Record, SpanloreError


@pytest.fixture(scope="module")
def notes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notes")
    forms = ("Then {} moved to {}.", "Last year {} moved to {}.", "In {1}, they hired {0} again.")
    texts = [form.format(who, where) for form in forms for who in PEOPLE for where in PLACES]
    spanlore.write(map(Document, texts), folder / "notes.jsonl")
    spanlore.KnowledgeBase(folder / "notes.kb").add(folder / "notes.jsonl")
    return folder / "notes.kb"


def weights_in(extractor):
    return sum(weight.numel() for weight in extractor._model.method.encoder.parameters())


@pytest.mark.parametrize("method", ["span", "tagger"])
def test_a_student_learns_what_its_teacher_finds(train, notes, method, tmp_path):
    options = {"epochs": 20, "progress": False} | QUICK
    teacher = train(method=method)
    spanlore.distill(teacher, notes, output=tmp_path / "student", **options)
    student = spanlore.load(tmp_path / "student")
    report = student.measurements["distillation"]
    assert weights_in(student) < weights_in(teacher)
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
    assert "times the speed, for a change in F1 of: entities" in outcome.err


def test_a_student_is_no_deeper_than_its_teacher(model, notes):
    with pytest.raises(SpanloreError, match="from 1 to the encoder's 2"):
        spanlore.distill(model, notes, layers=3)


def test_a_base_distilled_once_starts_later_students(encoder, model, notes, tmp_path):
    options = QUICK | {"progress": False}
    base = spanlore.pretrain(SMALL, encoder=encoder, epochs=30, **options)
    spanlore.distill(base, notes, output=tmp_path / "small", epochs=20, **options)
    unmoved = options | {"epochs": 1, "learning_rate": 1e-9, "head_learning_rate": 1e-9, "seed": 1}
    assert spanlore.load(tmp_path / "small")._model.inventory.worded
    starts = {"encoder": encoder}, {"start_from": tmp_path / "small"}
    students = [spanlore.distill(model, notes, **start, **unmoved) for start in starts]
    fresh, started = (own.evaluate(SMALL)["entities"]["f1"] for own in students)
    assert fresh < 0.5 < 0.9 < started
    with pytest.raises(SpanloreError, match="its own encoder"):
        spanlore.distill(model, notes, start_from=base, encoder=encoder)


def test_a_student_uses_the_term_list(model, notes, file, tmp_path):
    kb = spanlore.KnowledgeBase(shutil.copy(notes, tmp_path / "terms.kb"))
    kb.add(file("places.csv", "\n".join(["name,label", *(f"{place},LOC" for place in PLACES)])), terms=True)
    options = QUICK | {"epochs": 5, "progress": False}
    spanlore.distill(model, kb, output=tmp_path / "student", **options)
    listed, unlisted = (
        spanlore.load(tmp_path / "student", kb=own).extract("Ben moved to Lulea.").entities[1]
        for own in (None, False)
    )
    assert listed.score > unlisted.score
    assert listed.links[0].name == "Lulea"


def test_a_pruned_model_runs_in_int8_and_can_be_taught_and_exported(model, notes, tmp_path):
    spanlore.distill(model, notes, output=tmp_path / "small", epochs=10, precision="auto", progress=False)
    small = spanlore.load(tmp_path / "small")
    assert small.measurements["int8"]["passed"]
    exported = spanlore.export(small, tmp_path / "export")
    assert exported.extract(SMALL[0].text) == small.extract(SMALL[0].text)
    taught = spanlore.teach(small, [marked("[Ben|PER] drove the [truck|THING].")], progress=False)
    assert ("truck", "THING") in named(taught.extract("Ben drove the truck."))


def test_a_pruned_model_keeps_every_layer(train, notes):
    def moved(who, where):
        document = linked(
            f"[{who}|PER] moved to [{where}|LOC] and she stayed.", [(who, "in", where)], [(who, "she")]
        )
        person, place = document.entities
        fields = Field("who", *person.span), Field("to", *place.span)
        return replace(document, records=[Record("move", person.span, fields)])

    documents = [moved(who, where) for who in PEOPLE[:3] for where in PLACES[:2]]
    small = spanlore.distill(
        train(documents, epochs=60), notes, dev=documents, sentences=8, epochs=30, progress=False, **QUICK
    )
    f1 = small.measurements["distillation"]["student"]["f1"]
    assert len(f1) == 4
    assert min(f1.values()) > 0.8


def test_an_encoder_of_another_family_keeps_its_lowest_layers(train, encoder_of, notes):
    teacher = train(encoder=encoder_of("electra"), epochs=1)
    small = spanlore.distill(teacher, notes, epochs=1, progress=False)
    assert any("(electra) cannot be pruned" in str(notice) for notice in small.notices)
    assert small._model.method.encoder.depth == 1
