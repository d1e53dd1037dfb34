"""Faults that users reported in other extractors. The contract suite holds those that need any method."""

import json

import numpy as np
import pytest
from support import marked, named

import spanlore
from spanlore import Document, Span


def knowing(train, answers, **options):
    """A model whose scorer knows the answers, so that only segmenting, windows and decoding are tried."""
    model = train([marked(f"[a|{label}]") for label in answers.values()], epochs=1, **options)
    predictor, run = model._model.predictor, model._model.predictor.network.run

    def answers_as_vectors(window, words, spans):
        texts = [window.layout.text_of(Span(*span)) for span in spans]
        classes = [model.labels.index(answers[text]) + 1 if text in answers else 0 for text in texts]
        return 20 * np.eye(len(model.labels) + 1, dtype=np.float32)[classes]

    predictor._vectors = answers_as_vectors
    predictor.network.run = lambda layer, *arrays: (
        arrays[0] if layer == "spans.classify" else run(layer, *arrays)
    )
    return model


PREDICT = {
    "zero-width": "\u200bAsk \u200c\u200d [Tomas Rehn|PER] about\u00ad it in [Lulea|LOC].",
    "newline-in-entity": "Invoice for [Petra\nLindqvist|PER], paid.",
    "subword-fragments": "She was given [zolvatrexamine|DRUG] for [1.250,75 EUR|AMOUNT].",
    "cjk": "[林美玲|PER]在[杭州|LOC]的[Nordvik公司|ORG]工作。",
}


@pytest.mark.parametrize("case", PREDICT)
def test_offsets(train, case):
    expected = marked(PREDICT[case])
    fragments = {"zol": "DRUG", "250": "AMOUNT"}
    assert knowing(train, fragments | dict(named(expected))).extract(expected.text) == expected


def test_window_edge(train):
    model = knowing(train, {"North Varden Water Authority": "ORG"}, window=32)
    for n in range(81):
        expected = marked("and " * n + "[North Varden Water Authority|ORG] replied.")
        assert model.extract(expected.text) == expected


def test_pretokenised_vs_raw(train, encoder_of, file):
    people = ["Omar Selby", "Ines Falk", "Ada Roe"]
    sentences = [f"They hired {a} , then {b} ." for a in people for b in people]
    tags = ["O", "O", "B-PER", "I-PER", "O", "O", "B-PER", "I-PER", "O"]
    rows = [
        "".join(f"{token} {tag}\n" for token, tag in zip(s.split(), tags, strict=True)) for s in sentences
    ]
    model = train(file("a.conll", "\n".join(rows)), encoder=encoder_of("roberta"))
    expected = marked("They hired [Omar Selby|PER], then [Ines Falk|PER]")
    assert model.extract(expected.text) == expected


def test_long_entity_empty_row(train):
    name = "Joint Standing Committee on the Upkeep of Rural Bridges and Minor Ferry Crossings of Upper Tarn"
    document = marked(f"The [{name}|ORG] met.")
    model = train([document, Document("", entities=[])], epochs=60)
    assert [(notice.kind, notice.count) for notice in model.notices] == [("blank", 1)]
    assert model.evaluate([document])["entities"]["recall"] == 1


def test_misaligned_span(file):
    spans = [{"start": 6, "end": 12, "label": "ORG"}, {"start": 26, "end": 37, "label": "PER"}]
    record = {"text": "An ex-Halvex engineer met  Rui Matos today.", "entities": spans}
    corpus = spanlore.read(file("a.jsonl", json.dumps(record)))
    assert corpus == [marked("An ex-[Halvex|ORG] engineer met  [Rui Matos|PER] today.")]
    assert [(notice.kind, notice.count) for notice in corpus.notices] == [("trimmed", 1)]


def test_nested(tmp_path):
    document = marked("[[Tarn Valley|LOC] Credit Union|ORG] opened.")
    assert not spanlore.write([document], tmp_path / "a.jsonl")
    assert spanlore.read(tmp_path / "a.jsonl") == [document]
    assert spanlore.write([document], tmp_path / "a.conll").count("overlap-lost") == 1
    assert named(spanlore.read(tmp_path / "a.conll")[0]) == [("Tarn Valley Credit Union", "ORG")]


def test_docstart(file):
    content = (
        "-DOCSTART- -X- -X- O\n\nUma NNP B-NP B-PER\nleft VBD B-VP O\n\nShe PRP B-NP O\nwon VBD B-VP O\n\n"
        "-DOCSTART- -X- O\nOstby NNP B-NP B-LOC\nslept VBD B-VP O"
    )
    documents = spanlore.read(file("a.conll", content))
    assert [[d.text[start:end] for start, end in d.sentences] for d in documents] == [
        ["Uma left", "She won"],
        ["Ostby slept"],
    ]
    assert [named(document) for document in documents] == [[("Uma", "PER")], [("Ostby", "LOC")]]


def test_iob1(file):
    (document,) = spanlore.read(file("a.conll", "Ask O\nAda I-PER\nRoe I-PER\nBen B-PER\nOstby I-LOC\n"))
    assert named(document) == [("Ada Roe", "PER"), ("Ben", "PER"), ("Ostby", "LOC")]


def test_label_hyphen_space(file):
    content = "May\tB-due-date\n3\tI-due-date\nJune\tB-start-date\nwelder\tB-Job Title\n"
    (document,) = spanlore.read(file("a.conll", content))
    assert named(document) == [("May 3", "due-date"), ("June", "start-date"), ("welder", "Job Title")]


def test_coref_long_doc(train):
    text = "Dana Pruitt opened the shop. " + "Rain fell on the roof. " * 1200 + "Dana Pruitt locked up."
    model = train([Document(text, clusters=[[(0, 11), (27629, 27640)]])], epochs=1, coreference_reach=30)
    assert [(notice.kind, notice.count) for notice in model.notices] == [("link-reach", 1)]
