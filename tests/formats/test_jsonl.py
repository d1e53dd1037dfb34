import json
from dataclasses import replace
from itertools import combinations

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import spanlore
from spanlore import Document, Entity, Notices, SpanloreError
from spanlore.formats.labelled.repair import repaired

ADA, ORVO = {"start": 0, "end": 3}, {"start": 11, "end": 15}
FULL = {
    "id": "memo-1",
    "text": "Ada joined Orvo. She runs it.",
    "entities": [
        ADA | {"label": "person", "text": "Ada", "score": 0.98},
        ORVO
        | {
            "label": "company",
            "text": "Orvo",
            "evidence": [{"source": "a.txt", "text": "Orvo makes pumps."}],
        },
    ],
    "relations": [{"head": ADA, "tail": ORVO, "label": "works for", "score": 0.9}],
    "clusters": [[ADA, {"start": 17, "end": 20}]],
    "meta": {"page": [1]},
    "words": 8,
}


@pytest.mark.parametrize(
    "record", [FULL, {"text": "", "entities": [], "relations": []}, {"text": "a\ud83d\u2028"}]
)
def test_a_record_comes_back_as_it_was(file, tmp_path, record):
    spanlore.write(spanlore.read(file("a.jsonl", json.dumps(record))), tmp_path / "b.jsonl")
    assert json.loads((tmp_path / "b.jsonl").read_bytes()) == record


@given(text=st.text())
def test_text_is_never_altered(file, text):
    assert spanlore.read(file("a.jsonl", json.dumps({"text": text}, ensure_ascii=False)))[0].text == text


@pytest.mark.parametrize(
    "content",
    [
        json.dumps([FULL], indent=2),
        json.dumps(FULL, indent=2),
        f"\r\n{json.dumps(FULL)}\r\n \r\n".encode("utf-16"),
        json.dumps(FULL).encode("utf-8-sig"),
    ],
)
def test_other_ways_to_save_json(file, content):
    assert spanlore.read(file("a.txt", content)) == spanlore.read(file("b.jsonl", json.dumps(FULL)))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "Ada"', "not valid JSON"),
        ("[1]", "expected a JSON object"),
        ('{"body": "Ada"}', '"text" is missing'),
        ('{"text": 5}', '"text" is 5, but it should be a string'),
        ('{"text": "Ada", "Entities": []}', "lower case"),
        ('{"text": "Ada", "entities": [[0, 3]]}', "should be an object"),
        ('{"text": "Ada", "entities": [{"start": 0, "end": 3}]}', '"entities.0.label" is missing'),
        ('{"text": "Ada", "entities": [{"start": 0, "end": 9, "label": "P"}]}', "0-9 lies outside its text"),
        ('{"text": "Ada", "entities": [{"start": 2, "end": 2, "label": "P"}]}', "empty or reversed"),
        ('{"text": "A a", "entities": [{"start": 1, "end": 2, "label": "P"}]}', "only white space"),
        ('{"text": "Ada", "entities": [{"start": 0, "end": 2, "label": "P", "text": "Ada"}]}', "covers 'Ad'"),
        ('{"text": "Ada", "clusters": [[{"start": -1, "end": 2}]]}', "outside its text"),
        ('{"text": "Ada", "word_offsets": [[0, 2], [1, 3]]}', "without overlap"),
        pytest.param('{"text": ' + "[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_a_bad_record_is_named_with_its_line(file, line, message):
    with pytest.raises(SpanloreError, match=rf"a\.jsonl, line 3: .*{message}"):
        spanlore.read(file("a.jsonl", f'{{"text": "fine"}}\n\n{line}\n'))


def test_spaces_in_a_label_are_plain(file):
    record = {"text": "Ada", "entities": [ADA | {"label": " job\u00a0title"}]}
    assert spanlore.read(file("a.jsonl", json.dumps(record)))[0].entities[0].label == "job title"


def test_repairs_are_returned_as_data(file):
    spans = [{"start": 0, "end": 4, "label": "X"}] * 2
    path = file("a.jsonl", json.dumps({"text": "cafe\u0301 open", "entities": spans}))
    corpus = spanlore.read(path)
    assert [entity.text for entity in corpus[0].entities] == ["cafe\u0301"]
    assert {n.kind: (n.count, n.places[0]) for n in corpus.notices} == {
        "widened": (2, f"{path}, line 1"),
        "repeated": (1, f"{path}, line 1"),
    }


@given(st.text("a é\u0301\r\n", min_size=2, max_size=8), st.data())
def test_sound_spans_skip_the_repair_and_come_out_the_same(text, data):
    spans = st.sampled_from(list(combinations(range(len(text) + 1), 2))).filter(
        lambda s: text[slice(*s)].strip()
    )
    assume(text.strip())
    document = Document(
        text, entities=[Entity(*span, "x") for span in data.draw(st.lists(spans, max_size=3))]
    )
    # A cluster takes a document the long way.
    clustered = replace(document, clusters=[[data.draw(spans)]])
    assert repaired(document, Notices()).entities == repaired(clustered, Notices()).entities
