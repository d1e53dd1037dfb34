import json
from dataclasses import replace

import pytest

import spanlore
from spanlore import Document, Entity, Field, Link, Record, Span, SpanloreError
from spanlore.formats import WRITERS
from spanlore.formats.jsonl import to_record

TEXT = "Tremor began on 5 mg of tacrolimus."
EFFECT, DOSE, DRUG = Field("effect", 0, 6), Field("dose", 16, 20), Field("drug", 24, 34)
PLAIN = Record("adverse event", Span(7, 12), (EFFECT, DRUG, DOSE))
RICH = replace(
    PLAIN,
    fields=(
        replace(EFFECT, score=0.4),
        replace(DRUG, score=0.9, links=(Link("D1", "Tacrolimus", 1.0, "drugs.csv"),)),
        replace(DOSE, value={"amount": 5, "unit": "mg"}),
    ),
    score=0.93,
    attributes={"negated": False},
    annotated_roles=("dose", "drug"),
)


def read_line(tmp_path, **keys):
    (tmp_path / "in.jsonl").write_text(json.dumps({"text": TEXT} | keys))
    return spanlore.read(tmp_path / "in.jsonl")


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
def test_everything_in_a_record_comes_back(tmp_path, suffix):
    documents = [
        Document(TEXT, "a", records=[RICH], partial_records=True),
        Document(TEXT, "b", records=[PLAIN, replace(PLAIN, label="other", annotated_roles=())]),
        Document(TEXT, "c", records=[]),
        Document(TEXT, "d"),
    ]
    assert not spanlore.write(documents, tmp_path / f"out.{suffix}")
    back = spanlore.read(tmp_path / f"out.{suffix}")
    assert list(map(to_record, back)) == list(map(to_record, documents))
    assert not back.notices
    assert back[0].partial_records
    assert back[0].records[0].annotated_roles == ("dose", "drug")
    dose = {"role": "dose", "start": 16, "end": 20, "text": "5 mg", "value": {"amount": 5, "unit": "mg"}}
    assert to_record(back[0])["records"][0]["fields"][2] == dose


def test_fields_are_mended_and_the_first_stands_in_for_a_missing_anchor(tmp_path):
    fields = [{"role": "drug", "start": start, "end": 34} for start in (23, 24)]
    read = read_line(tmp_path, records=[{"label": "dose", "fields": fields}])
    assert [(r.anchor, r.fields) for r in read[0].records] == [(DRUG.span, (DRUG,))]
    assert read.notices.count("repeated") == 1


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({}, 'needs an "anchor" or "fields"'),
        ({"fields": [{"start": 0, "end": 6}]}, 'records.0.fields.0.role" is missing'),
        ({"fields": [{"role": "a", "start": 0, "end": 60}]}, "outside its text"),
        ({"fields": [{"role": "a", "start": 0, "end": 6, "text": "Rash"}]}, "covers 'Tremor', not 'Rash'"),
    ],
)
def test_a_faulty_record_is_named(tmp_path, record, message):
    with pytest.raises(SpanloreError, match=f"line 1.*{message}"):
        read_line(tmp_path, records=[{"label": "x"} | record])


def test_a_column_called_records_is_kept(tmp_path):
    (document,) = read_line(tmp_path, records="12")
    assert (document.records, document.extra) == (None, {"source_records": "12"})


def test_the_order_of_fields_does_not_count():
    assert len({PLAIN, RICH, replace(PLAIN, fields=PLAIN.fields[::-1])}) == 1
    assert replace(PLAIN, fields=(EFFECT,)) != PLAIN


def test_min_score_leaves_out_fields_and_then_records():
    document = Document(TEXT, records=[RICH])
    assert document.at_least(0.5).records[0].fields == (DRUG, DOSE)
    assert document.at_least(0.95).records == ()


GENES = "Foxp3 binds Tax and p53, which inhibits IL-2."
EVENTS = """T1\tProtein 0 5\tFoxp3
T2\tProtein 12 15\tTax
T3\tProtein 20 23\tp53
T4\tProtein 40 44\tIL-2
T5\tBinding 6 11\tbinds
T6\tRegulation 31 39\tinhibits
E1\tBinding:T5 Theme:T1 Theme2:T2
E2\tBinding:T5 Theme:T1 Theme2:T3\x20
E3\tRegulation:T6 Theme:T4 Cause:E2
M1\tSpeculation E3
A1\tLevel E1 High
"""


def rows(document):
    return [(r.label, [(f.role, f.text) for f in r.fields], r.attributes) for r in document.records]


def test_brats_events_are_records_and_their_triggers_no_entities(file):
    for name, text, annotations in (("a", GENES, EVENTS), ("b", "Nothing.", "")):
        file(f"in/{name}.txt", text)
        folder = file(f"in/{name}.ann", annotations).parent
    first, second = read = spanlore.read(folder)
    assert rows(first) == [
        ("Binding", [("Theme", "Foxp3"), ("Theme", "Tax")], {"Level": "High"}),
        ("Binding", [("Theme", "Foxp3"), ("Theme", "p53")], {}),
        ("Regulation", [("Theme", "IL-2")], {"uncertain": True}),
    ]
    assert [record.annotated_roles for record in first.records] == [None, None, ("Theme",)]
    assert [(notice.kind, notice.count) for notice in read.notices] == [("argument-lost", 1)]
    assert ({entity.label for entity in first.entities}, second.records) == ({"Protein"}, ())


def test_an_event_without_its_trigger_leaves_the_records_partial(file):
    file("a.txt", GENES)
    read = spanlore.read(file("a.ann", EVENTS.replace("31 39\tinhibits", "25 30;40 44\twhich IL-2")))
    assert (len(read[0].records), read[0].partial_records, read.notices.count("event-lost")) == (2, True, 1)


def test_an_event_that_points_at_nothing_is_named(file):
    file("a.txt", GENES)
    with pytest.raises(SpanloreError, match="an event points at 'T9'"):
        spanlore.read(file("a.ann", EVENTS.replace("Theme:T4", "Theme:T9")))


@pytest.mark.parametrize("suffix", ["brat", "dygie.jsonl"])
def test_events_come_back(tmp_path, suffix):
    text = "Tremor began on 5 mg of tacrolimus . It stopped ."
    fields = (EFFECT, DRUG, Field("drug", 16, 34), Field("CO2", 16, 20), Field("end", 40, 47))
    records = [Record("reaction", Span(7, 12), fields), Record("dosing", DRUG.span, (DRUG,))]
    documents = [Document(text, records=records), Document("Nothing .", records=[])]
    spanlore.write(documents, tmp_path / f"out.{suffix}")
    back = spanlore.read(tmp_path / f"out.{suffix}")
    assert [(d.text, d.layers()) for d in back] == [(d.text, d.layers()) for d in documents]


def test_brat_gets_attributes_links_and_a_configuration(tmp_path):
    notices = spanlore.write([Document(TEXT, records=[RICH])], tmp_path / "out.brat")
    (record,) = spanlore.read(tmp_path / "out.brat")[0].records
    assert (record.attributes, record.fields[1].links) == ({"negated": False}, (Link("D1"),))
    configuration = (tmp_path / "out.brat" / "annotation.conf").read_text()
    assert "[events]\nadverse_event dose*:<ENTITY>, drug*:<ENTITY>, effect*:<ENTITY>\n" in configuration
    assert {"partial-lost", "values-lost"} <= {notice.kind for notice in notices}


def test_dygies_triggers_have_one_token_or_two_ends(file, tmp_path):
    events = [[], [[[3, "Elect"], [2, 2, "Person"]], [[3, 4, "Win"]]]]
    line = {"doc_key": "a", "sentences": [["Yes", "."], ["She", "came", "first", "."]], "events": events}
    (document,) = spanlore.read(file("in.jsonl", json.dumps(line)))
    assert [document.text[slice(*record.anchor)] for record in document.records] == ["came", "came first"]
    assert spanlore.write([document], tmp_path / "out.dygie.jsonl").count("trigger-cut") == 1
    assert json.loads((tmp_path / "out.dygie.jsonl").read_text())["events"][1] == [events[1][0], [[3, "Win"]]]


@pytest.mark.parametrize("suffix", sorted(suffix for suffix in WRITERS if suffix != ".spacy"))
def test_a_writer_keeps_a_records_role_or_reports_the_loss(tmp_path, suffix):
    document = Document(TEXT, entities=[Entity(24, 34, "name")], records=[PLAIN])
    notices = spanlore.write([document], path := tmp_path / f"out{suffix}")
    assert notices.count("records-lost") == ("records" not in WRITERS[suffix].holds)
    if WRITERS[suffix].is_text:
        assert ("effect" in path.read_text()) != bool(notices.count("records-lost"))
