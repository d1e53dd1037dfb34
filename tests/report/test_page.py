import re
from html.parser import HTMLParser

from support import SMALL, linked, marked

import spanlore
from spanlore import Document, Entity
from spanlore.report.terminal import highlighted
from spanlore.scoring.mistakes import mistakes_in


class Page(HTMLParser):
    """The tags of a page, and its documents' text with marks as brackets."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.text, self._inside = set(), "", False
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self._inside |= ("class", "text") in attributes
        self.text += {"mark": "[", "span": "|"}.get(tag, "") if self._inside else ""

    def handle_endtag(self, tag):
        self._inside &= tag != "p"
        self.text += "]" if tag == "mark" else ""

    def handle_data(self, data):
        self.text += data if self._inside else ""


def test_nested_entities_are_drawn_in_their_text(tmp_path):
    source = "[[Tarn|LOC] Union|ORG] opened\n in [Ostby|LOC]."
    spanlore.write([marked(source)], tmp_path / "a.html")
    assert Page(tmp_path / "a.html").text == source


def test_crossing_entities_are_drawn_in_two_parts(tmp_path):
    spanlore.write([Document("abc", entities=[Entity(0, 2, "X"), Entity(1, 3, "Y")])], tmp_path / "a.html")
    assert Page(tmp_path / "a.html").text == "[a[b]|X][c|Y]"


def test_markup_stays_text(tmp_path):
    gold = marked('[<script>|"><img>] x', id="<iframe>")
    spanlore.score([gold], [marked("<script> [x|<video>]")], report=tmp_path / "a.html")
    page = Page(tmp_path / "a.html")
    assert not page.tags & {"script", "img", "iframe", "video", "link"}
    assert page.text == '[<script>|"><img>] [x|<video>]'
    assert "1 missed, 1 spurious" in (tmp_path / "a.html").read_text()


def test_text_cannot_drive_the_terminal():
    assert highlighted(marked("[Ada|PER] \x1bc")).plain == "[Ada PER] \ufffdc"


def test_a_nested_mistake_is_paired_with_the_gold_span_that_is_most_like_it():
    gold, found = (
        marked("[The [Upper Tarn|LOC] Rowing Union|ORG]"),
        marked("The Upper [Tarn|LOC] Rowing Union"),
    )
    pairs = [(own.kind, own.gold.label) for own in mistakes_in(gold, found)]
    assert pairs == [("missed", "ORG"), ("wrong_boundary", "LOC")]


def test_an_evaluation_names_its_model_its_warnings_and_mistakes_of_every_layer(model_folder, cli, tmp_path):
    spanlore.write(SMALL[:2], tmp_path / "gold.jsonl")
    cli("evaluate", model_folder, tmp_path / "gold.jsonl", "-o", tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text()
    assert f"Evaluation of {model_folder}" in page
    assert "which flatters the scores: 2" in page
    source = "[Ben|PER] left [Ostby|LOC]. He ran, and it rained."
    gold = linked(source, [("Ben", "left", "Ostby")], [["Ben", "He"]])
    found = linked(source, [("Ostby", "left", "Ben")], [["Ben", "it"]])
    spanlore.score([gold], [found], report=tmp_path / "b.html")
    assert re.findall("<tr><td>([a-z ]+)", (tmp_path / "b.html").read_text()) == [
        "wrong label or direction",
        "wrong mentions",
    ]


def test_results_tell_files_apart_and_name_those_that_were_not_read(model_folder, cli, file, tmp_path):
    for name, content in {
        "a": '{"id": 1, "text": "Ben"}',
        "b": '{"id": 1, "text": "Ines"}',
        "c": "{broken",
    }.items():
        file(f"in/{name}.jsonl", content)
    assert cli("extract", model_folder, tmp_path / "in", "-o", tmp_path / "a.html").code == 2
    page = (tmp_path / "a.html").read_text()
    assert re.findall(r"<h3>1 · .*/(\w).jsonl", page) == ["a", "b"]
    assert re.search(r"could not be read: 1 \(\S+c.jsonl", page)


def test_no_two_labels_share_a_colour(tmp_path):
    spanlore.write([marked(" ".join(f"[x|label {n}]" for n in range(60)))], tmp_path / "a.html")
    assert len(set(re.findall(r"--hue: ([\d.]+);", (tmp_path / "a.html").read_text()))) == 60
