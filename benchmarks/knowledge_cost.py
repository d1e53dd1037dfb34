"""Timings inside one process, printed as JSON: `python -m benchmarks.knowledge_cost PROBE ARGUMENT...`."""

import json
import sqlite3
import sys
import time
from statistics import median

import spanlore
from spanlore.knowledge.base import store_of


def seconds(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def bare_insert(kb, target):
    """The same passages, from memory into a plain FTS5 table in one transaction."""
    passages = sqlite3.connect(kb).execute("SELECT text FROM passages").fetchall()
    db = sqlite3.connect(target)
    db.executescript("DROP TABLE IF EXISTS bare; CREATE VIRTUAL TABLE bare USING fts5 (text)")
    return {
        "passages": len(passages),
        "seconds": seconds(lambda: (db.executemany("INSERT INTO bare VALUES (?)", passages), db.commit())),
    }


def shortlists(sentences, *kbs):
    """Milliseconds to shortlist for a sentence and its names. Ranking by keys costs the same at any size."""
    documents = spanlore.read(sentences)
    stores = [store_of(kb) for kb in kbs]

    def look_up(store):
        for document in documents:
            store.with_rare_terms(document.text, labelled=False)
            for entity in document.entities:
                store.with_phrase(entity.text, labelled=False)

    rounds = [[seconds(lambda store=store: look_up(store)) for store in stores] for _ in range(3)]
    return [round(1000 * median(times) / len(documents), 1) for times in zip(*rounds, strict=True)]


def second_pass(name):
    import torch

    from spanlore.backends.torch.blocks import BlockReader
    from spanlore.backends.torch.encoder import Encoder
    from spanlore.text.windows import Block

    encoder = Encoder(name)
    encoder.set_precision("auto")
    reader, block = BlockReader(encoder, 2, dense=False), Block(list(range(1000, 1064)), [1] * 64)
    with torch.inference_mode():
        rounds = [
            [seconds(lambda m=m: reader(encoder, [[block] * (m + 1)])) for m in (10, 20)] for _ in range(5)
        ]
    ten, twenty = map(median, zip(*rounds, strict=True))
    return {"m=10 seconds": round(ten, 3), "m=20 seconds": round(twenty, 3), "ratio": round(twenty / ten, 2)}


if __name__ == "__main__":
    probes = {probe.__name__: probe for probe in (bare_insert, shortlists, second_pass)}
    print(json.dumps(probes[sys.argv[1]](*sys.argv[2:])))
