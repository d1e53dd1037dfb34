from pathlib import Path

import pytest
from fpdf import FPDF
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject

import spanlore

DEJAVU = next(Path("/usr/share/fonts").rglob("DejaVuSans.ttf"), None)
PROSE = "The pump in the north hall was checked on Monday by Greta Holm and Samir Nasser from Belmar Tools in Tartu."


@pytest.fixture
def pdf():
    pdf = FPDF()
    pdf.add_page()
    pdf.set_font("helvetica", size=11)
    return pdf


def text_of(pdf, folder):
    pdf.output(folder / "a.pdf")
    return spanlore.read(folder / "a.pdf")[0].text


@pytest.mark.parametrize("width", [55, 70, 100, 140])
@pytest.mark.parametrize("align", ["L", "J"])
def test_only_wrapped_lines_are_joined(pdf, tmp_path, width, align):
    pdf.set_font(style="B")
    pdf.multi_cell(width, 5, "Report on the north hall", new_x="LMARGIN")
    pdf.set_font(style="")
    for paragraph in (PROSE, "Greta Holm\nSamir Nasser\nFinn Adler", PROSE):
        pdf.multi_cell(width, 5, paragraph, align=align, new_x="LMARGIN")
        pdf.ln(5)
    assert text_of(pdf, tmp_path).split("\n\n") == [
        "Report on the north hall",
        PROSE,
        "Greta Holm\nSamir Nasser\nFinn Adler",
        PROSE,
    ]


def test_blocks_side_by_side_stay_apart(pdf, tmp_path):
    for row in [("Nora Vik", "Oskar Lind"), ("Belmar Tools", "Tarn Shipping")]:
        for cell in row:
            pdf.cell(95, 6, cell)
        pdf.ln()
    assert text_of(pdf, tmp_path) == "Nora Vik\nBelmar Tools\n\nOskar Lind\nTarn Shipping"


def test_a_hyphen_stays_if_it_belongs_to_the_word(pdf, tmp_path):
    pdf.multi_cell(
        0,
        5,
        "We saw hepato-\ntoxicity, drug-\ninduced, in Baden-\nBaden, and a check-\nup, as the first check-up.",
    )
    assert (
        text_of(pdf, tmp_path)
        == "We saw hepatotoxicity, drug-induced, in Baden-Baden, and a check-up, as the first check-up."
    )


def test_an_accent_that_is_drawn_on_its_own(tmp_path):
    writer, stream = PdfWriter(), StreamObject()
    page = writer.add_blank_page(595, 842)
    names = {
        "/Type": "/Font",
        "/Subtype": "/Type1",
        "/BaseFont": "/Times-Roman",
        "/Encoding": "/WinAnsiEncoding",
    }
    font = DictionaryObject({NameObject(key): NameObject(value) for key, value in names.items()})
    page[NameObject("/Resources")] = DictionaryObject(
        {NameObject("/Font"): DictionaryObject({NameObject("/F"): font})}
    )
    stream.set_data(rb"BT /F 12 Tf 60 760 Td [(Zo)-55(\250)388(e of Nim)-55(\264)388(es)] TJ ET")
    page.replace_contents(stream)
    writer.write(tmp_path / "a.pdf")
    assert spanlore.read(tmp_path / "a.pdf")[0].text == "Zoë of Nimés"


@pytest.mark.skipif(DEJAVU is None, reason="needs the DejaVu fonts")
def test_arabic_comes_as_it_is_typed(pdf, tmp_path):
    pdf.add_font("d", fname=DEJAVU)
    pdf.set_font("d")
    pdf.text(20, 30, "2024 \ufee1\ufefc\ufeb3 \ufee6\ufee3")
    assert text_of(pdf, tmp_path) == "من سلام 2024"
