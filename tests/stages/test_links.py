import json
from dataclasses import replace

import pytest
from support import marked

import spanlore
from spanlore import Link, SpanloreError
from spanlore.knowledge.terms import linking

TERMS = """id,name,synonyms,label,description
D1,tacrolimus,FK506,drug,
D2,beta blocker,,drug,
E1,acute renal failure,,effect,
E2,myocardial infarction,,effect,
E3,type 1 diabetes,,effect,
E4,acute rheumatic fever,ARF,effect,
C1,Jordan,,country,
P1,Jordan,,person,
P2,Greta Holm,,person,
M1,Mercury,,thing,The planet nearest to the sun
M2,Mercury,,thing,A liquid metal that is toxic
"""


@pytest.fixture
def kb(file, tmp_path):
    kb = spanlore.KnowledgeBase(tmp_path / "terms.kb")
    kb.add(file("terms.csv", TERMS), terms=True)
    return kb


def ids(kb, *texts, **options):
    linked = spanlore.link(kb, map(marked, texts), **{"spelling_only": True} | options)
    return [entity.links[0].id if entity.links else entity.links for own in linked for entity in own.entities]


def with_link(text, *codes):
    document = marked(text)
    return replace(document, entities=[replace(document.entities[0], links=tuple(map(Link, codes)))])


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("TACROLIMUS|drug", "D1"),
        ("fk-506|Drugs", "D1"),
        ("tacrolimis|drug", "D1"),
        ("betablockers|drug", "D2"),
        ("renal failure, acute|effect", "E1"),
        ("Jordan|PER", "P1"),
        ("Jordan|country", "C1"),
        ("tacrolimus|medicine", "D1"),
        ("tacrolimus|person", ()),
        ("type 2 diabetes|effect", ()),
        ("aspirin|drug", ()),
        ("?|drug", ()),
    ],
)
def test_by_spelling_and_label(kb, name, code):
    assert ids(kb, f"[{name}]") == [code]


def test_an_abbreviation_takes_the_id_of_its_long_form(kb):
    assert ids(kb, "[ARF|effect] came. [Acute renal failure|effect] (ARF).", "[ARF|effect]") == [
        "E1",
        "E1",
        "E4",
    ]


def test_by_meaning_and_context_on_a_real_encoder(kb, monkeypatch):
    texts = [
        "[heart attack|effect]",
        "[Mercury|thing] orbits fast.",
        "The thermometer leaked [mercury|thing].",
    ]
    unlisted = ["[Greta Lind|person]", "[type 2 diabetes|effect]", "[sirolimus|drug]", "[broken leg|effect]"]
    assert ids(kb, *texts, *unlisted, spelling_only=False) == ["E2", "M1", "M2", (), (), (), ()]
    monkeypatch.setattr(linking, "MOST_EMBEDDED", 0)
    assert ids(kb, "[sudden renal failure|effect]", texts[0], spelling_only=False) == ["E1", ()]


def test_links_in_labelled_documents_become_synonyms_until_their_file_goes(kb, tmp_path):
    spanlore.write([with_link("Take [Prograf|drug].", "D1")], tmp_path / "notes.jsonl")
    kb.add(tmp_path / "notes.jsonl")
    assert ids(kb, "[prograf|drug]") == ["D1"]
    kb.remove(tmp_path / "notes.jsonl")
    assert ids(kb, "[prograf|drug]") == [()]


def test_the_command_replaces_links_and_score_measures_them(cli, kb, tmp_path):
    gold = [
        with_link("[FK506|drug]", "D9", "D1"),
        with_link("[Jordan|person]", "C1"),
        with_link("[x|drug]"),
        marked("[Jordan|country]"),
    ]
    spanlore.write(gold, tmp_path / "gold.jsonl")
    outcome = cli("link", kb.path, tmp_path / "gold.jsonl", "-o", tmp_path / "out.jsonl", "--spelling-only")
    assert "linked: 3; in no list: 1" in outcome.err
    scores = json.loads(cli("score", tmp_path / "gold.jsonl", tmp_path / "out.jsonl", "--json").out)["links"]
    assert [scores[key] for key in ("correct", "predicted", "gold", "accuracy")] == [1, 2, 2, 2 / 3]


def test_a_base_without_terms_is_refused(file, tmp_path):
    (kb := spanlore.KnowledgeBase(tmp_path / "a.kb")).add(file("a.txt", "Ostby"))
    with pytest.raises(SpanloreError, match="holds no terms"):
        spanlore.link(kb, [])


@pytest.mark.parametrize("suffix", [".jsonl", ".parquet", ".spacy", ".brat", ".prodigy.jsonl"])
def test_formats_that_give_links_back(tmp_path, suffix):
    spanlore.write([with_link("Take [FK506|drug] now.", "007 a:b")], tmp_path / f"a{suffix}")
    assert spanlore.read(tmp_path / f"a{suffix}")[0].entities[0].links == (Link("007 a:b"),)


@pytest.mark.parametrize("suffix", [".csv", ".graphml", ".html", ".label-studio.json", ".conll"])
def test_other_formats_show_them_or_say_so(tmp_path, suffix):
    notices = spanlore.write([with_link("Take [FK506|drug] now.", "D007<b>")], tmp_path / f"a{suffix}")
    written = (tmp_path / f"a{suffix}").read_text()
    assert ("D007" in written) != bool(notices.count("links-lost"))
    assert "D007<b>" not in written or suffix not in (".html", ".graphml")
