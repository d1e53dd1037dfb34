import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import classification_report
from support import marked

import spanlore
from spanlore import Document, SpanloreError

tags = st.sampled_from(["O", "B-a", "I-a", "B-b", "I-b"])


@given(sentences=st.lists(st.lists(st.tuples(tags, tags), min_size=1, max_size=8), min_size=1, max_size=5))
def test_agrees_with_seqeval(file, sentences):
    sentences = [*sentences, [("B-a", "B-a")]]
    sides = [[[pair[side] for pair in sentence] for sentence in sentences] for side in (0, 1)]
    paths = [
        file(f"{number}.conll", "\n".join("".join(f"w {tag}\n" for tag in sentence) for sentence in side))
        for number, side in enumerate(sides)
    ]
    ours = spanlore.score(*paths)["entities"]
    theirs = classification_report(*sides, output_dict=True, zero_division=0)
    for name, row in {"micro avg": ours, **ours["labels"]}.items():
        assert [row[key] for key in ("precision", "recall", "f1", "gold")] == pytest.approx(
            list(theirs[name].values())
        )
    paired_errors = ours["errors"]["wrong_label"] + ours["errors"]["wrong_boundary"]
    assert ours["correct"] + paired_errors + ours["errors"]["missed"] == ours["gold"]
    assert ours["correct"] + paired_errors + ours["errors"]["spurious"] == ours["predicted"]


def test_errors_are_sorted_into_kinds():
    gold = marked("[a|X] b [c d|X] [e|X] [f|X] [g|X]")
    predicted = marked("a [b|X] [c|X] d [e|Y] [f|X] g")
    errors = spanlore.score([gold], [predicted])["entities"]["errors"]
    assert errors == {"missed": 2, "spurious": 1, "wrong_boundary": 1, "wrong_label": 1}


def test_unannotated_gold_is_not_scored_and_empty_gold_is():
    predicted = [marked("[a|X]"), marked("[b|X]")]
    skipped = spanlore.score([predicted[0], Document("b")], predicted)
    assert (skipped["entities"]["precision"], skipped.notices.count("no-gold-entities")) == (1, 1)
    assert spanlore.score([predicted[0], marked("b")], predicted)["entities"]["precision"] == 0.5


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        ([], "document 1 has no counterpart"),
        ([marked("Ben")], "the text is 'Ben'"),
        ([Document("Ada")], "nothing to score"),
    ],
)
def test_files_that_do_not_match(predicted, message):
    with pytest.raises(SpanloreError, match=message):
        spanlore.score([marked("[Ada|X]")], predicted)
