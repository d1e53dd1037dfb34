from dataclasses import replace
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scorch import scores as scorch
from support import linked

import spanlore
from spanlore import Document


def partition(homes):
    return [{at for at, home in enumerate(homes) if home == number} for number in sorted(set(homes) - {0})]


homes = st.lists(st.integers(0, 4), max_size=10).map(lambda rest: [1, 1, *rest]).flatmap(st.permutations)


@given(st.lists(st.tuples(homes.map(partition), homes.map(partition)), min_size=1, max_size=3))
def test_coreference_agrees_with_scorch(pairs):
    gold, predicted = (
        [
            Document("x" * 12, clusters=[[(at, at + 1) for at in cluster] for cluster in pair[side]])
            for pair in pairs
        ]
        for side in (0, 1)
    )
    key, response = (
        [{(n, at) for at in cluster} for n, pair in enumerate(pairs) for cluster in pair[side]]
        for side in (0, 1)
    )
    ours = spanlore.score(gold, predicted)["coreference"]
    theirs = {name: getattr(scorch, name)(key, response) for name in ("muc", "b_cubed", "ceaf_e")}
    for name, expected in theirs.items():
        assert [ours[name][part] for part in ("recall", "precision", "f1")] == pytest.approx(expected)
    assert ours["f1"] == pytest.approx(mean(f1 for *_, f1 in theirs.values()))


def test_no_clusters_score_zero():
    gold = linked("a b", clusters=[["a", "b"]])
    for pair in ((gold, linked("a b")), (linked("a b"), gold)):
        assert spanlore.score(pair[:1], pair[1:])["coreference"]["f1"] == 0


def test_relations_by_spans_direction_and_label():
    gold = linked(
        "[a|X] [b|X] [c|X] [d|X]", [("a", "r", "b"), ("b", "r", "c"), ("c", "s", "d"), ("a", "r", "d")]
    )
    predicted = linked(
        "[a|Y] [b|X] [c|X] [d|X]", [("a", "r", "b"), ("b", "r", "c"), ("d", "s", "c"), ("a", "s", "d")]
    )
    directed, either = (
        spanlore.score([gold], [predicted], symmetric=labels)["relations"] for labels in ([], ["s"])
    )
    assert (directed["f1"], directed["strict"]["f1"], either["f1"]) == (0.5, 0.25, 0.75)


def test_only_layers_on_both_sides_are_scored():
    gold = linked("[a|X] [b|X]", [("a", "r", "b")])
    assert list(spanlore.score([replace(gold, clusters=None)], [replace(gold, relations=None)])) == [
        "entities"
    ]
