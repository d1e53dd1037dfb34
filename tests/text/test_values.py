import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spanlore import Document, Span
from spanlore.core.document import Field, Record
from spanlore.stages.values import with_values

ENGLISH = "The figures in the report were checked after the visit: {}."
GERMAN = "Die Angaben in dem Bericht wurden nach dem Besuch noch einmal geprüft: {}."
FRENCH = "Les chiffres du rapport ont été vérifiés après la visite : {}."
JAPANESE = "報告書の数字は訪問の後に確認されました：{}。"


def value_of(written, template=ENGLISH, more=""):
    start = template.index("{}")
    span = Span(start, start + len(written))
    document = Document(template.format(written) + more, records=[Record("row", span, (Field("x", *span),))])
    return with_values(document).records[0].fields[0].value


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("12", {"amount": 12}),
        ("0.125", {"amount": 0.125}),
        ("−3.5", {"amount": -3.5}),
        ("1,200,000", {"amount": 1_200_000}),
        ("1,20,000", {"amount": 120_000}),
        ("1 200", {"amount": 1200}),
        ("1.200,50", {"amount": 1200.5}),
        ("5 mg", {"amount": 5, "unit": "mg"}),
        ("5mg", {"amount": 5, "unit": "mg"}),
        ("5 MG", None),
        ("2.5 milligrams", {"amount": 2.5, "unit": "mg"}),
        ("50 mcg", {"amount": 50, "unit": "µg"}),
        ("10 ml", {"amount": 10, "unit": "mL"}),
        ("3 mg / kg per day", {"amount": 3, "unit": "mg/kg/day"}),
        ("75 mg/m2", {"amount": 75, "unit": "mg/m²"}),
        ("80 °C", {"amount": 80, "unit": "°C"}),
        ("15%", {"amount": 15, "unit": "%"}),
        ("two weeks", {"amount": 2, "unit": "week"}),
        ("44-year-old", {"amount": 44, "unit": "year"}),
        ("$1,200", {"amount": 1200, "currency": "$"}),
        ("€1.2 million", {"amount": 1_200_000, "currency": "EUR"}),
        ("USD 3bn", {"amount": 3 * 10**9, "currency": "USD"}),
        ("$5m", {"amount": 5 * 10**6, "currency": "$"}),
        ("2 billion euros", {"amount": 2 * 10**9, "currency": "EUR"}),
        ("2021-04-03", {"date": "2021-04-03"}),
        ("25/04/2021", {"date": "2021-04-25"}),
        ("04/04/2021", {"date": "2021-04-04"}),
        ("3rd of April 2021", {"date": "2021-04-03"}),
        ("Sept. 3, 2021", {"date": "2021-09-03"}),
        ("March 2021", {"date": "2021-03"}),
    ],
)
def test_a_field_gets_the_value_that_it_spells(written, value):
    assert value_of(written) == value


@pytest.mark.parametrize(
    "written",
    [
        *("1,200", "1.200 mg", "03/04/2021", "03.04.2021", "25/04/21", "5 pounds", "$3.499"),
        *("007", "1234567890123456", "5-fluorouracil", "5 pm", "5-10 mg", "over 5 mg", "31 February 2021"),
        *(
            "10 Downing Street",
            "1.2.3",
            "4 March",
            "twenty-one",
            "two hundred",
            "aspirin",
            "1990s",
            "5m",
            "3M",
        ),
    ],
)
def test_what_is_ambiguous_or_no_value_stays_text(written):
    assert value_of(written) is None


@pytest.mark.parametrize(
    ("written", "more", "value"),
    [
        ("1,200 mg", " It was 2.5 mg at first.", {"amount": 1200, "unit": "mg"}),
        ("1,200 mg", " It was 2,5 mg at first.", {"amount": 1.2, "unit": "mg"}),
        ("1,200 mg", " It was 2,5 mg and then 3.5 mg.", None),
        ("1,200 mg", " See the notes [1,2].", None),
        ("03/04/2021", " It ended on 25/04/2021.", {"date": "2021-04-03"}),
        ("03/04/2021", " It ended on 04/25/2021.", {"date": "2021-03-04"}),
        ("03/04/2021", " It ran from 04/25/2021 to 26/04/2021.", None),
    ],
)
def test_the_document_settles_an_ambiguous_value(written, more, value):
    assert value_of(written, more=more) == value


@pytest.mark.parametrize(
    ("template", "written", "value"),
    [
        (GERMAN, "3. März 2021", {"date": "2021-03-03"}),
        (GERMAN, "03.04.2021", {"date": "2021-04-03"}),
        (GERMAN, "2,5 Mio. Euro", {"amount": 2_500_000, "currency": "EUR"}),
        (GERMAN, "1.200 €", {"amount": 1200, "currency": "EUR"}),
        (GERMAN + " Siehe Abschnitt 3.1.", "1.200 mg", None),
        (GERMAN, "14 Tage", {"amount": 14, "unit": "day"}),
        (GERMAN, "ten", None),
        (ENGLISH, "14 Tage", None),
        (ENGLISH, "2 billion", {"amount": 2 * 10**9}),
        (FRENCH, "2 billions", {"amount": 2 * 10**12}),
        (FRENCH, "1er août 2021", {"date": "2021-08-01"}),
        (JAPANESE, "2021年3月4日", {"date": "2021-03-04"}),
        (JAPANESE, "3億円", {"amount": 3 * 10**8, "currency": "JPY"}),
    ],
)
def test_a_language_has_its_own_words_and_no_other(template, written, value):
    assert value_of(written, template) == value


@pytest.mark.parametrize(
    ("around", "written", "value"),
    [
        ("€{} in all", "2,400", {"amount": 2400, "currency": "EUR"}),
        ("US${} million", "1.2", {"amount": 1_200_000, "currency": "USD"}),
        ("{} mg/kg daily", "5", {"amount": 5, "unit": "mg/kg"}),
        ("{} in March", "5", {"amount": 5}),
        ("{} M", "44", {"amount": 44}),
        ("{} $5 notes", "3", {"amount": 3}),
    ],
)
def test_bare_figures_take_the_symbol_beside_them(around, written, value):
    assert value_of(written, ENGLISH.format(around)) == value


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.text("0123456789٣²., -/$%mgMay'", min_size=1, max_size=14))
def test_any_text_gives_a_value_or_none(written):
    value = value_of(written)
    assert value is None or "amount" in value or "date" in value


def test_documents_without_records_load_no_library():
    program = (
        "import sys, spanlore; from spanlore.stages.values import with_values; with_values(spanlore.Document('5 mg'));"
        "assert not {'babel', 'pint', 'spanlore.text.values'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
