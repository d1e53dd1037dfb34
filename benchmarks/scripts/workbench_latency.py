"""From a key to the next frame in Chromium. The arguments are MODEL TEXTS DOCUMENTS TURNS."""

import json
import os
import shutil
import sys
import tempfile
from itertools import cycle, islice
from statistics import median, quantiles

from playwright.sync_api import sync_playwright

import spanlore
from benchmarks.scripts.serving import served
from spanlore import Document

SENTENCES = 5  # in a document
READING = 1000  # milliseconds that the reviewer spends on what is on show, during which the model reads ahead
# Milliseconds from a key until the frame is painted in which the text or the place has changed.
TIMER = """window.timed = (id) => void (window.timing = new Promise((done, fail) => {
    setTimeout(() => fail(new Error(`#${id} did not change`)), 60000);
    addEventListener("keydown", ({ timeStamp }) => {
        const painted = () => requestAnimationFrame(() => setTimeout(() => done(performance.now() - timeStamp)));
        const part = document.getElementById(id), before = part.innerHTML;
        const watcher = new MutationObserver(() => part.innerHTML !== before && (watcher.disconnect(), painted()));
        watcher.observe(part, { childList: true, subtree: true });
    }, { once: true, capture: true });
}))"""


def timed(page, key, changing):
    page.evaluate(f"timed('{changing}')")
    page.keyboard.press(key)
    return page.evaluate("timing")


def review(page, address, mode, turns):
    """Each turn labels a word, and checks what is on show, which brings the next."""
    edits, moves = [], []
    page.goto(f"{address}#review/{mode}")
    for _ in range(turns):
        page.wait_for_selector("#work[aria-busy=false] #check:enabled")
        page.keyboard.press("ArrowRight")
        page.wait_for_timeout(READING)
        edits.append(timed(page, "1", "text"))
        page.wait_for_selector("#saved:text-is('Saved')")
        moves.append(timed(page, "Shift+A" if mode == "whole" else "Enter", "place"))
    return {"an edit": summary(edits), "the next": summary(moves)}


def summary(times):
    ninetieth = quantiles(times * 2, n=10, method="inclusive")[-1]
    return {
        "median ms": round(median(times)),
        "90th percentile ms": round(ninetieth),
        "most ms": round(max(times)),
    }


def main(model, path, count, turns):
    texts = cycle(document.text for document in spanlore.read(path))
    documents = (Document("\n\n".join(islice(texts, SENTENCES)), number) for number in range(int(count)))
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        spanlore.write(documents, queue := f"{folder}/queue.jsonl")
        with served(model, "--queue", queue) as (_, port):
            browser = playwright.chromium.launch(
                executable_path=shutil.which("chromium"), args=["--disable-gpu"]
            )
            page, address = (
                browser.new_page(viewport={"width": 1280, "height": 1400}),
                f"http://127.0.0.1:{port}/",
            )
            page.add_init_script(TIMER)
            result = {mode: review(page, address, mode, int(turns)) for mode in ("whole", "sentences")}
            print(json.dumps(result | {"load average": round(os.getloadavg()[0], 1)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
