"""Records in the span method: anchors, and the fields of each."""

import re
from dataclasses import replace
from itertools import product

import pytest
from support import PEOPLE, PLACES

import spanlore
from spanlore import Document, Field, Record, Span


def told(text, *records, **more):
    """A record is a label, its anchor, and its fields by role, as the first places of phrases."""

    def at(phrase):
        return Span(*re.search(rf"\b{phrase}\b", text).span())

    made = [
        Record(label, at(anchor), tuple(Field(role, *at(phrase)) for role, phrase in fields))
        for label, anchor, fields in records
    ]
    return Document(text, records=made, **more)


def rows(document):
    return [(record.label, sorted((f.role, f.text) for f in record.fields)) for record in document.records]


def move(who, where):
    """The place fills two roles, and lies inside a third."""
    fields = [("who", who), ("to", where), ("home", where), ("way", f"to {where}")]
    return told(f"{who} moved to {where}.", ("move", "moved", fields))


def both(first, second, where):
    moved, hired = [("who", first), ("to", where), ("home", where), ("way", f"to {where}")], [("who", second)]
    text = f"{first} moved to {where} and they hired {second}."
    return told(text, ("move", "moved", moved), ("hire", "hired", hired))


def far(who, where):
    return told(
        f"They hired {who}. The plant is near {where}.", ("hire", "hired", [("who", who), ("at", where)])
    )


DATA = [
    *(move(*pair) for pair in product(PEOPLE[:4], PLACES[:3])),
    *(
        both(first, second, PLACES[len(first) % 3])
        for first, second in product(PEOPLE, PEOPLE)
        if first != second
    ),
    *(far(*pair) for pair in product(PEOPLE[:4], PLACES[:3])),
    told("Nothing happened."),
]
UNSEEN = [move("Ines", "Lulea"), both("Ben", "Ines", "Upper Tarn"), far("Ines", "Ostby"), DATA[-1]]


@pytest.fixture(scope="module")
def model(train):
    return train(DATA, epochs=40)


def test_fields_nest_share_spans_and_cross_sentences_and_go_to_their_own_record(model):
    found = list(model.extract_many(document.text for document in UNSEEN))
    assert list(map(rows, found)) == list(map(rows, UNSEEN))
    assert found[0].entities is None
    assert model.evaluate(UNSEEN)["records"]["f1"] == 1


def test_records_are_saved_and_exported(model, tmp_path):
    model.save(tmp_path / "model")
    for same in (spanlore.load(tmp_path / "model"), spanlore.export(model, tmp_path / "fast")):
        assert list(map(rows, same.extract_many(document.text for document in UNSEEN))) == list(
            map(rows, UNSEEN)
        )


def test_a_record_goes_on_in_the_next_segment(model, monkeypatch):
    document = far("Ines", "Ostby")
    predictor = model._model.predictor
    monkeypatch.setattr(predictor, "windows", replace(predictor.windows, lone_sentences=True))
    whole = predictor.predict([document])
    monkeypatch.setattr("spanlore.methods.span.prediction.SEGMENT_SUBWORDS", 1)
    assert predictor.predict([document]) == whole
    assert ("at", "Ostby") in rows(whole[0])[0][1]


def test_what_nobody_annotated_is_not_learnt_as_absent(train):
    def without_home(document):
        (record,) = document.records
        fields = tuple(f for f in record.fields if f.role != "home")
        return replace(
            document, records=[replace(record, fields=fields, annotated_roles=("who", "to", "way"))]
        )

    moves = [move(*pair) for pair in product(PEOPLE, PLACES)]
    unread = [replace(document, records=[], partial_records=True) for document in moves]
    model = train([*moves[::4], *map(without_home, moves), *unread, *unread], epochs=25)
    assert rows(model.extract(moves[0].text)) == rows(moves[0])


def test_what_cannot_be_learnt_is_reported(train):
    twice = told(
        "Ben moved to Ostby.", ("move", "moved", [("who", "Ben")]), ("move", "moved", [("way", "to Ostby")])
    )
    notices = train([twice], epochs=1, max_width=1).notices
    assert (notices.count("shared-anchor"), notices.count("field-reach")) == (1, 1)
