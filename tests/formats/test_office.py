"""Tables, PDF, docx and HTML."""

import csv
import io

import docx
import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from fpdf import FPDF
from support import SAVINGS, marked

import spanlore
from spanlore import SpanloreError

ROWS = [("1", 'Åsa Müller said "no", then left;\nthe café shut.'), ("2", "Ben moved to Luleå.")]


def table(rows, separator=","):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, lineterminator="\n").writerows(rows)
    return out.getvalue()


def rows_of(path, **options):
    return [(str(d.id), d.text.replace("\r", "")) for d in spanlore.read(path, **options)]


def pdf(path, *pages):
    file = FPDF()
    file.set_font("helvetica")
    for page in pages:
        file.add_page()
        file.multi_cell(0, 6, page)
    file.output(path)
    return path


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("separator", ",;\t|")
def test_a_table_however_it_is_saved(file, saving, separator):
    content = table([("Letters, spring",), (), ("ID", " Text"), ROWS[0], ("", ""), ROWS[1], ()], separator)
    assert rows_of(file("a.CSV", SAVINGS[saving](content))) == ROWS


def test_a_lone_column_keeps_its_commas(file):
    assert [d.text for d in spanlore.read(file("a.csv", "text\nAda, then Ben\n"))] == ["Ada, then Ben"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,body\n1,Ada\n", "line 1: found no column 'text' among .*body.*--text-column"),
        ("id,text\n1,Ada, then Ben\n", "line 2: found 3 cells under 2 headings"),
        ('id,text\n1,"Ada\n2,Ben\n', "quotation mark is not closed"),
        ("text,Text\na,b\n", "several columns"),
    ],
)
def test_an_ambiguous_table_is_refused(file, content, message):
    with pytest.raises(SpanloreError, match=message):
        spanlore.read(file("a.csv", content))


def test_xlsx_and_parquet_by_a_named_column(tmp_path):
    book = openpyxl.Workbook()
    for row in [("Letters",), (), ("Id", "BODY"), ROWS[0], (), ROWS[1]]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    columns = dict(zip(("id", "Body"), zip(*ROWS, strict=True), strict=True))
    pyarrow.parquet.write_table(pyarrow.table(columns), tmp_path / "b.parquet")
    assert rows_of(tmp_path, text_column="body") == ROWS * 2


@pytest.mark.parametrize("saving", SAVINGS)
def test_html_gives_its_visible_text(file, saving):
    page = "<!DOCTYPE html>\n<script>x = 1</script><p>Åsa <b>Müller</b> runs\nthe café &amp; bar.</p><p>Ben left."
    (document,) = spanlore.read(file("page", SAVINGS[saving](page)))
    assert document.text == "Åsa Müller runs the café & bar.\n\nBen left."


def test_docx_with_a_table(tmp_path):
    file = docx.Document()
    file.add_paragraph("Ada ").add_run("Roe left.").bold = True
    file.add_table(1, 1).cell(0, 0).text = "Ostby"
    file.save(tmp_path / "a.docx")
    assert spanlore.read(tmp_path / "a.docx")[0].text == "Ada Roe left.\n\nOstby"


def test_a_name_broken_across_lines_is_found_with_its_page(model, tmp_path):
    (document,) = spanlore.read(
        pdf(tmp_path / "a.pdf", "Nothing happened.", "In the end it was Mira\nTol-\nlund moved to Ostby.")
    )
    assert document.text == "Nothing happened.\n\nIn the end it was Mira Tollund moved to Ostby."
    assert [(e.text, e.page) for e in model.extract(document).entities][-1] == ("Ostby", 2)


def test_evidence_has_its_page(tmp_path):
    kb = spanlore.KnowledgeBase(tmp_path / "a.kb")
    kb.add(pdf(tmp_path / "a.pdf", "Nothing happened.", "Orvo makes pumps."))
    assert [spanlore.Evidence(found.source, found.text).page for found in kb.search("Orvo")] == [2]


def test_a_scan_is_named_as_such(tmp_path):
    with pytest.raises(SpanloreError, match="looks like a scan"):
        spanlore.read(pdf(tmp_path / "a.pdf", ""))


@pytest.mark.parametrize("name", ["a.pdf", "a.docx", "a.xlsx", "a.parquet", "a.spacy"])
def test_a_damaged_file_is_named(file, name):
    with pytest.raises(SpanloreError, match=f"{name}: is damaged"):
        spanlore.read(file(name, b"\x00\x01 broken"))


def test_entities_as_csv_hold_no_formula(tmp_path):
    spanlore.write([marked("[=SUM(A1)|@x] left.", id="-1+1")], tmp_path / "a.csv")
    (row,) = csv.DictReader((tmp_path / "a.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (row["document"], row["text"], row["label"], row["start"]) == ("'-1+1", "'=SUM(A1)", "'@x", "0")


def test_a_space_after_the_separator_is_text_unless_the_header_has_one(file):
    typed, saved = file("a.csv", 'id, text\n1, "Ben, Ada"\n'), file("b.csv", "id,text\n1, Ben\n")
    assert [spanlore.read(path)[0].text for path in (typed, saved)] == ["Ben, Ada", " Ben"]
