import csv
import datetime
import json
from dataclasses import replace

import openpyxl
import pytest

import spanlore
from spanlore import Document, Entity, Field, Link, Record, Relation, Span, SpanloreError
from spanlore.tasks.rows import place_rows


def report(text, anchor, *fields, attributes=None, **keys):
    """One record. A field is a role and a text, which is taken at its last place."""

    def span(words):
        return Span(text.rindex(words), text.rindex(words) + len(words))

    placed = tuple(Field(role, *span(words)) for role, words in fields)
    return Document(text, records=[Record("reaction", span(anchor), placed, 0.9, attributes or {})], **keys)


REPORTS = [
    report(
        "All was well. Tremor and rash began on 5 mg of tacrolimus on 3 April 2021.",
        "began",
        *(("effect", "Tremor"), ("effect", "rash"), ("dose", "5 mg"), ("drug", "tacrolimus")),
        ("onset", "3 April 2021"),
        id="a",
        extra={"ward": 7, "drug": "chart"},
    ),
    report(
        "After aspirin, no =fever followed 1 g of aspirin.",
        "followed",
        *(("effect", "=fever"), ("dose", "1 g"), ("drug", "aspirin")),
        attributes={"negated": True, "grade": "mild"},
        id="b",
        entities=[Entity(41, 48, "drug", links=(Link("D1", "ASA"),))],
    ),
    report("Lithium, 300 mg, gave a score of 4.", "gave", ("dose", "300 mg"), ("score", "4"), id="c"),
]


def test_a_row_a_record_and_a_column_a_role():
    first, second, third = spanlore.facts(REPORTS, of="records")
    assert first == {
        **{"document": "a", "label": "reaction", "anchor": "began", "effect": "Tremor; rash"},
        **{"dose": "5 mg", "dose (amount)": 5, "dose (unit)": "mg", "drug": "tacrolimus", "drug (id)": None},
        **{
            "onset": "3 April 2021",
            "onset (date)": "2021-04-03",
            "score (role)": None,
            "score (role) (amount)": None,
        },
        **{"negated": False, "uncertain": False, "grade": None, "score": 0.9},
        "sentence": "Tremor and rash began on 5 mg of tacrolimus on 3 April 2021.",
        **{"anchor_start": 30, "anchor_end": 35, "ward": 7, "source_drug": "chart"},
    }
    assert [second[key] for key in ("drug (id)", "negated", "grade", "ward")] == ["D1", True, "mild", None]
    assert (third["score"], third["score (role)"]) == (0.9, "4")


@pytest.mark.parametrize(
    ("doses", "amounts"),
    [
        (["5 mg", "1 g", "10 mg"], [(5, "mg"), (1000, "mg"), (10, "mg")]),
        (["20 °C", "212 °F"], [(20, "°C"), (100, "°C")]),
        (["2 mg/kg", "5%", "1 g/kg", "3 mL/L"], [(2, "mg/kg"), (5, "%"), (1000, "mg/kg"), (3, "mL/L")]),
        (
            ["5 IU", "2 mL", "1,200 mL", "60 rpm", "1 Hz"],
            [(5, "IU"), (2, "mL"), (None, None), (60, "rpm"), (1, "Hz")],
        ),
    ],
)
def test_amounts_of_one_kind_share_a_unit(doses, amounts):
    rows = spanlore.facts(report(f"It was {dose}.", dose, ("dose", dose)) for dose in doses)
    assert [(row["dose (amount)"], row["dose (unit)"]) for row in rows] == amounts
    assert "anchor" not in rows[0]


def test_a_cell_with_two_amounts_has_none_to_sum():
    twice = report("First 5 mg, then 9 mg.", "then", ("dose", "5 mg"), ("dose", "9 mg"))
    assert spanlore.facts([twice, *REPORTS])[0]["dose (amount)"] is None


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl"])
@pytest.mark.parametrize("triggers", [True, False])
def test_what_facts_writes_reads_back(tmp_path, suffix, triggers):
    gold = [
        replace(d, records=[r if triggers else replace(r, anchor=r.fields[-1].span) for r in d.records])
        for d in REPORTS
    ]
    spanlore.facts(gold, output=tmp_path / f"rows.{suffix}")
    placed = place_rows([d.unannotated() for d in gold], tmp_path / f"rows.{suffix}", complete=True)
    if not triggers:
        assert [d.records for d in placed] == [d.records for d in gold]
    assert [(r.anchor, {(f.role, f.text) for f in r.fields}) for d in placed for r in d.records] == [
        (r.anchor, {(f.role, f.text) for f in r.fields}) for d in gold for r in d.records
    ]
    assert placed[1].records[0].attributes == {"negated": True, "uncertain": False, "grade": "mild"}
    assert not placed.notices.count("not-found")


def test_a_csv_has_the_richest_table_and_a_workbook_or_page_every_one(cli, tmp_path):
    linked = replace(REPORTS[1], relations=[Relation((41, 48), (18, 24), "causes")])
    spanlore.write([linked, REPORTS[0]], source := tmp_path / "in.jsonl")
    told = cli("facts", source, "-o", tmp_path / "out.csv").err
    assert "relations is left out (rows: 1)" in told
    assert "things is left out (rows: 1)" in told
    assert [row["effect"] for row in csv.DictReader((tmp_path / "out.csv").open())] == [
        "'=fever",
        "Tremor; rash",
    ]
    assert "records is left out (rows: 2)" in cli("facts", source, "-o", tmp_path / "out.graphml").err
    assert "Records: 2. Relations: 1. Things: 1." in cli("facts", source, "-o", tmp_path / "out.html").err
    cli("facts", source, "-o", tmp_path / "out.xlsx")
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert book.sheetnames == ["records", "facts", "mentions", "things", "mentions of things"]
    header, _, row = book["records"].values
    assert [row[header.index(name)] for name in ("onset (date)", "dose (amount)")] == [
        datetime.datetime(2021, 4, 3),
        0.005,
    ]
    with pytest.raises(SpanloreError, match="a graph holds no records"):
        spanlore.facts(source, of="records", output=tmp_path / "other.graphml")


def test_frames_and_written_tables_have_the_same_rows(tmp_path):
    found = spanlore.frames(REPORTS)
    entities, _ = found
    assert (len(entities), found.records["dose (amount)"].sum()) == (1, 1305)
    assert json.loads(found.records.to_json(orient="records")) == spanlore.facts(REPORTS)
    spanlore.write(REPORTS, tmp_path / "written.csv")
    spanlore.facts(REPORTS, output=tmp_path / "facts.csv")
    assert (tmp_path / "written.csv").read_text() == (tmp_path / "facts.csv").read_text()
