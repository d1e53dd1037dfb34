"""The review page in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from support import linked, marked

import spanlore

QUIET = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]
expect.set_options(timeout=90_000)


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def page(browser):
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on("request", lambda own: own.url.startswith("http://127.0.0.1:") or faults.append(own.url))
    yield page
    page.close()
    assert not faults


def paste(page, text):
    page.fill("#pasted", text)
    page.get_by_text("Add text").click()
    expect(page.locator("#text")).to_have_text(text)


def name(page, label):
    expect(page.locator("#new-label")).to_be_visible()
    page.keyboard.press("l")
    page.keyboard.type(f"{label}\n")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def mark(page, text):
    return page.locator("mark", has_text=text)


def test_paste_see_evidence_correct_teach_and_restart(page, serve, train, kb, tmp_path):
    train(kb=kb, unsure_below=1.1, epochs=15, lookup_budget=99, labelled_knowledge=False).save(
        tmp_path / "model"
    )
    process, address = serve(tmp_path / "model")
    page.goto(address)
    other = "Ines moved to Ostby. Nothing happened."
    paste(page, other)
    expect(mark(page, "Ostby")).to_have_attribute("data-caption", "LOC")

    paste(page, "Ines moved to Ostby.")
    mark(page, "Ostby").click()
    expect(page.locator("#evidence")).to_contain_text("Ostby is a village with a depot.")
    expect(page.locator("#evidence")).to_contain_text("note-0.txt")
    name(page, "VILLAGE")
    expect(page.locator("#status")).to_have_text("Saved.")
    press(page, "p")
    expect(page.locator("#text")).to_have_text(other)
    page.click("#teach")
    expect(mark(page, "Ostby")).to_have_attribute("data-caption", "VILLAGE")

    process.kill()
    page.goto(serve(tmp_path / "model")[1])
    for text in (other, "Ines moved to Ostby."):
        expect(page.locator("#text")).to_have_text(text)
        expect(mark(page, "Ostby")).to_have_attribute("data-caption", "VILLAGE")
        press(page, "n")


def test_first_examples_by_keyboard_alone(page, serve, tmp_path):
    page.goto(serve()[1])
    paste(page, "Ada Roe runs Orvo today")
    press(page, "ArrowRight", "ArrowRight")
    name(page, "PER")
    press(page, "[", "ArrowRight", "ArrowRight", "Shift+ArrowRight")
    expect(page.locator("#chosen")).to_have_text("Orvo today")
    name(page, "ORG")
    press(page, ",", "r", "k", "r")
    expect(page.locator("#chosen")).to_have_text("Orvo → Ada Roe")
    name(page, "runs")
    press(page, "x", "j", "Delete")
    expect(page.locator("mark")).to_have_text(["Orvo"])
    press(page, "u")
    expect(page.locator("#status")).to_have_text("Undone.")
    (saved,) = spanlore.read(tmp_path / "reviews.sqlite")
    expected = linked("[Ada Roe|PER] runs [Orvo|ORG] today", [("Ada Roe", "runs", "Orvo")])
    assert (set(saved.entities), saved.relations) == (set(expected.entities), expected.relations)


def test_a_queue_with_emoji_cjk_right_to_left_text_and_markup(page, serve, tmp_path):
    source = "🚲👩‍🔬 <img src=x onerror=alert(1)> [林美玲|<b>]在杭州 {} עזבה"
    spanlore.write([marked(source.format("דנה"))], tmp_path / "queue.jsonl")
    page.goto(serve("--queue", tmp_path / "queue.jsonl")[1])
    expect(page.locator("mark")).to_have_text(["林美玲"])
    box = page.evaluate("""() => {
        const node = document.querySelector("#text").lastChild, range = new Range();
        range.setStart(node, node.data.indexOf("דנה"));
        range.setEnd(node, node.data.indexOf("דנה") + 3);
        return range.getBoundingClientRect().toJSON();
    }""")
    page.mouse.move(box["right"] - 6, box["y"] + 9)
    page.mouse.down()
    page.mouse.move(box["left"] + 6, box["y"] + 9)
    page.mouse.up()
    page.locator("#labels button").click()
    expect(page.locator("#status")).to_have_text("Saved.")
    assert page.locator("img, b").count() == 0
    assert spanlore.read(tmp_path / "reviews.sqlite") == [marked(source.format("[דנה|<b>]"))]
