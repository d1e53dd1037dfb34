"""The pages of results, of an evaluation and of facts, in Chromium."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect
from support import linked, marked

import spanlore
from spanlore import Document, Entity, Field, Link, Record, Span

# The words of an element's text, without captions, from left to right.
WORDS_AS_LAID_OUT = """(root) => {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT), words = [];
    for (let node; (node = walker.nextNode()); ) {
        for (const word of node.parentElement.closest(".label, .note") ? [] : node.data.matchAll(/\\p{L}+/gu)) {
            const range = new Range();
            range.setStart(node, word.index);
            range.setEnd(node, word.index + word[0].length);
            words.push([range.getBoundingClientRect().x, word[0]]);
        }
    }
    return words.sort((a, b) => a[0] - b[0]).map(([, word]) => word);
}"""


@pytest.fixture
def shown(visit, tmp_path):
    def show(**options):
        (page := visit("data:,", **options)).set_content((tmp_path / "page.html").read_text())
        return page

    return show


def left(who, place, **fields):
    return linked(f"[{who}|PER] left [{place}|LOC].", [(who, "left", place)], **fields)


def test_marks_leave_arabic_in_its_order(shown, visit, served, tmp_path):
    sources = [
        "[ليلى|PER] [[جامعة|X] [القاهرة|LOC]|ORG]",
        "[ليلى|PER] Halvex زارت",
        "Ask [ليلى|PER] [حسن|PER] now",
    ]
    orders = [["القاهرة", "جامعة", "ليلى"], ["زارت", "Halvex", "ليلى"], ["Ask", "حسن", "ليلى", "now"]]
    spanlore.write(map(marked, sources), tmp_path / "page.html")
    assert [text.evaluate(WORDS_AS_LAID_OUT) for text in shown().locator(".text").all()] == orders
    assert visit(served(marked(sources[0]))).locator(".sentence").evaluate(WORDS_AS_LAID_OUT) == orders[0]


def test_with_one_label_chosen_the_other_labels_tags_are_hidden(shown, tmp_path):
    spanlore.write([left("Ada", "Ostby"), marked("The [[Tarn|LOC] Union|ORG]")], tmp_path / "page.html")
    page = shown()
    page.click(".filters >> text=LOC")
    expect(page.locator("article :is(.label, .arrow):visible")).to_have_text(["LOC", "LOC"])
    page.click(".filters >> text=left")
    expect(page.locator("article :is(.label, .arrow):visible")).to_have_text(["left →"])


def test_facts_are_sorted_and_searched_without_accents(shown, visit, served, tmp_path):
    stories = [left(who, "Ostby", id=n) for n, who in enumerate(["Łukasz Müller", "José", "Łukasz Müller"])]
    spanlore.facts(stories, output=tmp_path / "page.html")
    page, workbench = shown(), visit(served(*stories) + "#documents")
    expect(heads := page.locator("tbody td:first-child")).to_have_text(["Łukasz Müller", "José"])
    page.click("th >> text=head")
    expect(heads).to_have_text(["José", "Łukasz Müller"])
    for typed, found in (("jose", "José"), ("lukasz MULLER", "Łukasz Müller")):
        page.fill("#search", typed)
        expect(heads).to_have_text([found])
    workbench.fill("#words", "jose")
    expect(workbench.locator("#document-list .quiet")).to_have_text(["José left Ostby."])


def test_records_are_sorted_by_their_amounts_whatever_their_roles_are_called(shown, tmp_path):
    def dosed(dose):
        fields = Field("head", 0, 3), Field("evidence", 4, 4 + len(dose))
        return Document(f"<b> {dose}", records=[Record("dosing", Span(0, 3), fields)])

    spanlore.facts(map(dosed, ["20 mg", "1 g", "300 mg"]), output=tmp_path / "page.html")
    page = shown()
    page.click("th >> text=evidence (amount)")
    expect(page.locator("td[data-column=evidence]")).to_have_text(["1 g", "300 mg", "20 mg"])
    page.fill("#search", "300")
    expect(page.locator("td[data-column=head]")).to_have_text(["<b>"])


def test_the_graph_has_every_neighbour_and_follows_the_search(shown, tmp_path):
    people = [f"Ada{letter}" for letter in "abcdefghijklmnopqrst"]
    spanlore.facts(
        [*(left(who, "Ostby") for who in people), left("Ben", "Lulea")], output=tmp_path / "page.html"
    )
    page = shown()
    page.fill("#search", "adab")
    page.click("tbody >> text=Ostby")
    expect(page.locator("#graph .thing")).to_have_text(people)
    page.fill("#search", "ben")
    expect(page.locator("#graph")).to_be_hidden()
    expect(page.locator("tbody td:first-child")).to_have_text(["Ben"])


def test_facts_show_what_is_uncertain_and_no_column_is_clipped(shown, tmp_path):
    story = left("Hydroxychloroquinesulfatetablets" * 2, "Ostby", id="reports/2024/" + "long_name_" * 9)
    doubted = replace(story.relations[0], attributes={"uncertain": True})
    spanlore.facts([replace(story, relations=[doubted]), story], output=tmp_path / "page.html")
    page = shown()
    expect(page.locator("td[data-column=uncertain]")).to_have_text("1")
    page.click("tbody >> text=Ostby")
    page.click("summary")
    for media, width in (("screen", 1280), ("screen", 900), ("screen", 375), ("print", 700)):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        edges = page.locator("th, td, li").evaluate_all(
            "(all) => all.map((e) => e.getBoundingClientRect().right)"
        )
        assert max(edges) <= width


def test_an_evaluation_lists_wrong_links_and_the_figures_at_each_threshold(shown, tmp_path):
    def salts(*ids_and_scores):
        entities = [
            Entity(2 * at, 2 * at + 1, "X", score=score, links=(Link(code),) if code else ())
            for at, (code, score) in enumerate(ids_and_scores)
        ]
        return [Document("a b c d e", entities=entities)]

    gold = salts(("N1", None), ("N2", None), ("N3", None), (None, None))
    found = salts(("N1", 0.9), ("N7", 0.9), (None, 0.8), ("N4", 0.7), (None, 0.32))
    spanlore.score(gold, found, report=tmp_path / "page.html")
    page = shown()
    expect(page.locator("article tr", has_text="link")).to_have_text(
        ["wrong linkbX N2 bX N7", "missed linkcX N3 cX no id", "spurious linkdX no iddX N4"]
    )
    expect(page.locator("mark.missed")).to_have_count(0)
    expect(page.locator(".thresholds summary")).to_contain_text("F1 is highest, 100.0, at --min-score 0.35")
    page.click(".thresholds summary")
    expect(page.locator(".thresholds tr:has(th:text-is('0.75')) td")).to_have_text(["100.0", "75.0", "85.7"])
