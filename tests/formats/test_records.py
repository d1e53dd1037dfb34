import json
from dataclasses import replace

import pytest

import spanlore
from spanlore import Document, Field, Link, Record, Span, SpanloreError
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
