import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import marked

import spanlore
from spanlore import Document, Entity, Link, Span, SpanloreError
from spanlore.core.annotations import Field, Record
from spanlore.knowledge.base import store_of
from spanlore.knowledge.sources import Knowledge
from spanlore.knowledge.terms import nearest
from spanlore.stages.links import with_links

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
    return [
        entity.links[0].id if entity.links else entity.links
        for document in linked
        for entity in document.entities
    ]


def guesses(kb, *texts, **options):
    linked = spanlore.link(kb, map(marked, texts), **{"spelling_only": True} | options)
    return [[term.id for term in entity.candidates] for document in linked for entity in document.entities]


@pytest.fixture
def listing(file, tmp_path):
    def add(*rows, name="list.csv", **options):
        kb = spanlore.KnowledgeBase(tmp_path / "list.kb")
        kb.add(file(name, "\n".join(["id,name,synonyms", *rows])), terms=True, **options)
        return kb

    return add


def with_link(text, *codes):
    document = marked(text)
    return replace(document, entities=[replace(document.entities[0], links=tuple(map(Link, codes)))])


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("TACROLIMUS|drug", "D1"),
        ("fk-506|Drugs", "D1"),
        ("tacrolimis|drug", ()),
        ("betablockers|drug", "D2"),
        ("renal failure, acute|effect", ()),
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
        "The thermometer leaked toxic [mercury|thing].",
    ]
    unlisted = ["[Greta Lind|person]", "[type 2 diabetes|effect]", "[sirolimus|drug]", "[broken leg|effect]"]
    assert ids(kb, *texts, *unlisted, spelling_only=False) == [(), "M1", "M2", (), (), (), ()]
    assert guesses(kb, texts[0], spelling_only=False)[0][0] == "E2"
    monkeypatch.setattr(nearest, "MOST_HELD", 0)
    assert guesses(kb, "[sudden renal failure|effect]", texts[0], spelling_only=False) == [["E1"], []]


@pytest.mark.parametrize(
    ("listed", "name"),
    [
        ("HER2", "HER2-"),
        ("blood group A+", "blood group A-"),
        ("left-to-right shunt", "right-to-left shunt"),
        ("Thomas Martin", "Martin Thomas"),
        ("nitrate", "nitrite"),
        ("Jensen", "Jansen"),
        ("William", "Williams"),
        ("Aspartame", "aspartate"),
        ("AIDS", "aids"),
        ("5 MW laser", "5 mW laser"),
    ],
)
@pytest.mark.parametrize("spelling_only", [True, False])
def test_a_name_that_only_looks_like_a_term_is_no_link_and_has_no_evidence(
    listing, listed, name, spelling_only
):
    kb, text = listing(f"1,{listed},", "2,migraine,"), marked(f"[{listed}|x] and [{name}|x]")
    same, other = next(spanlore.link(kb, [text], spelling_only=spelling_only)).entities
    assert (same.links, other.links, other.evidence) == ((Link("1"),), (), ())
    assert same.links[0].score >= 0.9 > max((term.score for term in other.candidates), default=0)


@settings(max_examples=15)
@given(st.data())
def test_names_that_differ_in_a_digit_sign_unit_or_order_share_no_link(tmp_path_factory, data):
    name = st.builds(
        "{0[0]} {0[1]} {1}{2} {3}".format,
        st.permutations(["left", "right"]),
        st.sampled_from(["", "-", "+", "<", "$"]),
        st.sampled_from(["5", "50", "5.0", "0.5"]),
        st.sampled_from(["mm", "mM", "mg", "%"]),
    )
    listed, *others = data.draw(st.lists(name, min_size=20, max_size=20, unique=True))
    (folder := tmp_path_factory.mktemp("links")).joinpath("a.csv").write_text(f"id,name\n1,{listed}\n")
    (kb := spanlore.KnowledgeBase(folder / "a.kb")).add(folder / "a.csv", terms=True)
    assert ids(kb, "; ".join(f"[{name}|x]" for name in [listed, *others])) == ["1", *[()] * len(others)]


def test_forms_that_the_list_or_the_document_bear_out_are_links(listing):
    kb = listing(
        "1,gum disease,gum disorder",
        "2,eye disease,eye disorder",
        "3,inherited lysosomal storage disease,",
        '4,"Failure, Renal",',
        "5,bone tumor,",
        "6,Orvo Halvex Pumps,",
    )
    names = ["inherited lysosomal storage disorder", "renal failures", "bone tumour", "Orvo Halvex"]
    assert ids(kb, *(f"[{name}|x]" for name in names)) == ["3", "4", "5", ()]
    assert ids(kb, "[Orvo Halvex Pumps|x] grew. [Orvo Halvex|x] hires.") == ["6", "6"]


def test_namesakes_are_guesses_until_people_choose_one(listing, tmp_path):
    kb = listing(*(f"{number},John Smith," for number in range(3000)))
    assert (ids(kb, "[John Smith|x]"), guesses(kb, "[John Smith|x]")) == ([()], [["0", "1", "2"]])
    spanlore.write([with_link("[John Smith|x]", "77")], tmp_path / "notes.jsonl")
    kb.add(tmp_path / "notes.jsonl")
    assert ids(kb, "[John Smith|x]") == ["77"]


@pytest.mark.parametrize("slips_are_right", [True, False])
def test_people_s_links_say_how_far_a_slip_is_trusted(listing, tmp_path, slips_are_right):
    names = [f"{first * 2}{second * 2}vex" for first in "bcdfgh" for second in "klmnp"]
    kb = listing(*(f"{name},{name}," for name in [*names, "tacrolimus"]))
    examples = [with_link(f"[{name}t|x]", *[name] * slips_are_right) for name in names]
    summary = Knowledge(store_of(kb), examples).summary
    exported = with_links(marked("[tacrolimis|x]"), Knowledge(store_of(kb), stored_summary=summary))
    assert bool(exported.entities[0].links) == slips_are_right
    spanlore.write(examples, tmp_path / "notes.jsonl")
    kb.add(tmp_path / "notes.jsonl")
    assert ids(kb, "[tacrolimis|x]") == ["tacrolimus" if slips_are_right else ()]


def test_names_that_were_listed_after_people_linked_them_cost_no_trust(listing, tmp_path):
    names = [f"part {number}" for number in range(20)]
    kb = listing(*(f"{name},{name}," for name in names))
    spanlore.write([with_link(f"[{name}|x]") for name in names[1:]], tmp_path / "notes.jsonl")
    kb.add(tmp_path / "notes.jsonl")
    assert ids(kb, "[part 0|x]") == ["part 0"]


def test_an_id_belongs_to_its_list(listing, file, tmp_path):
    def sources():
        (document,) = spanlore.link(kb, [marked("[aspirin|x], [nausea|x], [queasy|x]")], spelling_only=True)
        assert str(tmp_path) not in repr(document)
        return [(link.id, link.name, link.source) for entity in document.entities for link in entity.links]

    kb = listing("1,aspirin,")
    (tmp_path / "b").mkdir()
    notices = kb.add(file("b/list.csv", "id,name\n1,nausea\n"), terms=True).notices
    assert notices.count("shared-id") == 1
    expected = [("1", "aspirin", "list.csv"), ("1", "nausea", "list.csv (2)")]
    assert sources() == expected
    listing("1,aspirin,ASA")
    queasy = Entity(0, 6, "x", links=(Link("1", source="list.csv (2)"),))
    spanlore.write([Document("queasy", entities=[queasy])], tmp_path / "notes.jsonl")
    kb.add(tmp_path / "notes.jsonl")
    assert sources() == [*expected, expected[1]]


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
    assert "linked: 3; with only a guess, under `candidates`: 0; in no list: 1" in outcome.err
    scores = json.loads(cli("score", tmp_path / "gold.jsonl", tmp_path / "out.jsonl", "--json").out)["links"]
    assert [scores[key] for key in ("correct", "predicted", "gold", "accuracy")] == [1, 2, 2, 2 / 3]


def test_a_field_is_linked_as_its_entity_is_or_else_by_its_role_and_spelling(kb):
    document = marked("[Jordan|country], Jordan, Jordan, FK506, tacrolimis, FK506")
    fields = (
        Field("person", 0, 6),
        Field("person", 8, 14, links=(Link("old"),)),
        Field("subject", 16, 22),
        Field("treatment", 24, 29),
        Field("drug", 31, 41),
        Field("dose", 43, 48, value={"amount": 506}),
    )
    with_entity = replace(document, records=[Record("case", Span(0, 6), fields)])
    both, alone = spanlore.link(kb, [with_entity, replace(with_entity, entities=None)], spelling_only=True)
    for linked, first in ((both, "C1"), (alone, "P1")):
        found = [field.links and field.links[0].id for field in linked.records[0].fields]
        assert found == [first, "P1", (), "D1", (), None]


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
