"""Predictions, teaching, training and the facts, through the workbench's routes."""

import csv
import io
import json
import shutil
import threading
from itertools import pairwise, product

import pytest
from reviewing import Reviewer, with_records, write_version_1
from support import PEOPLE, PLACES, QUICK, SMALL, linked, marked, named

import spanlore
from spanlore import Document
from spanlore.apps.server import Project, models, preannotation, training
from spanlore.formats.jsonl import to_record
from spanlore.model.extractor import model_of

TEXT = "Ben moved to Lulea."
ACT = [{"start": 4, "end": 9, "label": "ACT"}]


@pytest.fixture
def start(tmp_path, encoder):
    def start(model, epochs=20):
        settings = QUICK | {"epochs": epochs} | ({} if model else {"encoder": str(encoder)})
        (config := tmp_path / "quick.toml").write_text(
            "".join(f"{k} = {json.dumps(v)}\n" for k, v in settings.items())
        )
        return Reviewer(Project(model, {}, tmp_path / "reviews.sqlite", config))

    return start


@pytest.fixture
def ana(start, model_folder):
    return start(model_folder)


def extracted(reviewer, text=TEXT):
    return named(reviewer.project.models.in_use.extract(text))


def labels_in(sentences):
    return [[entity["label"] for entity in sentence["entities"]] for sentence in sentences]


def taught_an_act(ana):
    ana.add(Document(TEXT))
    ana.ask("PUT", "/labels", {"kind": "entities", "name": "ACT"})
    ana.check(entities=ACT)
    ana.ask("POST", "/teach")
    assert not ana.finished()["failed"]
    assert extracted(ana) == [("moved", "ACT")]


def test_the_model_predicts_but_replaces_given_annotations_only_when_asked(ana):
    ana.add(Document(TEXT), marked("Ines [moved|ACT] to Ostby."))
    assert labels_in([*ana.sentences(1), *ana.sentences(2)]) == [["PER", "LOC"], ["ACT"]]
    ana.ask("POST", "/replace-drafts", sure=True)
    assert labels_in(ana.sentences(2)) == [["PER", "ACT", "LOC"]]
    assert ana.gold() == []


def test_a_term_list_gives_a_label_that_the_model_lacks(ana):
    ana.add(Document(TEXT))
    ana.upload("terms", "verbs.txt", "moved\nLulea", label="ACT")
    assert labels_in(ana.sentences()) == [["PER", "ACT", "LOC"]]


def test_a_long_document_is_read_in_chunks(ana, monkeypatch):
    monkeypatch.setattr(preannotation, "CHUNK", 4)
    ana.add(Document(" ".join([TEXT] * 9)))
    near = ana.ask("GET", "/documents/1", position=5)["document"]["sentences"]
    assert [bool(labels) for labels in labels_in(near)] == [4 <= at < 8 for at in range(9)]
    ends = [
        entity["end"] - sentence["start"] for sentence in ana.sentences() for entity in sentence["entities"]
    ]
    assert ends == [3, 18] * 9


def test_a_base_is_asked_for_the_pages_labels_and_taught(start, encoder, tmp_path):
    spanlore.pretrain(SMALL, encoder=encoder, epochs=30, output=tmp_path / "base", progress=False, **QUICK)
    ana = start(tmp_path / "base")
    ana.add(Document(TEXT))
    assert (labels_in(ana.sentences()), ana.ask("GET", "/overview")["overview"]["labels"]) == ([[]], [])
    ana.ask("PUT", "/labels", {"kind": "entities", "name": "PER"})
    assert "PER" in labels_in(ana.sentences())[0]
    taught_an_act(ana)


def test_a_renamed_label_is_predicted_under_its_new_name_and_taught_under_its_old(ana):
    ana.add(Document(TEXT))
    ana.ask("PATCH", "/labels", {"kind": "entities", "name": "PER", "new": "person"})
    assert labels_in(ana.sentences()) == [["person", "LOC"]]
    ana.check()
    ana.ask("POST", "/teach")
    assert (ana.finished()["failed"], extracted(ana)) == (False, [("Ben", "PER"), ("Lulea", "LOC")])


def test_a_relation_of_a_lone_mention_is_taught(ana):
    ana.add(
        linked("[Ines|PER] stayed. She likes [Bergen|LOC].", [("She", "likes", "Bergen")], [["Ines", "She"]])
    )
    ana.check(positions=[1])
    ana.ask("POST", "/teach")
    assert not ana.finished()["failed"]
    assert model_of(ana.project.models.in_use).inventory.relation_labels == ["likes"]


def test_the_service_answers_while_it_is_taught(ana, monkeypatch):
    meanwhile, teach = [], spanlore.teach

    def asking_first(*arguments, **options):
        meanwhile.append(
            ana.client.post("http://127.0.0.1/extract", json={"texts": [TEXT]}).json()["documents"][0]
        )
        return teach(*arguments, **options)

    monkeypatch.setattr(spanlore, "teach", asking_first)
    taught_an_act(ana)
    assert labels_in(meanwhile) == [["PER", "LOC"]]


def test_an_undo_takes_the_lesson_back_for_good(ana, start, model_folder):
    taught_an_act(ana)
    assert extracted(start(model_folder)) == [("moved", "ACT")]
    assert "put aside" in ana.ask("POST", "/steps/undo")["model_message"]
    ana.finished()
    assert extracted(ana) == extracted(start(model_folder)) == [("Ben", "PER"), ("Lulea", "LOC")]


def test_what_is_undone_during_teaching_is_not_taught(ana, monkeypatch):
    began, undone, teach = threading.Event(), threading.Event(), spanlore.teach
    monkeypatch.setattr(spanlore, "teach", lambda *a, **k: (began.set(), undone.wait(60)) and teach(*a, **k))
    ana.add(Document(TEXT))
    ana.check(entities=ACT)
    ana.ask("POST", "/teach")
    began.wait(60)
    ana.ask("POST", "/steps/undo")
    undone.set()
    assert "nothing to teach" in ana.finished()["message"]
    assert ana.project.models.number is None


def test_going_back_to_an_earlier_model_and_keeping_only_the_latest(ana, monkeypatch):
    monkeypatch.setattr(models, "KEPT", 1)
    taught_an_act(ana)
    (notes := ana.project.models.path(1) / "NOTES.txt").write_text("Mine.")
    taught_an_act(ana)
    assert list(notes.parent.iterdir()) == [notes]
    assert [entry["kept"] for entry in ana.ask("GET", "/models")["entries"]] == [False, True]
    ana.ask("PUT", "/models", {"number": None})
    assert extracted(ana) == [("Ben", "PER"), ("Lulea", "LOC")]
    assert ana.client.put("/models", json={"number": 1}).status_code == 400


def test_a_refusal_to_teach_is_shown_and_the_old_model_stays(start, model_folder, tmp_path):
    (shutil.copytree(model_folder, tmp_path / "bare") / "examples.jsonl").unlink()
    ana = start(tmp_path / "bare")
    ana.add(Document(TEXT))
    ana.check(entities=ACT)
    ana.ask("POST", "/teach")
    task = ana.finished()
    assert (task["failed"], "could erase its labels" in task["message"]) == (True, True)
    assert (ana.ask("GET", "/models")["entries"], extracted(ana)) == ([], [("Ben", "PER"), ("Lulea", "LOC")])


def test_a_model_that_the_page_of_version_1_taught_is_used(ana, start, model_folder, tmp_path):
    version = ana.project.models.version
    taught_an_act(ana)
    shutil.move(ana.project.models.path(1), tmp_path / f"reviews-{version}.model")
    (tmp_path / "reviews.sqlite").unlink()
    write_version_1(tmp_path / "reviews.sqlite", [])
    assert extracted(start(model_folder)) == [("moved", "ACT")]


def test_from_no_model_to_a_trained_one_and_its_facts(start):
    ana = start(None)
    ana.add(*SMALL, Document("Ben moved to Bergen.", "new"))
    for number in range(1, len(SMALL) + 1):
        ana.check(number)
    ana.ask("POST", "/train", {})
    assert "F1 of entities on 5 held-out sentences" in ana.finished()["message"]
    assert len(model_of(ana.project.models.in_use).provenance.examples) == len(SMALL) - 5
    ana.ask("POST", "/read")
    assert (ana.finished()["failed"], ana.ask("GET", "/models")["unread"]) == (False, 0)
    rows = csv.DictReader(io.StringIO(ana.client.get("/facts.csv").content.decode("utf-8-sig")))
    assert {row["name"]: row["documents"] for row in rows}["Bergen"] == "4"
    ana.ask("POST", "/teach")
    ana.finished()
    entries = ana.ask("GET", "/models")["entries"]
    assert [(entry["kind"], entry["checked"], entry["f1"] > 0.8) for entry in entries] == [
        ("trained", 25, True),
        ("taught", 25, True),
    ]


def move(who, where):
    return with_records(f"{who} moved to {where}.", ("move", "moved", ("who", who), ("where", where)))


def test_from_checked_records_to_proposed_ones_and_their_table(start, monkeypatch):
    monkeypatch.setattr(preannotation, "CHUNK", 1)
    ana, moves = start(None, epochs=30), [move(*pair) for pair in product(PEOPLE, PLACES[:3])]
    ana.add(*moves, Document(f"{moves[0].text} {TEXT}", "new"))
    for number in range(1, len(moves) + 1):
        ana.check(number)
    ana.ask("POST", "/train", {})
    assert "F1 of records on" in ana.finished()["message"]
    (served,) = ana.ask("POST", "http://127.0.0.1/extract", {"texts": [TEXT]})["documents"]
    assert [field["text"] for field in served["records"][0]["fields"]] == ["Ben", "Lulea"]

    ana.ask("PATCH", "/labels", {"kind": "roles of move", "name": "where", "new": "town"})
    ana.ask("PATCH", "/labels", {"kind": "records", "name": "move", "new": "removal"})
    (proposed,) = ana.sentences(len(moves) + 1)[1]["records"]
    assert (proposed["label"], [field["role"] for field in proposed["fields"]]) == (
        "removal",
        ["who", "town"],
    )
    rows = list(csv.DictReader(io.StringIO(ana.client.get("/facts.csv").content.decode("utf-8-sig"))))
    assert [(row["who"], row["town"], row["checked"]) for row in (rows[0], rows[-1])] == [
        (PEOPLE[0], PLACES[0], "True"),
        ("Ben", "Lulea", "False"),
    ]
    ana.ask("POST", "/teach")
    assert not ana.finished()["failed"]
    assert model_of(ana.project.models.in_use).inventory.record_roles == {"move": ["where", "who"]}


def test_a_model_of_entities_is_taught_its_first_records(ana):
    moves = [move(who, "Lulea") for who in PEOPLE[:4]]
    ana.add(*(Document(each.text) for each in moves))
    ana.ask("PUT", "/labels", {"kind": "records", "name": "move"})
    for role in ("who", "where"):
        ana.ask("PUT", "/labels", {"kind": "roles of move", "name": role})
    for number, each in enumerate(moves, start=1):
        ana.check(number, records=to_record(each)["records"])
    ana.ask("POST", "/teach")
    assert not (task := ana.finished())["failed"], task["message"]
    assert ana.project.models.in_use.extract(moves[0].text).records == moves[0].records
    assert extracted(ana) == [("Ben", "PER"), ("Lulea", "LOC")]


@pytest.mark.parametrize("count", [20, 500])
def test_the_text_that_scores_a_trained_model_chose_nothing(start, model_folder, monkeypatch, count):
    given, scored = {}, []

    def run_training(arguments, *_):
        for flag, path in pairwise(arguments):
            if str(path).endswith(".jsonl"):
                given[flag if flag in ("--dev", "--drafts") else "train"] = {
                    d.id for d in spanlore.read(path)
                }
        return shutil.copytree(model_folder, arguments[1])

    monkeypatch.setattr(training, "_run_training", run_training)
    monkeypatch.setattr(training, "_f1", lambda _, gold: scored.extend(d.id for d in gold))
    ana = start(None)
    ana.add(*(marked(f"[Ada|PER] has {n}.", id=n) for n in range(1, count + 11)))
    with ana.project.reviews.writing() as db:
        db.execute("UPDATE sentences SET state = 'checked' WHERE document <= ?", (count,))
    ana.ask("POST", "/train", {"drafts": True})
    assert not ana.finished()["failed"]
    sizes = {20: {"train": 16, "--drafts": 8}, 500: {"train": 350, "--dev": 50, "--drafts": 8}}
    assert {part: len(ids) for part, ids in given.items()} == sizes[count]
    assert len(set(scored).union(*given.values())) == count + 8


def test_training_on_drafts_alone_can_be_stopped(start, tmp_path):
    ana = start(None, epochs=9000)
    ana.add(*SMALL)
    ana.ask("POST", "/train", {})
    assert "too little" in ana.finished()["message"]
    ana.ask("POST", "/train", {"drafts": True})
    task = ana.project.tasks.latest
    while task.share is None and task.thread.is_alive():
        task.thread.join(0.1)
    ana.ask("POST", "/stop")
    assert ana.finished()["message"] == "Training was stopped."
    assert {path.name for path in tmp_path.iterdir()} == {"quick.toml", "reviews.sqlite"}
