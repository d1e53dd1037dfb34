from html.parser import HTMLParser

from support import marked

import spanlore
from spanlore import Document, Entity
from spanlore.report.terminal import highlighted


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
    assert page.text == "<script> [x|<video>]"
    assert "1 missed, 1 spurious" in (tmp_path / "a.html").read_text()


def test_text_cannot_drive_the_terminal():
    assert highlighted(marked("[Ada|PER] \x1bc")).plain == "[Ada PER] \ufffdc"
