"""An edit in the workbench, from the key to "Saved.", in three stores: `python -m benchmarks.edit_cost`"""

import json
import re
import shutil
import tempfile
import threading
from pathlib import Path
from statistics import median

import uvicorn
from playwright.sync_api import sync_playwright

from spanlore import Document, Entity, Notices
from spanlore.apps.server import Workshop, listening
from spanlore.apps.server.app import application

SENTENCE = "Greta Holm ordered crate {} from Halvex for the depot there."  # ten words
STORES = {"ten short documents": (10, 2), "10,000 documents": (10_000, 2), "one of 20,000 words": (1, 2000)}
ROUNDS = 60
# It ends at the frame after the service has answered, so that drawing counts too.
EDIT = """async (key) => {
    const began = performance.now();
    const status = document.getElementById("status");
    document.getElementById("text").dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    const saved = (done) => new MutationObserver(() => status.textContent && done());
    await new Promise((done) => saved(done).observe(status, { childList: true }));
    await new Promise(requestAnimationFrame);
    return performance.now() - began;
}"""


def document(number, sentences):
    text = " ".join(SENTENCE.format(at) for at in range(sentences))
    names = re.finditer("(Greta Holm)|Halvex", text)
    return Document(
        text, number, [Entity(*own.span(), "PER" if own[1] else "ORG", score=0.8) for own in names]
    )


def served(path, documents):
    workshop, listener = Workshop(None, {}, path), listening("127.0.0.1", 0, None)
    workshop.queue(documents, Notices())
    server = uvicorn.Server(uvicorn.Config(application(workshop, None), log_level="warning", ws="none"))
    threading.Thread(target=server.run, args=([listener],), daemon=True).start()
    return f"http://127.0.0.1:{listener.getsockname()[1]}/"


def main():
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser, pages = playwright.chromium.launch(executable_path=shutil.which("chromium")), {}
        for name, (count, sentences) in STORES.items():
            address = served(Path(folder, f"{count}.sqlite"), [document(n, sentences) for n in range(count)])
            page = pages[name] = browser.new_page()
            page.goto(f"{address}#review/whole/{count // 2 + 1}/{sentences // 2}")
            page.wait_for_selector("#work[aria-busy=false]")
            page.keyboard.press("j")
        taken = {name: [] for name in STORES}
        for turn in range(ROUNDS):
            for name, page in pages.items():
                taken[name].append(page.evaluate(EDIT, "21"[turn % 2]))
    print(json.dumps({name: {"milliseconds": round(median(own), 1)} for name, own in taken.items()}))


if __name__ == "__main__":
    main()
