import csv
import json
import re
import shlex
import subprocess
import sys
from dataclasses import replace

import networkx
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import QUICK, WORKSHOP, linked, marked

import spanlore
from spanlore import Document, Entity, Link, Relation, SpanloreError


def causing(source, *pairs, negated=False, ids=None, **fields):
    document = linked(source, [(head, "causes", tail) for head, tail in pairs], **fields)
    links = {text: (Link(code, code.lower()),) for text, code in (ids or {}).items()}
    return replace(
        document,
        entities=[replace(e, links=links.get(e.text)) for e in document.entities],
        relations=[
            replace(r, score=0.9, attributes={"negated": True} if negated else {}) for r in document.relations
        ],
    )


def counts(rows):
    return [tuple(row[key] for key in ("head", "tail", "documents", "mentions", "negated")) for row in rows]


def thing(text, label="X", link=None, **fields):
    """A document that is one entity."""
    return Document(text, entities=[Entity(0, len(text), label, links=link and (link,), **fields)])


def names(documents):
    return [(row["name"], row["mentions"]) for row in spanlore.facts(documents, of="things")]


def place(document, sentence, head, tail, start=0, **marks):
    offsets = {}
    for end, text in (("head", head), ("tail", tail)):
        at = start + sentence.index(text)
        offsets |= {f"{end}_text": text, f"{end}_start": at, f"{end}_end": at + len(text)}
    return {"document": document, "sentence": sentence} | offsets | marks


REPORTS = [
    causing(
        "[FK506|drug] gave [Tremor|effect].",
        ("FK506", "Tremor"),
        ids={"FK506": "TAC"},
        id="a",
        extra={"ward": 7},
    ),
    causing(
        "Hm. [Prograf|drug] gave [tremor|effect].", ("Prograf", "tremor"), ids={"Prograf": "TAC"}, id="b"
    ),
    causing("=[fk-506|drug] gave no [tremor|effect].", ("fk-506", "tremor"), negated=True, id=3),
]


def test_links_and_spellings_merge_and_denials_count_apart():
    assert spanlore.facts(REPORTS) == [
        {
            "head": "tac",
            "head_id": "TAC",
            "relation": "causes",
            "tail": "tremor",
            "tail_id": None,
            "documents": 2,
            "mentions": 2,
            "negated": 1,
            "score": 0.9,
            "evidence": [
                place("a", "FK506 gave Tremor.", "FK506", "Tremor"),
                place("b", "Prograf gave tremor.", "Prograf", "tremor", start=4),
                place(3, "=fk-506 gave no tremor.", "fk-506", "tremor", negated=True),
            ],
            "head_label": "drug",
            "tail_label": "effect",
            "head_source": None,
            "tail_source": None,
        }
    ]


def test_coreference_names_a_pronoun_in_its_own_document_only():
    documents = [
        causing(f"[{drug}|drug] came. It gave [rash|effect].", ("It", "rash"), clusters=[[drug, "It"]])
        for drug in ("Abacavir", "Aspirin", "Aspirin")
    ]
    assert counts(spanlore.facts(documents)) == [("Aspirin", "rash", 2, 2, 0), ("Abacavir", "rash", 1, 1, 0)]


def test_a_capital_that_opens_a_sentence_does_not_make_a_pronoun_the_name():
    drugs = "aspirin", "warfarin"
    documents = [linked(f"Take [{drug}|drug]. [It|drug] helps.", clusters=[[drug, "It"]]) for drug in drugs]
    assert names(documents) == [("aspirin", 2), ("warfarin", 2)]


def test_abbreviations_merge_and_nested_spans_keep_their_rows():
    long = "acute renal failure"
    documents = [
        causing(
            "[X|drug] gave [acute [renal failure|effect]|effect] ([ARF|effect]).",
            *(("X", long), ("X", "renal failure"), ("X", "ARF"), (long, "ARF")),
        ),
        causing("[X|drug] gave [ARF|effect].", ("X", "ARF")),
    ]
    assert counts(spanlore.facts(documents)) == [
        ("X", long, 2, 3, 0),
        ("X", "renal failure", 1, 1, 0),
        (long, long, 1, 1, 0),
    ]
    assert names(documents) == [(long, 3), ("X", 2), ("renal failure", 1)]


def test_an_abbreviation_renames_only_things_of_its_label():
    document = marked(
        "A [statistical analysis plan|paper] ([SAP|ORG]). Ada joined [SAP|ORG] and [SAP Labs|paper]."
    )
    assert names([document]) == [("SAP", 2), ("statistical analysis plan", 1), ("SAP Labs", 1)]


def test_an_abbreviation_reaches_the_term_of_its_long_form():
    documents = [
        marked("[acute renal failure (ARF)|X], or [ARF|X]"),
        thing("ARF"),
        thing("Acute renal failure", link=Link("7", "kidney injury")),
        thing("Kidney injury"),
    ]
    assert names(documents) == [("kidney injury", 5)]


def test_a_pronoun_that_names_no_entity_stays_in_its_document():
    documents = [
        causing("She saw [rash|effect] as she said.", ("She", "rash"), clusters=[["She", "she"]])
    ] * 2
    assert counts(spanlore.facts(documents)) == [("She", "rash", 1, 1, 0)] * 2


@pytest.mark.parametrize(
    "texts",
    [
        ["$500", "€500", "-500", "500%", "500"],
        ["+20 °C", "-20 °C", "<5 mm", ">5 mm", "HER2-", "HER2"],
        ["AIDS", "aid", "aids", "William", "Williams"],
    ],
)
def test_names_that_are_only_alike_keep_their_rows(texts):
    assert [row["name"] for row in spanlore.facts(map(thing, texts))] == texts


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(
            st.permutations(["left", "right", "shunt"]).map(" ".join),
            st.sampled_from(["", "-", "+", "<", ">", "$", "€"]),
            st.sampled_from(["5", "50", "0.5", "5.0", "6"]),
            st.sampled_from(["", "%", " mm", " mM", " mg", " °C"]),
        ).map(lambda parts: "{} {}{}{}".format(*parts)),
        min_size=2,
        max_size=25,
    )
)
def test_names_that_differ_in_a_digit_sign_unit_or_order_never_share_a_row(texts):
    rows = spanlore.facts(map(thing, texts))
    assert {row["name"]: row["mentions"] for row in rows} == {text: texts.count(text) for text in texts}


@st.composite
def tangled_documents(draw):
    """Nested and crossing entities, abbreviations, links, clusters and relations, at random."""
    text = "Ada had acute renal failure (ARF). She said ARF hurt Ada."
    words = [match.span() for match in re.finditer(r"\w+", text)]
    spans = st.lists(st.sampled_from(words), min_size=1, max_size=2).map(lambda w: (min(w)[0], max(w)[1]))
    spans |= st.sampled_from([(8, 27), (8, 33), (29, 32), (44, 47)])
    links = st.sampled_from([None, (), (Link("1"),), (Link("1", "a", 1.0, "a.csv"),), (Link("2", "b", 0.5),)])
    chosen = draw(st.lists(st.tuples(spans, st.sampled_from("XY")), max_size=8, unique=True))
    pairs = draw(st.lists(st.tuples(spans, spans).filter(lambda p: p[0] != p[1]), max_size=4, unique=True))
    return Document(
        text,
        entities=[Entity(*span, label, links=draw(links)) for span, label in chosen],
        relations=[Relation(head, tail, "r") for head, tail in pairs],
        clusters=draw(st.lists(st.lists(spans, min_size=2, max_size=4, unique=True), max_size=1)),
    )


@settings(max_examples=60)
@given(st.lists(tangled_documents(), min_size=1, max_size=3))
def test_every_entity_and_relation_is_in_a_table(documents):
    def places(of, *keys):
        rows = spanlore.facts(documents, of=of)
        assert all(row["mentions"] == len(row["evidence"]) for row in rows)
        return sorted(tuple(at[key] for key in ("document", *keys)) for row in rows for at in row["evidence"])

    numbered = list(enumerate(documents, start=1))
    assert places("things", "start", "end", "text") == sorted(
        (number, *entity.span, entity.text) for number, document in numbered for entity in document.entities
    )
    assert places("relations", "head_start", "head_end", "tail_start", "tail_end") == sorted(
        (number, *relation.head, *relation.tail)
        for number, document in numbered
        for relation in document.relations
    )


@pytest.mark.parametrize(
    ("second", "rows"),
    [
        (("effect", "1", "aspirin", 1.0, "drugs.csv"), 2),
        (("drug", "1", "aspirin", 1.0, "others.csv"), 2),
        (("drug", "1", "nausea"), 2),
        (("drug", "1", "Aspirin"), 1),
        (("drug", "1"), 1),
    ],
)
def test_an_id_belongs_to_its_list_and_a_thing_to_its_label(second, rows):
    label, *link = second
    documents = [thing("ASA", "drug", Link("1", "aspirin", 1.0, "drugs.csv")), thing("Z", label, Link(*link))]
    found = spanlore.facts(documents)
    assert (len(found), found[0]["name"], found[0]["link_source"]) == (rows, "aspirin", "drugs.csv")


def test_an_id_without_a_list_joins_neither_of_two_lists():
    links = Link("1", source="a.csv"), Link("1", source="b.csv"), Link("1")
    assert len(spanlore.facts(thing(text, link=link) for text, link in zip("ABC", links, strict=True))) == 3


def test_one_id_in_two_lists_gives_a_fact():
    document = causing("[aspirin|drug] gave [nausea|effect].", ("aspirin", "nausea"))
    document = replace(document, entities=[replace(e, links=(Link("1", e.text),)) for e in document.entities])
    assert counts(spanlore.facts([document])) == [("aspirin", "nausea", 1, 1, 0)]


@pytest.mark.parametrize("clusters", [None, [[(0, 6), (15, 21)]]])
def test_labels_keep_namesakes_apart(clusters):
    visit = marked(
        "[Jordan|person] visited [Jordan|country]", relations=[Relation((0, 6), (15, 21), "visited")]
    )
    documents = [replace(visit, clusters=clusters), thing("Jordan", "country", Link("JO"))]
    (row,) = spanlore.facts(documents)
    assert [row[key] for key in ("head_id", "tail_id", "head_label", "tail_label")] == [
        None,
        "JO",
        "person",
        "country",
    ]


@pytest.mark.parametrize("key", ["links", "candidates"])
def test_a_guess_renames_and_merges_nothing(key):
    guess = {"start": 0, "end": 9, "label": "X", key: [{"id": "E951", "name": "Aspartame", "score": 0.886}]}
    documents = [
        {"text": "aspartate", "entities": [guess]},
        thing("Aspartame", link=Link("E951", "Aspartame", 1.0)),
    ]
    rows = spanlore.facts(documents)
    assert [(row["name"], row["id"]) for row in rows] == [("aspartate", None), ("Aspartame", "E951")]
    assert rows[0]["evidence"][0]["candidate_id"] == "E951"


def test_a_relation_layer_drops_no_entity(cli, tmp_path):
    documents = [marked("[Ada|person]"), marked("[Bob|person]", relations=[])]
    assert [row["name"] for row in spanlore.facts(documents)] == ["Ada", "Bob"]
    empty = spanlore.facts(documents, of="relations")
    assert (empty, empty.notices.count("things-left-out")) == ([], 1)

    spanlore.write([*documents, *REPORTS], source := tmp_path / "in.jsonl")
    assert "--of things" in cli("facts", source, "-o", tmp_path / "relations.csv").err
    assert "Ada" not in (tmp_path / "relations.csv").read_text()
    for name, options in {"a.csv": ("--of", "things"), "a.html": (), "a.graphml": ()}.items():
        assert "left out" not in cli("facts", source, "-o", tmp_path / name, *options).err
        assert "Ada" in (tmp_path / name).read_text()


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "html", "graphml"])
def test_a_table_of_things_says_where_they_were_found(tmp_path, suffix):
    rows = spanlore.facts(
        [marked("Hm. [Ada|person] left early.", id="doc-77")], output=tmp_path / f"a.{suffix}"
    )
    assert re.search(r"doc-77.*Ada left early\..*4.*7", (tmp_path / f"a.{suffix}").read_text())
    assert rows[0]["evidence"] == [
        {"document": "doc-77", "sentence": "Ada left early.", "text": "Ada", "start": 4, "end": 7}
    ]


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_the_second_of_two_writers_refuses(tmp_path, suffix):
    target = tmp_path / f"same.{suffix}"

    def overtaken():
        target.write_text("first")
        yield thing("Ada")

    with pytest.raises(SpanloreError, match="already exists"):
        spanlore.facts(overtaken(), output=target)
    assert target.read_text() == "first"


@pytest.mark.skipif(sys.platform == "win32", reason="limits the size of files with ulimit")
@pytest.mark.parametrize(("documents", "suffix"), [(2500, "csv"), (200, "xlsx")])
def test_no_room_for_temporary_files_is_one_message(tmp_path, documents, suffix):
    spanlore.write(
        [linked(f"[Ada|X] {'sees ' * 200}[Ben|X]", [("Ada", "r", "Ben")])] * documents, tmp_path / "in.jsonl"
    )
    command = f"ulimit -f 128; {shlex.quote(sys.executable)} -m spanlore facts in.jsonl -o out.{suffix}"
    run = subprocess.run(["sh", "-c", command], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (run.returncode, run.stderr.count("\n")) == (2, 1)
    assert "Free some space" in run.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["in.jsonl"]


def test_a_spelling_that_two_terms_share_merges_with_neither():
    documents = [
        causing("[Ax|drug] gave [rash|effect].", ("Ax", "rash"), ids=ids)
        for ids in ({"Ax": "A"}, {"Ax": "B"}, {})
    ]
    assert [row["head_id"] for row in spanlore.facts(documents)] == ["A", "B", None]


def test_every_output(cli, tmp_path):
    spanlore.write(REPORTS, tmp_path / "in.jsonl")
    for suffix in ("csv", "xlsx", "jsonl", "graphml"):
        assert cli("facts", tmp_path / "in.jsonl", "-o", tmp_path / f"out.{suffix}").code == 0
    (row,) = csv.DictReader((tmp_path / "out.csv").open(newline=""))
    assert row["evidence"].split("\n")[2] == "3 (negated): =fk-506 gave no tremor. [1-7, 16-22]"
    assert [json.loads((tmp_path / "out.jsonl").read_text())] == spanlore.facts(REPORTS)
    ((_, _, edge),) = networkx.read_graphml(tmp_path / "out.graphml").edges(data=True)
    assert (edge["relation"], edge["documents"], edge["negated"]) == ("causes", 2, 1)
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    header, *mentions = book["mentions"].values
    assert book.sheetnames == ["facts", "mentions", "things", "mentions of things"]
    assert [mention[header.index("ward")] for mention in mentions] == [7, None, None]
    assert {cell.data_type for line in book["mentions"] for cell in line} <= {"s", "n", "b"}


def test_mistakes(tmp_path):
    with pytest.raises(SpanloreError, match="no annotated document"):
        spanlore.facts([Document("Ben")])
    with pytest.raises(SpanloreError, match="Choose records, relations or things"):
        spanlore.facts([marked("[Ben|PER]")], of="people")
    with pytest.raises(SpanloreError, match=r"\.xlsx, \.csv"):
        spanlore.facts([marked("[Ben|PER]")], output=tmp_path / "a.conll")


def test_the_how_to(cli, encoder, file, tmp_path, monkeypatch):
    """Its own commands, with a tiny encoder."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(WORKSHOP.parent)
    config = file("tiny.toml", "".join(f"{name} = {json.dumps(value)}\n" for name, value in QUICK.items()))
    page = (WORKSHOP.parents[1] / "docs/how-to/facts.md").read_text()
    for line in re.search(r"```sh\n(.*?)```", page, re.S)[1].splitlines():
        _, *words = shlex.split(line, comments=True)
        tiny = ("--encoder", encoder, "--config", config, "--epochs", 25) if words[0] == "train" else ()
        assert cli(*words, *tiny).code == 0
    book = openpyxl.load_workbook("facts.xlsx")
    header, *mentions = book["mentions"].values
    assert book["facts"].max_row > 1
    assert {"site", "document"} <= set(header)
    assert all(mention[header.index("document")].startswith("R-") for mention in mentions)
