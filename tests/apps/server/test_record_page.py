"""Records in the workbench, in headless Chromium."""

from dataclasses import replace

from browsing import mark, name, press, ready
from playwright.sync_api import expect
from reviewing import with_records
from support import marked, named

from spanlore import Document, Entity

TEXT = "Ada took Velmox daily. Then a rash began and a fever came."
RASH = ("reaction", "began", ("drug", "Velmox"), ("effect", "rash"))
FEVER = ("reaction", "came", ("drug", "Velmox"), ("effect", "fever"))


def lines(page):
    """The records under the sentences."""
    ready(page)
    return page.eval_on_selector_all(
        ".line", "lines => lines.map(line => [...line.children].map(c => c.ariaLabel))"
    )


def drag(page, words):
    """Over words that no mark divides. A single one is clicked."""
    left, right, middle = page.evaluate(
        """words => {
            const nodes = document.createTreeWalker(document.getElementById("text"), NodeFilter.SHOW_TEXT);
            while (nodes.nextNode() && !nodes.currentNode.data.includes(words));
            const [range, at] = [new Range(), nodes.currentNode.data.indexOf(words)];
            range.setStart(nodes.currentNode, at);
            range.setEnd(nodes.currentNode, at + words.length);
            const box = range.getBoundingClientRect();
            return [box.left + 4, box.right - 4, (box.top + box.bottom) / 2];
        }""",
        words,
    )
    page.mouse.move(left, middle)
    page.mouse.down()
    page.mouse.move(right if " " in words else left, middle)
    page.mouse.up()


def test_a_record_over_two_sentences_by_keyboard_alone(visit, served, gold):
    page = visit(served(Document(TEXT)) + "#review/whole")
    press(page, "ArrowDown", *["ArrowRight"] * 4)
    expect(page.locator("#new-record, #form, #records-help").locator("visible=true")).to_have_count(0)
    press(page, "Shift+R")
    name(page, "event")
    press(page, "ArrowLeft")
    name(page, "effect")
    press(page, "ArrowUp", *["ArrowRight"] * 3)
    name(page, "drug")
    name(page, "treatment")
    press(page, "Enter", ".", "-", "=")
    page.keyboard.type("grade = mild\n")
    press(page, "Shift+L")
    name(page, "reaction")
    whole = [
        ["reaction, negated, grade=mild: began", "treatment: Velmox daily", "drug: Velmox", "effect: rash"]
    ]
    assert lines(page) == whole
    press(page, "k", "Delete", "Delete")
    assert lines(page) == [whole[0][:3]]
    press(page, "u")
    expect(page.locator("#status")).to_have_text("Undone.")
    expect(page.locator("#roles .field")).to_have_count(3)
    press(page, "Escape", "Shift+J", "Delete")
    assert lines(page) == []
    press(page, "u")
    expect(page.locator(".line")).to_have_count(1)
    press(page, "Shift+A")
    (saved,) = gold(page, 2)
    assert saved == with_records(TEXT, (*RASH, ("treatment", "Velmox daily")))
    assert saved.records[0].attributes == {"negated": True, "grade": "mild"}


def test_a_form_is_named_and_then_filled_with_the_mouse(visit, served, gold):
    page = visit(
        served(marked("Ada took [Velmox|drug] daily. Then a rash began and a fever came.")) + "#labels"
    )
    page.click("#records summary")
    page.get_by_label("A new kind of record").fill("reaction")
    page.keyboard.press("Enter")
    for role in ("drug", "effect", "<b>cause"):
        expect(page.get_by_label("A new role of reaction")).to_be_focused()
        page.keyboard.type(f"{role}\n")
        expect(page.locator(".roles").get_by_label(f"The name of {role}")).to_be_visible()
    page.goto(page.url.replace("#labels", "#review/whole"))
    ready(page)

    def fill(role, words):
        page.locator("#roles > button", has_text=role).click()
        drag(page, words)

    drag(page, "Then")
    page.click("#new-record")
    page.locator("#label-buttons").get_by_text("reaction").click()
    fill("drug", "Velmox")
    fill("effect", "a rash")
    fill("<b>cause", "rash")
    drag(page, "began")
    page.click("#move-anchor")
    assert lines(page) == [["reaction: began", "drug: Velmox", "effect: a rash", "<b>cause: rash"]]
    page.locator("#roles .field", has_text="a rash").click()
    page.click("#delete")
    page.locator("#roles .field", has_text="rash").click()
    page.locator("#roles > button", has_text="effect").click()
    page.click("#exchange")
    page.click("#close")
    mark(page, "Velmox").click()
    page.click("#delete")
    page.click("#check-all")
    assert gold(page, 2) == [with_records(TEXT, RASH, entities=[], annotated_labels=["drug"])]


def test_proposed_records_are_corrected_one_at_a_time(visit, served, gold):
    right = with_records(TEXT, RASH, FEVER, entities=[Entity(9, 15, "drug")])
    wrong = with_records(TEXT, RASH, (*FEVER, ("effect", "rash")), ("reaction", "took"))
    guesses = [
        replace(record, score=0.7, fields=tuple(replace(field, score=0.6) for field in record.fields))
        for record in wrong.records
    ]
    page = visit(served(replace(right, records=guesses)) + "#review/whole")
    expect(page.locator(".line .predicted")).to_have_count(8)
    press(page, "Shift+J", "Delete", "Shift+J", "a")
    expect(page.locator(".line .predicted")).to_have_count(4)
    expect(page.locator("mark.field")).to_have_text(["Velmox", "rash"])
    press(page, "Shift+J", "k", "k")
    expect(page.locator("#about")).to_have_text("effect, score 0.60, unsure")
    press(page, "Delete", "Shift+A")
    (saved,) = gold(page, 2)
    assert (saved.records, named(saved)) == (right.records, [("Velmox", "drug")])
