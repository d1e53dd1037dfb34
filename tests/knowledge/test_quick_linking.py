"""Each short cut in linking, against the long way."""

from dataclasses import replace
from itertools import product
from math import prod

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import marked

import spanlore
from spanlore import Link
from spanlore.knowledge.base import store_of
from spanlore.knowledge.meanings import DEFAULT_ENCODER, SentenceEncoder
from spanlore.knowledge.sources import Knowledge
from spanlore.knowledge.terms import nearest
from spanlore.knowledge.terms.linking import Linker
from spanlore.knowledge.terms.lists import TermLists
from spanlore.knowledge.terms.rewording import Rewordings

ORGANS = {
    "renal": "kidney",
    "hepatic": "liver",
    "cardiac": "heart",
    "pulmonary": "lung",
    "gastric": "stomach",
}
ILLS = {
    "tumor": "cancer",
    "hemorrhage": "bleeding",
    "injury": "damage",
    "infection": "infections",
    "pain": "ache",
}
KINDS = ("", "acute", "chronic", "familial", "juvenile", "severe", "recurrent", "benign")
LISTED = [" ".join(words).strip() for words in product(KINDS, ORGANS, ILLS)]


@pytest.fixture
def listing(file, tmp_path, monkeypatch):
    monkeypatch.setenv("SPANLORE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(nearest, "MOST_READ", 0)

    def add(rows):
        kb = spanlore.KnowledgeBase(tmp_path / "list.kb")
        kb.add(
            file(
                "list.csv",
                "\n".join(["name,synonyms", *(f"{row}," if "," not in row else row for row in rows)]),
            ),
            terms=True,
        )
        return kb

    return add


def test_the_shortlist_mostly_holds_the_name_that_reading_the_whole_list_finds(listing, monkeypatch):
    def nearest_names():
        return [[found.text for found, _ in find(name, [""])[:1]] for name in names]

    find = nearest.NearestNames(TermLists(store_of(listing(LISTED))), SentenceEncoder.named(DEFAULT_ENCODER))
    names = [f"chronic {organ} {ill}" for organ, ill in product(ORGANS.values(), ILLS.values())]
    quick = nearest_names()
    monkeypatch.setattr(nearest, "MOST_READ", len(LISTED))
    plain = nearest_names()
    assert plain == [[f"chronic {organ} {ill}"] for organ, ill in product(ORGANS, ILLS)]
    # A word of several subwords, each without a meaning, is what it misses.
    assert all(
        ours == theirs for ours, theirs in zip(quick, plain, strict=True) if "hemorrhage" not in theirs[0]
    )


def test_the_first_link_reads_a_few_names_and_the_cache_changes_nothing(listing, encoder, monkeypatch):
    kb, read, call = listing(LISTED), [], SentenceEncoder.__call__
    monkeypatch.setattr(
        SentenceEncoder, "__call__", lambda self, texts: read.extend(texts) or call(self, texts)
    )
    first, second = (
        repr(next(spanlore.link(kb, [marked("[liver ache|x]")], encoder=encoder)).entities[0].candidates)
        for _ in range(2)
    )
    assert (first, len(read)) == (second, 2 + nearest.COMPARED)
    assert "Link" in first


@pytest.mark.parametrize("rows", [["?"], ["a"], ["?", "上海", "a b"]])
def test_a_list_with_hardly_a_word_is_searched_by_meaning(listing, encoder, rows):
    (document,) = spanlore.link(listing(rows), [marked("[liver ache|x]")], encoder=encoder)
    assert document.entities[0].links == ()


def test_trials_are_counted_once_for_the_same_lists_and_examples(listing, monkeypatch):
    def trials(kb, code):
        document = marked("[tacrolimis|x]")
        example = replace(document, entities=[replace(document.entities[0], links=(Link(code),))])
        return Knowledge(store_of(kb), [example]).summary.link_trials, len(counted)

    kb, counted, count = listing(["tacrolimus", "aspirin"]), [], Linker._counted
    monkeypatch.setattr(Linker, "_counted", lambda *given: counted.append(1) or count(*given))
    assert trials(kb, "tacrolimus") == trials(kb, "tacrolimus") == ({"slip": (1, 1)}, 1)
    assert trials(kb, "aspirin") == ({"slip": (0, 1)}, 2)
    assert trials(listing(["tacrolimus", "aspirin,tacrolimist"]), "aspirin") == ({}, 3)


@settings(max_examples=30)
@given(st.data())
def test_a_rewording_is_given_up_only_where_counting_all_its_changes_would(listing, data):
    rows = [f"{organ} tumor,{organ} cancer|acute {organ} tumor|{ORGANS[organ]} tumor" for organ in ORGANS]
    lists = TermLists(store_of(listing([*rows, "kidney pain,renal pain", "acute renal pain", "renal ache"])))
    rewordings, words = (
        Rewordings(lists),
        st.sampled_from(["tumor", "cancer", "acute", "renal", "kidney", "new"]),
    )
    (a, b, c), least = (
        data.draw(st.lists(words, min_size=3, max_size=3, unique=True)),
        data.draw(st.floats(0.01, 0.3)),
    )
    counts = lists.word_counts([a, b, c])

    def changed(word):
        return rewordings._counted(*sorted([word, c], key=lambda either: counts.get(either, 0)))

    support = max(prod([changed(x), rewordings._counted(y, "")]) for x, y in ((a, b), (b, a)))
    assert rewordings.bear_out({a, b}, {c}, least) == (support >= least)
    assert rewordings.bear_out({"acute", "tumor"}, {"cancer"}, 0.3)
