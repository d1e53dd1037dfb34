import datetime
import json
import re
import shlex

import openpyxl
import pandas as pd
import pytest
from support import QUICK, WORKSHOP

import spanlore
from spanlore import Document, SpanloreError
from spanlore.tasks.rows import place_rows

TEXTS = {
    "a.txt": "Tremor began on 5 mg of tacrolimus. Later the patient took aspirin, and had a rash and a fever.",
    "b.txt": "On 3 April 2021 a 44-year-old man had nausea after 1,200 mg of lithium; it had been 2.5 mg.",
    "c.txt": "The visit was quiet.",
}
TABLE = "file,drug,dose,effect\na,Tacrolimus,5mg,tremor\nA.TXT,aspirin,,rash; fever\nb.txt,lithium,1200 mg,nausea\n"


@pytest.fixture
def place(tmp_path):
    (tmp_path / "notes").mkdir()
    for name, text in TEXTS.items():
        (tmp_path / "notes" / name).write_text(text)

    def placed(table, **options):
        if isinstance(table, str):
            (tmp_path / "rows.csv").write_text(table, encoding="utf-8")
            table = tmp_path / "rows.csv"
        return place_rows(tmp_path / "notes", table, **options)

    return placed


def fields(documents):
    return [[(f.role, f.text) for f in record.fields] for d in documents for record in d.records or ()]


def one_row(text, **cells):
    return place_rows([Document(text, id="d")], [{"document": "d"} | cells])[0].records[0]


FIELDS = [
    [("effect", "Tremor"), ("dose", "5 mg"), ("drug", "tacrolimus")],
    [("drug", "aspirin"), ("effect", "rash"), ("effect", "fever")],
    [("effect", "nausea"), ("dose", "1,200 mg"), ("drug", "lithium")],
]


def test_rows_become_records_with_one_role_as_anchor(place):
    documents = place(TABLE)
    assert fields(documents) == FIELDS
    anchors = [d.text[slice(*record.anchor)] for d in documents for record in d.records or ()]
    assert anchors == ["tacrolimus", "aspirin", "lithium"]


def test_silence_is_not_annotated_and_counted(place):
    a, b, c = documents = place(TABLE.replace("nausea", "nausea; vertigo"))
    assert [record.annotated_roles for record in (*a.records, *b.records)] == [
        ("dose", "drug", "effect"),
        ("drug", "effect"),
        ("dose", "drug"),
    ]
    assert (a.partial_records, b.partial_records, c.records) == (True, True, None)
    places = {notice.kind: notice.places for notice in documents.notices}
    assert places["empty-cell"][0].endswith("rows.csv, line 3, dose")
    assert places["not-found"][0].endswith("rows.csv, line 4, effect: 'vertigo'")


def test_a_complete_table_means_none_but_for_what_was_not_found(place):
    a, b, c = place(TABLE.replace("nausea", "vertigo"), complete=True)
    assert (a.records[1].annotated_roles, b.records[0].annotated_roles) == (
        None,
        ("dose", "drug"),
    )
    assert (a.partial_records, b.partial_records, c.records) == (False, False, ())


def test_a_row_that_is_lost_leaves_its_text_not_annotated_even_in_a_complete_table(place):
    a, _, c = documents = place(TABLE + "a,heparin,,bleeding\ncc,heparin,,bleeding\n", complete=True)
    assert (a.partial_records, c.records) == (True, None)
    assert documents.notices.count("unplaced") == documents.notices.count("no-document") == 1


@pytest.mark.parametrize(
    "table",
    [
        "Reactions, last year\n\n" + TABLE.replace(",", "\t"),
        "\ufeff" + TABLE.replace("rash; fever", "rash | fever").replace(",", ";").replace("\n", "\r\n"),
        TABLE.replace("rash; fever", '"Fever, rash"').replace(",,", ",n/a,"),
        TABLE.replace("rash; fever", "rashes and fever").replace("A.TXT", ""),
        TABLE.replace("b.txt", "C:\\last year\\notes\\b.docx"),
    ],
)
def test_a_table_as_people_save_it_gives_the_same(place, table):
    assert fields(place(table)) == FIELDS


def test_a_workbook_has_dates_and_numbers_of_its_own(place, tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["Last year"],
        ["Report", "Date", "Dose (mg)", "Age"],
        ["b", datetime.datetime(2021, 4, 3), 1200.0, 44],
    ):
        book.active.append(row)
    book.save(tmp_path / "rows.xlsx")
    assert fields(place(tmp_path / "rows.xlsx")) == [
        [("Date", "3 April 2021"), ("Age", "44"), ("Dose (mg)", "1,200")]
    ]


def test_a_frame_is_a_table(place, tmp_path):
    place(TABLE)
    assert fields(place(pd.read_csv(tmp_path / "rows.csv"))) == FIELDS


@pytest.mark.parametrize(
    ("text", "typed", "found"),
    [
        ("Given to a 44 - year - old.", "44 year old", "44 - year - old"),
        ("Sent by José Núñez today.", "NUNEZ, jose", "José Núñez"),
        ("It was signed on March 4, 2021.", "04/03/2021", "March 4, 2021"),
        ("It was sold with the land for $1.2 million.", "1200000", "$1.2 million"),
        ("彼は東京で働く。", "東京", "東京"),
        ("It took 2.5 mg or 25 mg.", "5 mg", None),
        ("It took 1-2 mg.", "12 mg", None),
        ("It was kept at 5 °C.", "-5 °C", None),
        ("It was a brash act.", "rash", None),
    ],
)
def test_a_value_is_found_as_it_is_typed_and_never_inside_another(text, typed, found):
    record = one_row(f"{text} End", x=typed, y="End")
    assert [field.text for field in record.fields if field.role == "x"] == ([found] if found else [])


def test_of_several_places_the_nearest_to_the_other_values_is_taken():
    text = "Aspirin was stopped, with no rash. A week went by. On aspirin again, a rash and a fever came. Rash faded."
    record = one_row(text, drug="Aspirin", effect="Rash", sign="fever")
    assert [field.start for field in record.fields] == [
        text.index(word) for word in ("aspirin", "rash and", "fever")
    ]


def test_a_column_called_sentence_is_a_quote_only_if_it_holds_the_values():
    text = "Rehn was charged. Rehn got two years."
    assert [f.start for f in one_row(text, person="Rehn", sentence="Rehn got two years.").fields] == [18]
    assert [f.role for f in one_row(text, person="Rehn", sentence="two years").fields] == [
        "person",
        "sentence",
    ]


@pytest.mark.parametrize(
    ("other", "found"), [("pain, cough", ["rash", "fever"]), ("pain; cough", ["rash, fever"])]
)
def test_the_other_rows_show_whether_a_comma_separates_values(other, found):
    rows = [{"id": "d", "effect": cell} for cell in ("rash, fever", other)]
    (document,) = place_rows([Document("First rash, fever. Then pain and cough.", id="d")], rows)
    assert [field.text for field in document.records[0].fields] == found


def test_the_anchor_is_the_role_that_tells_rows_apart():
    rows = [{"id": "d", "buyer": "Acme", "target": target} for target in ("Borg", "Cole")]
    (document,) = place_rows([Document("Acme bought Borg and then Cole.", id="d")], rows)
    assert [document.text[slice(*record.anchor)] for record in document.records] == ["Borg", "Cole"]


def test_label_trigger_and_marks_are_no_roles(place):
    a, *_ = place(
        "doc,Type,Trigger,drug,Negated\na,Reaction,began,tacrolimus,no\na,reaction,took,aspirin,yes\n"
    )
    assert [(r.label, a.text[slice(*r.anchor)], r.attributes, len(r.fields)) for r in a.records] == [
        ("Reaction", "began", {"negated": False}, 1),
        ("Reaction", "took", {"negated": True}, 1),
    ]


def test_a_column_that_is_not_from_the_text_is_an_attribute_unless_it_is_named(place):
    table = "doc,word,reviewer\n" + "".join(f"a,{word},Kim\n" for word in TEXTS["a.txt"].split()[:5])
    assert place(table)[0].records[0].attributes == {"reviewer": "Kim"}
    assert place(table, roles=["word", "Reviewer"]).notices.count("not-found") == 5


def test_columns_that_name_different_documents_need_the_flag():
    documents = [Document("Aspirin helped.", id=1), Document("Lithium helped.", id=2)]
    rows = [{"n": 1, "ref": 2, "drug": "lithium"}, {"n": 2, "ref": 1, "drug": "aspirin"}]
    with pytest.raises(SpanloreError, match="--document-column"):
        place_rows(documents, rows)
    assert fields(place_rows(documents, rows, document_column="ref")) == [
        [("drug", "Aspirin")],
        [("drug", "Lithium")],
    ]


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ("file,drug\nz,aspirin\n", {}, "no row names one of the documents"),
        ("a,aspirin\nb,lithium\n", {}, "line 1: found a row where the header belongs"),
        ("file,drug\na,heparin\n", {}, "none of its values"),
        ("file,drug\na,aspirin,rash\n", {}, "line 2: found 3 cells"),
        (TABLE, {"anchor_column": "verb"}, "no column 'verb'"),
    ],
)
def test_a_table_that_cannot_be_used_says_why(place, table, options, message):
    with pytest.raises(SpanloreError, match=message):
        place(table, **options)


def test_a_name_that_fits_two_documents_is_refused():
    documents = [Document("Aspirin helped.", id=name) for name in ("2023/a.txt", "2024/a.txt")]
    with pytest.raises(SpanloreError, match="names 2 documents"):
        place_rows(documents, [{"file": "a", "drug": "aspirin"}])
    assert [bool(d.records) for d in place_rows(documents, [{"file": "2024/a", "drug": "aspirin"}])] == [
        False,
        True,
    ]


def test_the_command_writes_what_the_function_gives(place, tmp_path, cli):
    expected = place(TABLE)
    cli("convert", tmp_path / "notes", "--rows", tmp_path / "rows.csv", "-o", tmp_path / "train.jsonl")
    written = spanlore.read(tmp_path / "train.jsonl")
    assert written == expected
    assert written[0].records[1].annotated_roles == ("drug", "effect")


def test_the_how_to(cli, encoder, file, tmp_path, monkeypatch):
    """Its own commands, with a tiny encoder, and on the year that it learnt from."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(WORKSHOP.parent)
    config = file("tiny.toml", "".join(f"{name} = {json.dumps(value)}\n" for name, value in QUICK.items()))
    page = (WORKSHOP.parents[1] / "docs/how-to/records.md").read_text()
    for line in re.search(r"```sh\n(.*?)```", page, re.S)[1].splitlines():
        _, *words = shlex.split(line.replace("this-year", "last-year"))
        tiny = ("--encoder", encoder, "--config", config, "--epochs", 8) if words[0] == "train" else ()
        result = cli(*words, *tiny)
        assert (result.code, "not found" in result.err) == (0, False)
    header, *rows = openpyxl.load_workbook("repairs.xlsx")["records"].values
    assert rows
    assert {"document", "part", "score", "sentence"} <= set(header)
