"""What a long term list costs: `python -m benchmarks.term_cost MODEL TERMS DOCUMENTS FOLDER`.

The long lists are the given one, filled up with made-up terms from its own words.
"""

import csv
import json
import os
import random
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import spanlore
from benchmarks.knowledge_cost import seconds
from spanlore.core.files import numbered_lines

SIZE, TENFOLD = 300_000, 3_000_000
DOCUMENTS, TURNS = 40, 4


def write_list(source, size, path):
    real, rng = [json.loads(line) for _, line in numbered_lines(source)], random.Random(0)
    words = [word for term in real for word in term["name"].replace(",", "").split()]

    def made_up():
        strange = "".join(rng.choice("bdfgklmnprstv") + rng.choice("aeiou") for _ in range(4))
        return " ".join([strange, *rng.choices(words, k=rng.randrange(3))])

    with path.open("w", newline="") as out:
        table = csv.writer(out)
        table.writerow(("id", "name", "synonyms", "label"))
        table.writerows((t["id"], t["name"], "|".join(t.get("synonyms", ())), t["label"]) for t in real)
        table.writerows((f"X{n}", made_up(), made_up(), real[0]["label"]) for n in range(size - len(real)))
    return path


def bare_insert(source, target):
    """The same file into one table with a row a name, indexed by name, in one transaction."""
    db = sqlite3.connect(target)
    db.executescript("CREATE TABLE names (name, id, label); CREATE INDEX by_name ON names (name)")
    with source.open(newline="") as text:
        rows = csv.reader(text)
        names = (
            (own, code, label) for code, name, more, label in rows for own in (name, *more.split("|")) if own
        )
        db.executemany("INSERT INTO names VALUES (?, ?, ?)", names)
    db.commit()


def command(*arguments):
    began = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-m", "spanlore", *map(str, arguments)], stdout=subprocess.DEVNULL
    ) as child:
        usage = os.wait4(child.pid, 0)[2]
    return {"seconds": round(time.perf_counter() - began, 2), "megabytes": usage.ru_maxrss >> 10}


def main(model, terms, documents, folder):
    folder, kbs, result = Path(folder), {"no list": False}, {}
    for stale in folder.glob("*.kb"):
        stale.unlink()
    for size in (TENFOLD, SIZE):
        source, kbs[size] = write_list(Path(terms), size, folder / f"{size}.csv"), folder / f"{size}.kb"
        added = command("kb", "add", kbs[size], source, "--terms")
    bare = seconds(lambda: bare_insert(source, folder / "bare.kb"))
    result[SIZE] = {"add": added, "bare insert seconds": round(bare, 2)}
    texts = [document.text for document in spanlore.read(documents)[:DOCUMENTS]]
    (folder / "texts.txt").write_text("\n\n".join(texts[:10]))
    for name, kb in kbs.items():
        option = ("--kb", kb) if kb else ("--no-kb",)
        starts = [command("extract", model, "--text", "He has breast cancer.", *option) for _ in range(2)]
        result.setdefault(name, {})["start-up seconds"] = min(own["seconds"] for own in starts)
        result[name]["megabytes"] = command("extract", model, folder / "texts.txt", *option)["megabytes"]
        result[name]["extraction seconds"] = 0
    models = {name: spanlore.load(model, kb=kb) for name, kb in kbs.items()}
    for own in models.values():
        own.extract(texts[0])
    for turn in range(TURNS):  # on texts that no cache has met
        for name, own in models.items():
            share = texts[10:][turn::TURNS]
            result[name]["extraction seconds"] += round(
                seconds(lambda o=own, s=share: list(o.extract_many(s))), 2
            )
    print(json.dumps(result))


if __name__ == "__main__":
    main(*sys.argv[1:])
