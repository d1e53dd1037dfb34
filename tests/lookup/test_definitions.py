"""The span method's lookup."""

import pytest
from support import marked

import spanlore
from spanlore import Document, Span
from spanlore.text.layout import Layout

NOTES = [
    "We drove past Ostby twice.",
    "Ostby is a village with a depot.",
    "The North Ostby Union met.",
    "Ben is a driver.",
]


@pytest.fixture(scope="module")
def folder(train, tmp_path_factory):
    place = tmp_path_factory.mktemp("lookup")
    spanlore.write([Document(note) for note in NOTES], place / "notes.jsonl")
    kb = spanlore.KnowledgeBase(place / "notes.kb")
    kb.add(place / "notes.jsonl")
    train(kb=kb, epochs=12, unsure_below=1.1, labelled_knowledge=False, passage_pieces=16).save(
        place / "model"
    )
    return place / "model"


def test_a_definition_comes_first_and_a_longer_name_last(folder):
    entity = spanlore.load(folder, lookup_budget=100).extract("Ines moved to Ostby.").entities[1]
    assert [passage.text for passage in entity.evidence] == [NOTES[1], NOTES[0], NOTES[2]]


def test_the_budget_limits_what_is_read(folder):
    def passages(**options):
        found = spanlore.load(folder, **options).extract("Ben moved to Ostby.")
        return {passage.text for entity in found.entities for passage in entity.evidence}

    assert [
        len(passages(**own)) for own in ({"kb": False}, {"lookup_budget": 0.1}, {"lookup_budget": 99})
    ] == [
        0,
        1,
        4,
    ]


def test_a_training_sentence_does_not_read_itself(train, kb):
    document = marked("[Ostby|LOC] is a village with a depot.")
    predictor = train([document], kb=kb, epochs=1)._predictor
    (window,) = predictor.windows(Layout.of(document))
    assert predictor.look_up(window, [Span(0, 1)])
    assert not predictor.look_up(window, [Span(0, 1)], training=True)
