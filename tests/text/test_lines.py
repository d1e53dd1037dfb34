import pytest
from support import PEOPLE, marked, named

from spanlore import Document
from spanlore.text.layout import Layout


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("It was checked by:\nGreta Holm\r\nSamir Nasser", 3),
        ("Greta Holm\tSamir Nasser | Finn", 3),
        ("We need these two parts\n- oil seal for the pump\n- fan blade", 3),
        ("The pump was checked by Greta\nHolm and later on by Samir\nNasser.", 1),
        ("THE PUMP WAS CHECKED BY GRETA\nHOLM.", 1),
        ("Present were Ada Roe, Finn Adler, Greta\nHolm, Samir Nasser.", 1),
    ],
)
def test_lists_and_cells_have_walls_and_wrapped_prose_has_none(text, parts):
    assert len(Layout.of(Document(text)).with_line_walls().walls) - 1 == parts


def test_a_name_ends_with_its_line_unless_the_training_data_says_otherwise(train):
    listed = [marked(f"[{who} Ben|PER]") for who in PEOPLE]
    assert all("\n" not in text for text, _ in named(train(listed, epochs=10).extract("Ines\nBen")))
    broken = [marked(f"[{who}\nBen|PER]") for who in PEOPLE]
    assert named(train(broken).extract("Ines\nBen")) == [("Ines\nBen", "PER")]


@pytest.mark.parametrize("method", ["span", "tagger"])
def test_a_name_inside_a_word_is_given_if_the_training_data_marks_such(train, method):
    data = [marked(f"[{a}|PER] w[{b}|PER] went") for a in ("Ben", "Ines") for b in ("Ben", "Ines", "Omar")]
    assert named(train(data, method=method, epochs=60).extract(data[2].text)) == [
        ("Ben", "PER"),
        ("Omar", "PER"),
    ]
