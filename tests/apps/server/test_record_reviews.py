"""What the workbench stores of records, through its routes and without a model."""

import json
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from reviewing import Reviewer, with_records, write_version_1
from support import marked

import spanlore
from spanlore import Document, Field, Link, Record
from spanlore.apps.server import Project
from spanlore.formats.jsonl import to_record

TEXT = "Ada took Velmox. Nothing else happened. Then a rash began, and a fever came."
RASH = ("reaction", "began", ("patient", "Ada"), ("drug", "Velmox"), ("effect", "rash"))
FEVER = ("reaction", "came", ("drug", "Velmox"), ("effect", "fever"))
CASE = with_records(TEXT, RASH, FEVER, id="case")
ROLES = "roles of reaction"


@pytest.fixture
def ana(tmp_path):
    return Reviewer(Project(None, {}, tmp_path / "reviews.sqlite"))


def fields_of(document):
    return [[(field.role, field.text) for field in record.fields] for record in document.records]


def listed(ana, kind):
    labels = ana.ask("GET", "/overview")["overview"]["labels"]
    return [label["name"] for label in labels if label["kind"] == kind and not label["retired"]]


def test_a_record_over_several_sentences_is_gold_as_far_as_they_are_checked(ana):
    ana.add(CASE)
    assert (listed(ana, "records"), listed(ana, ROLES)) == (["reaction"], ["patient", "drug", "effect"])
    ana.check(positions=[2])
    (part,) = ana.gold()
    assert (part.entities, part.partial_records) == (None, False)
    assert fields_of(part) == [[("effect", "rash")], [("effect", "fever")]]
    assert {record.annotated_roles for record in part.records} == {("effect",)}
    ana.check()
    assert list(map(to_record, ana.gold())) == [to_record(CASE)]
    assert spanlore.read(ana.project.reviews.path) == [CASE]


def test_what_nobody_looked_for_is_not_annotated(ana):
    ana.add(marked("[Ben|PER] took Velmox."))
    ana.check(1)
    ana.add(CASE, Document("All was well."))
    ana.check(2)
    ana.check(3)

    def known():
        return [
            (None if d.records is None else [r.annotated_roles for r in d.records], d.partial_records)
            for d in ana.gold()
        ]

    assert known() == [(None, False), ([None, None], False), ([], False)]
    ana.ask("PUT", "/labels", {"kind": ROLES, "name": "dose"})
    ana.ask("PUT", "/labels", {"kind": "records", "name": "cure"})
    assert known() == [(None, False), ([("drug", "effect", "patient")] * 2, True), ([], True)]
    for number in (1, 2, 3):
        ana.check(number)
    assert known() == [([], False), ([None, None], False), ([], False)]


def test_gold_has_no_score_or_unseen_link_of_a_field_and_the_doubted_record_comes_first(ana):
    field = Field("drug", 0, 6, score=0.3, links=(Link("D1", score=0.99),))
    guess = Record("reaction", (7, 11), (field,), 0.6, {"negated": True})
    ana.add(CASE, Document("Velmox hurt.", records=[guess]))
    assert ana.ask("POST", "/next", {})["place"]["document"] == 2
    ana.check(2)
    (record,) = ana.gold()[0].records
    assert (record, record.score, record.attributes) == (guess, None, {"negated": True})
    assert (record.fields[0].score, record.fields[0].links) == (None, None)


def test_the_facts_type_a_field_that_a_person_marked(ana):
    ana.add(with_records("Tremor began on 5 mg.", ("reaction", "began", ("dose", "5 mg"))))
    ana.check()
    (row,) = map(json.loads, ana.client.get("/facts.jsonl").text.splitlines())
    assert (row["dose"], row["checked"]) == ("5 mg", True)
    assert {5, "mg"} <= {value for value in row.values() if isinstance(value, int | float | str)}


def test_a_tables_columns_become_the_form(ana):
    row = replace(CASE.records[1], annotated_roles=("drug", "effect", "dose"))
    ana.add(Document(TEXT, records=[row], partial_records=True))
    assert listed(ana, ROLES) == ["drug", "effect", "dose"]
    ana.check()
    assert [(d.records[0].annotated_roles, d.partial_records) for d in ana.gold()] == [(None, False)]


def test_renaming_keeps_the_roles_and_the_checks(ana):
    ana.add(CASE)
    ana.check()
    ana.ask("PATCH", "/labels", {"kind": ROLES, "name": "drug", "new": "medicine"})
    ana.ask("PATCH", "/labels", {"kind": "records", "name": "reaction", "new": "harm"})
    ana.add(replace(CASE, id="again"))
    ana.check(2)
    assert (listed(ana, "records"), listed(ana, ROLES)) == (["harm"], [])
    assert listed(ana, "roles of harm") == ["patient", "medicine", "effect"]
    for document in ana.gold():
        assert {(r.label, r.annotated_roles) for r in document.records} == {("harm", None)}
        assert fields_of(document)[1] == [("medicine", "Velmox"), ("effect", "fever")]
    assert ana.ask("GET", "/documents", label="harm")["numbers"] == [1, 2]


def test_a_merge_keeps_every_field_and_claims_only_the_roles_that_both_had(ana):
    ana.add(with_records(TEXT, RASH, ("illness", "came", ("effect", "fever"), ("time", "Then"))))
    ana.check()
    ana.ask("PATCH", "/labels", {"kind": "records", "name": "illness", "new": "reaction"}, sure=True)
    (document,) = ana.gold()
    assert listed(ana, ROLES) == ["patient", "drug", "effect", "time"]
    assert list(map(len, fields_of(document))) == [3, 2]
    assert {(r.label, r.annotated_roles) for r in document.records} == {("reaction", ("effect",))}


def test_removing_a_label_removes_nothing_of_another_kind(ana):
    ana.add(replace(CASE, entities=[spanlore.Entity(9, 15, "drug")]))
    ana.check()
    question = ana.client.request("DELETE", "/labels", json={"kind": ROLES, "name": "drug"}).json()["detail"]
    assert "2 marks" in question
    ana.ask("DELETE", "/labels", {"kind": "entities", "name": "drug"}, sure=True)
    assert ana.gold()[0].records == CASE.records
    ana.ask("DELETE", "/labels", {"kind": ROLES, "name": "effect"}, sure=True)
    assert fields_of(ana.gold()[0]) == [[("patient", "Ada"), ("drug", "Velmox")], [("drug", "Velmox")]]
    ana.ask("DELETE", "/labels", {"kind": "records", "name": "reaction"}, sure=True)
    ana.ask("PUT", "/labels", {"kind": "records", "name": "reaction"})
    assert ana.gold()[0].records is None


@pytest.mark.parametrize(
    ("old", "new", "state", "fields"),
    [("Nothing else", "Not much more", "checked", 5), ("Velmox", "Velmoxin", "open", 2)],
)
def test_a_corrected_text_keeps_the_fields_in_its_unchanged_sentences(ana, old, new, state, fields):
    ana.upload("documents", "a.jsonl", json.dumps(to_record(CASE)))
    ana.check()
    text = TEXT.replace(old, new)
    ana.upload("documents", "a.jsonl", json.dumps({"id": "case", "text": text}), sure=True)
    last = ana.sentences()[2]
    words = [text[f["start"] : f["end"]] for record in last["records"] for f in record["fields"]]
    assert (last["state"], len(words)) == (state, fields)
    assert set(words) <= {"Ada", "Velmox", "rash", "fever"}


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({"anchor": {"start": 0, "end": 3}}, 409),
        ({"fields": [{"role": "drug", "start": 9, "end": 999}]}, 409),
        ({"fields": [{"role": " ", "start": 9, "end": 15}]}, 422),
        ({"anchor": None}, 422),
    ],
)
def test_an_unfit_record_is_refused(ana, change, status):
    ana.add(CASE)
    last = ana.sentences()[2]
    assert ana.send(last | {"records": [last["records"][0] | change]}).status_code == status


def test_a_column_called_records_in_old_reviews_stays_the_users(tmp_path):
    write_version_1(path := tmp_path / "reviews.sqlite", [(marked("[Ada|PER] left."), "reviewed")])
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("""UPDATE decisions SET record = json_set(record, '$.records', json('["a", "b"]'))""")
    assert [(d.records, d.extra) for d in spanlore.read(path)] == [(None, {"source_records": ["a", "b"]})]
