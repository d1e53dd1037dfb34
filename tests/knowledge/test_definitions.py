"""The span method's lookup."""

import numpy as np
import pytest
from support import marked

import spanlore
from spanlore import Document, Span
from spanlore.backends.network import softmax
from spanlore.methods.span.second_pass import repetitions, retyped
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


def test_a_name_is_found_again_in_each_passage(folder):
    predictor = spanlore.load(folder, lookup_budget=100)._model.predictor
    (window,) = predictor.windows(Layout.of(Document("Ines moved to Ostby.")))
    readings = predictor.look_up(window, [Span(3, 4)])
    ids = [*window.ids, *(piece for reading in readings for piece in reading.block.ids)]
    found = [edges for _, edges in repetitions(window, readings)]
    assert [ids[start:end] for start, end in found] == 3 * [window.ids[slice(*window.edges[3:5])]]
    assert window.pieces <= found[0][0] < found[1][0] < found[2][0]


def test_passages_change_the_label_and_not_whether_it_is_a_name():
    logits = np.array([0.0, 1.0, 0.5], np.float32)
    shares = softmax(retyped(logits, np.array([[9.0, 0.0, 4.0]], np.float32)))
    assert shares.argmax() == 2
    assert shares[0] == pytest.approx(softmax(logits)[0])


def test_a_training_sentence_does_not_read_itself(train, kb):
    document = marked("[Ostby|LOC] is a village with a depot.")
    predictor = train([document], kb=kb, epochs=1)._model.predictor
    (window,) = predictor.windows(Layout.of(document))
    assert predictor.look_up(window, [Span(0, 1)])
    assert not predictor.look_up(window, [Span(0, 1)], training=True)
