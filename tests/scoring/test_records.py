from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import spanlore
from spanlore import Document, Field, Record, Span
from spanlore.scoring import measured_f1

TEXT = "Severe tremor began on tacrolimus, and rash followed aspirin; tacrolimus was stopped."


def at(words):
    return Span(TEXT.index(words), TEXT.index(words) + len(words))


def event(anchor, label="reaction", roles=None, **fields):
    filled = tuple(Field(role, *at(words)) for role, words in fields.items())
    return Record(label, at(anchor), filled, annotated_roles=roles)


TREMOR = event("began", effect="Severe tremor", drug="tacrolimus")
RASH = event("followed", effect="rash", drug="aspirin")


def counts(gold, predicted, **options):
    scores = spanlore.score([Document(TEXT, records=gold, **options)], [Document(TEXT, records=predicted)])
    parts = ("anchors", "fields", "overlapping_fields", "anchored_fields", "rows")
    return {p: tuple(scores["records"][p][key] for key in ("correct", "predicted", "gold")) for p in parts}


def test_each_score_forgives_its_own_kind_of_error():
    short, moved = event("began", effect="tremor", drug="tacrolimus"), replace(RASH, anchor=at("rash"))
    assert counts([TREMOR, RASH], [short, moved]) == {
        "anchors": (1, 2, 2),
        "fields": (3, 4, 4),
        "overlapping_fields": (4, 4, 4),
        "anchored_fields": (1, 4, 4),
        "rows": (1, 2, 2),
    }


def test_swapped_fields_are_right_as_fields_and_wrong_as_rows():
    swapped = [
        event("began", effect="Severe tremor", drug="aspirin"),
        event("followed", effect="rash", drug="tacrolimus"),
    ]
    found = counts([TREMOR, RASH], swapped)
    assert (found["fields"], found["rows"]) == ((4, 4, 4), (0, 2, 2))


def test_a_row_is_right_with_the_same_words_from_another_place():
    later = Field("drug", TEXT.rindex("tacrolimus"), TEXT.index(" was"))
    found = counts([TREMOR], [replace(TREMOR, fields=(later, TREMOR.fields[0]))])
    assert (found["fields"], found["rows"]) == ((1, 2, 2), (1, 1, 1))


def test_one_wide_field_overlaps_only_one_of_the_golds():
    wide = event("began", effect="tremor began on tacrolimus, and rash")
    assert counts([TREMOR, RASH], [wide])["overlapping_fields"] == (1, 1, 4)


def test_what_the_gold_did_not_annotate_is_not_wrong():
    row = event("tacrolimus", roles=("drug", "dose"), drug="tacrolimus")
    assert counts([row], [TREMOR, RASH], partial_records=True)["rows"] == (1, 1, 1)
    assert counts([row], [TREMOR, RASH])["fields"] == (1, 3, 1)
    wrong = event("began", effect="tremor", drug="tacrolimus", dose="Severe")
    assert counts([row], [wrong], partial_records=True)["fields"] == (1, 2, 1)


def test_the_total_is_of_fields_or_else_of_anchors():
    gold, found = ([Document(TEXT, records=r)] for r in ([TREMOR], [event("on", drug="tacrolimus")]))
    assert measured_f1(gold, found) == {"records": pytest.approx(2 / 3)}
    triggers = [Document(TEXT, records=[event("began")])]
    assert measured_f1(triggers, triggers) == {"records": 1}


SPANS = st.sampled_from([at("tremor"), at("Severe tremor"), at("rash")])
FIELDS = st.builds(lambda role, span: Field(role, *span), st.sampled_from("xy"), SPANS)
RECORDS = st.lists(
    st.builds(Record, st.sampled_from("ab"), SPANS, st.lists(FIELDS, max_size=3).map(tuple)), max_size=4
)


@settings(max_examples=40)
@given(RECORDS, RECORDS)
def test_anchors_and_fields_are_counted_as_sets(gold, predicted):
    items = {
        "anchors": lambda r: [(r.label, r.anchor)],
        "fields": lambda r: [(r.label, f) for f in r.fields],
        "anchored_fields": lambda r: [(r.label, r.anchor, f) for f in r.fields],
    }
    found = counts(gold, predicted)
    for name, of in items.items():
        right, given = ({item for record in side for item in of(record)} for side in (gold, predicted))
        assert found[name] == (len(right & given), len(given), len(right))
