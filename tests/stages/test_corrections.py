from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import annotated_texts, faults, linked, marked, named

from spanlore import Document
from spanlore.stages.corrections import Corrections, _Overlay


def corrected(found, *taught, overlap=False):
    return Corrections(taught, overlap)(found)


def triples(document):
    return [
        (document.text[slice(*r.head)], r.label, document.text[slice(*r.tail)]) for r in document.relations
    ]


@pytest.mark.parametrize("before", ["", "It rained. ", "News\n", 'She wrote: "', "Pumps, valves, etc. "])
@pytest.mark.parametrize("after", ["", " It rained.", "\n\nMore"])
def test_a_name_that_misleads_the_splitter_is_found_among_any_neighbours(before, after):
    found = marked(f"{before}They saw Panic! The Band play.{after}")
    assert named(corrected(found, marked("They saw [Panic! The Band|X] play."))) == [("Panic! The Band", "X")]


def test_taught_words_inside_another_sentence_are_left_alone():
    found = marked("[Paris Hilton|PER] met [J. Smith|PER].")
    assert corrected(found, marked("[Paris|LOC]"), marked("[Smith|ORG].")) == found


def test_a_correction_overrules_only_the_labels_that_it_looked_for():
    found = linked(
        "[Ben|PER] drove the [red truck|LOC] to [Ostby|LOC] by [air|TOOL].", [("Ben", "to", "Ostby")]
    )
    taught = linked("Ben drove the red [truck|TOOL] to Ostby by air.", annotated_labels=["TOOL"])
    result = corrected(found, taught)
    assert named(result) == [("Ben", "PER"), ("truck", "TOOL"), ("Ostby", "LOC")]
    assert triples(result) == [("Ben", "to", "Ostby")]
    assert ("red truck", "LOC") in named(corrected(found, taught, overlap=True))


def test_relations_and_mentions_follow_a_boundary_and_go_with_an_entity():
    relations = [("Ben", "at", "Orvo"), ("Ben", "in", "May")]
    found = linked("[Ben|PER] joined [Orvo|ORG] Ltd in [May|LOC]. It grew.", relations, [["Orvo", "It"]])
    result = corrected(found, marked("[Ben|PER] joined [Orvo Ltd|ORG] in May."))
    assert triples(result) == [("Ben", "at", "Orvo Ltd")]
    assert [[result.text[a:b] for a, b in cluster] for cluster in result.clusters] == [["Orvo Ltd", "It"]]


def test_the_latest_correction_holds_whether_of_a_document_or_a_sentence():
    whole, sentence = marked("[Ben|A] left. [Ines|A] came."), marked("[Ben|B] left.")
    assert named(corrected(Document(whole.text), whole, sentence)) == [("Ben", "B"), ("Ines", "A")]
    assert named(corrected(Document(whole.text), sentence, whole)) == [("Ben", "A"), ("Ines", "A")]


def test_relations_and_clusters_across_taught_sentences_hold_in_a_longer_text():
    taught = linked("[Ben|PER] left. He chose [Ostby|LOC].", [("He", "to", "Ostby")], [["Ben", "He"]])
    result = corrected(marked(f"It rained. {taught.text}"), taught)
    assert (triples(result), result.clusters) == ([("He", "to", "Ostby")], (((11, 14), (21, 23)),))


@pytest.mark.parametrize("taught_repeats", [1, 200])
def test_work_grows_no_faster_than_the_repeats(monkeypatch, taught_repeats):
    calls, original = [], _Overlay._overrules_entity
    monkeypatch.setattr(_Overlay, "_overrules_entity", lambda *own: calls.append(1) or original(*own))
    result = corrected(marked("Ben [left|X]. " * 600), marked("[Ben|PER] left. " * taught_repeats))
    assert named(result) == [("Ben", "PER")] * 600
    assert len(calls) <= 3 * 600


@given(annotated_texts(documents=3), st.booleans(), st.data())
def test_nothing_that_check_would_fault_comes_out(tmp_path, documents, overlap, data):
    found, *taught = documents
    layers = st.sets(st.sampled_from(["entities", "relations", "clusters"]), max_size=2)
    labels = st.sampled_from([None, ["a"]])
    taught = [
        replace(own, annotated_labels=data.draw(labels), **dict.fromkeys(data.draw(layers))) for own in taught
    ]
    result = corrected(found, *taught, overlap=overlap)
    assert not faults(result, tmp_path)
    assert set(taught[-1].entities or ()) <= set(result.entities)
