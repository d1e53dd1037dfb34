import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from spanlore import Document, Span
from spanlore.text.layout import Layout
from spanlore.text.words import join_tokens, split_words, widen_to_graphemes

awkward = st.text(
    "aZ9 .,'-\n\r\u0301\u200d\u200b\u00ad\ufe0f\U0001f469\U0001f3fd\U0001f1f8林のก\u0e49한क\u094d\u093f"
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ada's ex-Halvex pump, 1.250,75 EUR.", "Ada 's ex - Halvex pump , 1.250,75 EUR ."),
        ("林美玲在Nordvik公司。", "林 美 玲 在 Nordvik 公 司 。"),
        ("東京タワーへ", "東 京 タ ワ ー へ"),
        ("서울에서", "서 울 에 서"),
        ("दिल्ली में", "दिल्ली में"),
        ("Ost\u00adby\u00ad \u200bcafe\u0301", "Ost\u00adby cafe\u0301"),
        ("a👩🏽\u200d🔧b", "a 👩🏽\u200d🔧 b"),
    ],
)
def test_words(text, expected):
    assert [text[start:end] for start, end in split_words(text)] == expected.split(" ")


@given(awkward | st.text())
def test_words_keep_graphemes_whole(text):
    boundaries = {0, *(match.end() for match in regex.finditer(r"\X", text))}
    assert {edge for word in split_words(text) for edge in word} <= boundaries


def test_tokens_are_joined_without_spaces_only_inside_unspaced_scripts():
    assert join_tokens([["林", "美", "，", "Ada", "."], ["서울", "시"]])[0] == "林美， Ada . 서울 시"


def test_a_span_is_widened_to_its_graphemes():
    assert widen_to_graphemes("cafe\u0301s", Span(0, 4)) == (0, 5)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_blank_line_is_a_wall_and_a_guessed_sentence_end_is_not(line_end):
    layout = Layout.of(Document("Ada left. Ben\nRoe stayed.\n\nEnd".replace("\n", line_end)))
    assert (layout.sentences, layout.walls) == ([0, 3, 7, 8], [0, 7, 8])


def test_sentences_are_found_throughout_a_long_text():
    assert Layout.of(Document("Ada left the shop. " * 2000)).sentences == list(range(0, 10001, 5))


def test_given_words_limit_where_an_entity_may_end():
    layout = Layout.of(Document("ex-Halvex man", words=[Span(0, 9), Span(10, 13)]))
    allowed = [layout.respects_given_words(Span(*span)) for span in [(0, 3), (2, 3), (0, 4), (0, 1)]]
    assert allowed == [True, False, True, False]
