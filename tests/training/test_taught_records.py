"""A model of records through what follows training."""

import json
from dataclasses import replace

import pytest
import spacy
from support import PEOPLE, PLACES, named

import spanlore
from spanlore import Document, Field, Record, Span, SpanloreError
from spanlore.training.annotated_records import roles_in, with_annotated_records


def event(text, label, anchor, **fields):
    def at(words):
        return Span(text.index(words), text.index(words) + len(words))

    filled = tuple(Field(role, *at(words)) for role, words in fields.items())
    return Document(text, records=[Record(label, at(anchor), filled)])


def move(who, where, ending="", **more):
    return event(f"{who} moved to {where}{ending}.", "move", "moved", who=who, where=where, **more)


def hire(who, where):
    return event(f"In {where}, they hired {who}.", "hire", "hired", person=who, site=where)


MOVES = [move(who, where) for who in PEOPLE for where in PLACES[:3]]
MOVES.append(Document("Nothing happened.", records=[]))
HIRES = [hire(who, where) for who in PEOPLE[:4] for where in PLACES[:2]]


@pytest.fixture(scope="module")
def mover(train, tmp_path_factory):
    folder = tmp_path_factory.mktemp("records") / "model"
    train(MOVES, output=folder)
    return folder


def stored(folder):
    return {document.text: document for document in spanlore.read(folder / "examples.jsonl")}


def test_a_new_kind_of_record_is_learnt_beside_the_old(mover):
    taught = spanlore.teach(mover, HIRES, progress=False)
    assert taught.notices.count("new-records-alone") == len(HIRES)
    unseen = [hire("Ines", "Lulea"), MOVES[4]]
    assert taught.evaluate(unseen)["records"]["rows"]["f1"] == 1
    assert taught.measurements["teaching"]["earlier examples"]["after"]["records"] == 1


def test_a_new_role_is_no_absence_in_the_old_examples(mover, tmp_path):
    dated = [move(who, "Ostby", " in 2021", when="2021") for who in PEOPLE[:4]]
    spanlore.teach(mover, dated, progress=False).save(tmp_path / "new")
    assert stored(tmp_path / "new")[MOVES[0].text].records[0].annotated_roles == ("where", "who")
    unseen = move("Ines", "Ostby", " in 2021", when="2021")
    assert spanlore.load(tmp_path / "new").extract(unseen.text).records == unseen.records


def test_a_model_that_lost_its_records_is_refused(mover, monkeypatch):
    def ruined(method, *_):
        method.heads.records.anchors.bias.data[0] += 1000  # every span leans to "none"

    monkeypatch.setattr("spanlore.training.teaching.refit_heads", ruined)
    with pytest.raises(SpanloreError, match="F1 of records on the earlier examples would fall from 100"):
        spanlore.teach(mover, [move("Ben", "Bergen")], progress=False)


def test_a_model_of_entities_is_taught_records(model):
    found = spanlore.teach(model, [*MOVES[:9], MOVES[-1]], progress=False).extract(MOVES[-2].text)
    assert (named(found), found.records) == ([("Ines", "PER"), ("Upper Tarn", "LOC")], MOVES[-2].records)


def test_keep_all_keeps_the_old_kind_and_plain_from_says_that_it_goes(mover, train, tmp_path):
    both = train(HIRES, start_from=mover, keep_all=True, encoder=None, output=tmp_path / "both")
    for document in (
        HIRES[0],
        MOVES[0],
    ):  # neither says that it lacks the other's kind, so a faint guess may stay
        assert both.extract(document.text, min_score=0.5).records == document.records
    examples = stored(tmp_path / "both")
    assert [examples[d.text].annotated_record_labels for d in (HIRES[0], MOVES[0])] == [("hire",), ("move",)]
    alone = train(HIRES, start_from=mover, encoder=None, epochs=1)
    assert any("leaves behind the labels move" in notice.message for notice in alone.notices)


def test_an_export_gives_a_correction_and_holds_none_of_its_text(mover, tmp_path):
    correction = move("Zorvane", "Quillby", " on 3 May 1987", when="3 May 1987")
    record = correction.records[0]
    dated = replace(
        record, fields=(*record.fields[:2], replace(record.fields[2], value={"date": "1987-05-03"}))
    )
    taught = spanlore.teach(mover, [replace(correction, records=[dated])], max_loss=1, progress=False)
    spanlore.export(taught, tmp_path / "out")
    content = b"".join(file.read_bytes() for file in (tmp_path / "out").rglob("*") if file.is_file())
    assert not [words for words in (b"Zorvane", b"Quillby", b"1987-05", b"May 1987") if words in content]
    (found,) = spanlore.load(tmp_path / "out").extract(correction.text).records
    assert (found, found.fields[2].value) == (record, {"date": "1987-05-03"})


def test_records_reach_a_job_a_suggestion_spacy_and_the_card(mover, cli, file, tmp_path):
    texts = file("texts.jsonl", "".join(json.dumps({"text": d.text}) + "\n" for d in MOVES[:2]))
    assert cli("extract", mover, texts, "-o", tmp_path / "out.parquet").code == 0
    assert [d.records for d in spanlore.read(tmp_path / "out.parquet")] == [d.records for d in MOVES[:2]]
    (best,) = spanlore.suggest(mover, ["Nothing happened here.", "Ben moved to Bergen."], count=1)
    assert best.records
    nlp = spacy.blank("en")
    nlp.add_pipe("spanlore", config={"model": str(mover)})
    doc = nlp("Ben moved to Lulea.")
    group = doc.spans["record_1"]
    assert (group.attrs["label"], {s.label_: s.text for s in group}) == (
        "move",
        {"who": "Ben", "where": "Lulea"},
    )
    assert '{"move": ["where", "who"]}' in (mover / "README.md").read_text()


def test_redact_keeps_no_record_and_refuses_a_model_without_entities(mover, model):
    (redacted,) = spanlore.redact(model, [move("Ben", "Lulea")])
    assert (redacted.text, redacted.records) == ("[PER] moved to [LOC].", None)
    with pytest.raises(SpanloreError, match="would leave every name in"):
        spanlore.redact(mover, ["Ben moved to Lulea."])


def test_a_draft_says_that_it_has_no_records(mover, model):
    notices = spanlore.Notices()
    (draft,) = spanlore.draft([MOVES[0].text], models=[mover, model], notices=notices)
    assert (draft.records, notices.count("records-undrafted")) == (None, 1)


def test_a_file_without_a_role_did_not_look_for_it():
    every = roles_in([MOVES[0], move("Ben", "Ostby", " in 2021", when="2021")])
    narrowed = with_annotated_records(MOVES[0], roles_in(MOVES), every)
    assert (narrowed.records[0].annotated_roles, narrowed.annotated_record_labels) == (("where", "who"), None)
