import re
from itertools import combinations
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spanlore.text import names
from spanlore.text.names import name_key, same_name, same_name_groups, strict_key
from spanlore.text.spelling import search_key

WORDS = st.sampled_from(["left", "right", "Anna", "Berg", "dose", "ılık", "上海", "काम"])
SIGNS = st.sampled_from(["", "-", "+", "<", ">", "≤", "±", "~", "$", "€", "£", "#"])
NUMBERS = st.from_regex(r"\A[0-9]{1,3}([.,:/-][0-9]{1,2})?\Z")
UNITS = st.sampled_from(["", "%", "‰", " mg", " µg", " kg", " °C", " °F", " m²", " m³", "+", "-", "'", '"'])
NAMES = st.tuples(st.lists(WORDS, max_size=3), SIGNS, NUMBERS, UNITS)
ANY_NAME = st.text("aAsSmMiIıİéèß5²-+.' ", max_size=6)


def spelt(words, sign, number, unit):
    return " ".join([*words, f"{sign}{number}{unit}"])


@pytest.mark.parametrize(
    "names",
    [
        ("FK506", "FK-506", "FK 506", "ＦＫ５０６"),
        ("Işıkdere", "IŞIKDERE"),
        ("İncirbeli", "İNCİRBELİ", "incirbeli"),
        ("Sjögren", "sjogren", "Sjo\u0308gren"),
        ("O\u2019Brien", "O'Brien"),
        ("U.S. Steel", "US  steel"),
        ("\u22125 °C", "-5°C"),
        ("3 May", "3 MAY"),
        ("Straße", "STRASSE"),
    ],
)
def test_the_same_name(names):
    assert same_name_groups(names) == [list(names)]


@pytest.mark.parametrize(
    "names",
    [
        ("AIDS", "aids", "aid"),
        ("William", "Williams"),
        ("kır", "kir"),
        ("Hà", "Hạ"),
        ("5 mW", "5 MW", "5 Mbps", "5 MBps"),
        ("10²", "102", "10⁻²"),
        ("1e-5", "1e5"),
        ("$5", "- $5"),
        ("C", "C++", "C#"),
        ("CD4+CD8-", "CD4+CD8", "CD4+CD8+"),
        ("?", "!"),
    ],
)
def test_different_names(names):
    assert not any(same_name(*pair) for pair in combinations(names, 2))


@given(NAMES, NAMES, st.integers(0, 3))
def test_a_digit_sign_unit_or_word_always_counts(name, other, at):
    changed = (*name[:at], other[at], *name[at + 1 :])
    assert (name_key(spelt(*name)) == name_key(spelt(*changed))) == (name == changed)


@given(st.lists(WORDS, min_size=2, max_size=4, unique=True), st.randoms())
def test_word_order_counts(words, rng):
    shuffled = rng.sample(words, len(words))
    assert (name_key(" ".join(words)) == name_key(" ".join(shuffled))) == (words == shuffled)


@given(ANY_NAME, st.sampled_from([str, str.upper, str.lower, str.title, str.swapcase]))
def test_the_keys_agree_with_it(name, recased):
    other = recased(name)
    assert same_name(name, other) == same_name(other, name)
    if strict_key(name) == strict_key(other):
        assert same_name(name, other)
    if same_name(name, other):
        assert (name_key(name), search_key(name)) == (name_key(other), search_key(other))


@given(st.lists(st.sampled_from([*"aeUS15 ,.;()-", "U.S", "1e"]), max_size=8).map("".join))
@settings(max_examples=500)
def test_plain_names_are_split_as_any_other(name):
    with patch.object(names, "_PLAIN", re.compile("(?!)")):
        parts = names.name_parts.__wrapped__(name)
    assert names.name_parts(name) == parts
